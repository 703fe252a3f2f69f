package recordings_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
	"github.com/karmada-guard/karmada-guard/test/recordings"
)

func writeConfig(t *testing.T, settings string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(path, []byte(harness.Header+settings), 0o600))
	return path
}

func load(t *testing.T, settings string) *policy.Policy {
	t.Helper()
	p, err := config.Load(writeConfig(t, settings))
	require.NoError(t, err)
	return p
}

// recorded lists the recordings in a folder.
func recorded(t *testing.T, folder string) []string {
	t.Helper()
	names, err := fs.Glob(recordings.Files, folder+"/*.json")
	require.NoError(t, err)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".json")
	}
	return names
}

func compact(t *testing.T, name string) []byte {
	t.Helper()
	indented, err := recordings.Files.ReadFile(name + ".json")
	require.NoError(t, err)
	review, err := json.Marshal(json.RawMessage(indented))
	require.NoError(t, err)
	return bytes.ReplaceAll(review, []byte("none.lab.example/"), []byte(rules.PropagateNonePrefix))
}

// phases takes a recording through the mutating handler, and its result through the validating one.
func phases(t *testing.T, guard harness.InProcess, name string) (mutated, verdict harness.Answer) {
	t.Helper()
	recorded := compact(t, name)
	mutated, err := guard.Mutate(recorded)
	require.NoError(t, err)
	require.True(t, mutated.Allowed)

	// Through a map, the fields come out in another order than the API server's.
	var fields map[string]any
	require.NoError(t, json.Unmarshal(recorded, &fields))
	reordered, err := json.Marshal(fields)
	require.NoError(t, err)
	again, err := guard.Mutate(reordered)
	require.NoError(t, err)
	assert.Equal(t, mutated.AdmissionResponse, again.AdmissionResponse)

	var review admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(recorded, &review))
	review.Request.Object.Raw = mutated.Object
	final, err := json.Marshal(review)
	require.NoError(t, err)
	verdict, err = guard.Validate(final)
	require.NoError(t, err)
	return mutated, verdict
}

// admit expects a refusal that holds that text, or none, and returns the object before and after.
func admit(t *testing.T, guard harness.InProcess, name, refusal string) (sent, stored []byte) {
	t.Helper()
	mutated, verdict := phases(t, guard, name)
	require.Equal(t, refusal == "", verdict.Allowed, verdict.Result)
	if refusal != "" {
		assert.Contains(t, verdict.Result.Message, refusal)
	}
	var review admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(compact(t, name), &review))
	return review.Request.Object.Raw, mutated.Object
}
