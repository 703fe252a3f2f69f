package webhook_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// BenchmarkMutate is for profiling the handler without TLS. 'make bench' gives the figures.
func BenchmarkMutate(b *testing.B) {
	p, err := config.Load("../../deploy/configs/defaults.yaml")
	require.NoError(b, err)
	p.Discovered.Install = []string{"demo"}
	handler := &webhook.Handler{
		Policy: func() *policy.Policy { return p }, Phase: webhook.Mutating, Lookups: func() policy.Lookups { return policy.State{} },
		Observer: harness.Unobserved{}, Log: slog.Default(),
	}
	for name, build := range map[string]func() ([]byte, error){
		"namespace":    harness.NamespaceReview,
		"10 KB":        func() ([]byte, error) { return harness.WorkReview(10_000, false) },
		"1 MB":         func() ([]byte, error) { return harness.WorkReview(1_000_000, false) },
		"small fields": func() ([]byte, error) { return harness.WorkReview(1_000_000, true) },
	} {
		review, err := build()
		require.NoError(b, err)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(review)))
			request := httptest.NewRequest("POST", "/", bytes.NewReader(review))
			request.Header.Set("Content-Type", "application/json")
			for b.Loop() {
				request.Body = io.NopCloser(bytes.NewReader(review))
				recorder := httptest.NewRecorder()
				handler.ServeHTTP(recorder, request)
				require.Equal(b, 200, recorder.Code)
			}
		})
	}
}
