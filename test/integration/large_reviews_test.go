// Under the race detector the guard is too slow to read these reviews within its own time limit.

//go:build !race

package integration

import (
	"crypto/tls"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func TestLargeAndStalledRequests(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start("")
	caller, address := f.caller(f.guard.CA), f.guard.WebhookAddress
	want, err := caller.Mutate(address, f.workReview(0))
	require.NoError(t, err)
	require.Contains(t, string(want), `"patch"`)
	answered := func(f *fixture, review []byte) {
		got, err := caller.Mutate(address, review)
		assert.NoError(f, err)
		assert.Equal(f, string(want), string(got))
	}

	f.step("a Work that JSON's escapes grow sixfold, through the API server", func(f *fixture) {
		work := harness.NewWork(space, "escaped", nil, nil)
		work.Manifest().Object["data"] = map[string]any{"page": strings.Repeat("<", 200_000)}
		work, err := f.api.CreateWork(f.Context(), work)
		require.NoError(f, err)
		work.Manifest().SetLabels(keysOf("app " + instance))
		work, err = f.api.UpdateWork(f.Context(), work)
		require.NoError(f, err)
		assert.Equal(f, keysOf("app"), work.Manifest().GetLabels())
	})
	f.step("sizes around each boundary, up to 32 MiB", func(f *fixture) {
		small := f.workReview(0)
		for _, boundary := range []int{64 << 10, 512 << 10, 4 << 20, 32<<20 - 1} {
			for _, size := range []int{boundary - 1, boundary, boundary + 1} {
				answered(f, append([]byte(strings.Repeat(" ", size-len(small))), small...))
			}
		}
	})
	f.step("many large reviews at once", func(f *fixture) {
		review := f.workReview(300_000)
		var senders sync.WaitGroup
		for range 50 {
			senders.Go(func() { answered(f, review) })
		}
		senders.Wait()
	})
	f.step("stalled clients are cut off, and do not keep others out", func(f *fixture) {
		var stalled []*tls.Conn
		for i := range 100 {
			connection, err := caller.Stall(address, 1<<20, i%2*(100<<10))
			require.NoError(f, err)
			defer connection.Close()
			stalled = append(stalled, connection)
		}
		answered(f, f.workReview(300_000))
		for _, connection := range stalled {
			response, _ := io.ReadAll(connection)
			assert.Contains(f, string(response), "408 Request Timeout")
			assert.Contains(f, string(response), "did not arrive whole within 3s")
		}
		f.awaitMetrics(`review_errors_total{code="408"} 100`)
	})
}
