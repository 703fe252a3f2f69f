package property

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// aboutWhatIsDelivered matches the refusals that no patch can help with.
var aboutWhatIsDelivered = regexp.MustCompile("credentials of a member|is the guard's own")

func TestPatchesApplyAndAreIdempotent(t *testing.T) {
	patched := map[karmada.Resource]int{}
	for seed := range 200 {
		g := newGenerator(seed)
		p, state := g.world()
		guard := harness.InProcess{Policy: p, State: state}
		for range 130 {
			r := g.request(p, state)
			first, err := guard.Mutate(r.review())
			require.NoError(t, err, "seed %d: %s", seed, r.review())
			if first.Patch == nil {
				continue
			}
			patched[r.resource]++
			again, err := guard.Mutate(r.review())
			require.NoError(t, err)
			require.Equal(t, first.AdmissionResponse, again.AdmissionResponse, "seed %d: the answer must not vary", seed)

			before := r.object
			r.object = nil
			require.NoError(t, json.Unmarshal(first.Object, &r.object))
			second, err := guard.Mutate(r.review())
			require.NoError(t, err)
			require.Empty(t, string(second.Patch), "seed %d: %s", seed, r.review())
			if refusal := rules.Validate(p, r.decoded(t, state)).Refusal; !aboutWhatIsDelivered.MatchString(refusal) {
				require.Empty(t, refusal, "seed %d: a patched object must be admitted", seed)
			}
			require.JSONEq(t, withoutKeys(t, before), withoutKeys(t, r.object), "seed %d: only top-level metadata may change", seed)
		}
	}
	t.Log(patched)
	assert.Greater(t, patched[karmada.Namespaces], 300)
	assert.Greater(t, patched[karmada.Works], 200)
	assert.Greater(t, patched[copied], 50)
}

// withoutKeys leaves out the maps that the guard may edit.
func withoutKeys(t *testing.T, object loose) string {
	t.Helper()
	text, err := json.Marshal(object)
	require.NoError(t, err)
	var clone loose
	require.NoError(t, json.Unmarshal(text, &clone))
	targets := []any{clone}
	if spec, isWork := clone["spec"].(loose); isWork {
		workload, _ := spec["workload"].(loose)
		manifests, _ := workload["manifests"].([]any)
		targets = append(targets, manifests...)
	}
	for _, target := range targets {
		manifest, _ := target.(loose)
		metadata, _ := manifest["metadata"].(loose)
		delete(metadata, "labels")
		delete(metadata, "annotations")
	}
	text, err = json.Marshal(clone)
	require.NoError(t, err)
	return string(text)
}
