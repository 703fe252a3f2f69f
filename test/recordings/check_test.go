package recordings_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/check"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// said is what admission does with a request, in a form that both sides can give.
type said struct {
	Messages []string
	Refusal  string
}

func serverSays(t *testing.T, guard harness.InProcess, name string) (s said) {
	t.Helper()
	mutated, verdict := phases(t, guard, name)
	for _, warning := range append(mutated.Warnings, verdict.Warnings...) {
		s.Messages = append(s.Messages, warning[len("karmada-guard: "):])
	}
	if !verdict.Allowed {
		s.Refusal = verdict.Result.Message
	}
	return s
}

func TestCheckAgreesWithTheServer(t *testing.T) {
	for folder, setting := range map[string]func(*testing.T, string) (string, policy.State){
		"karmada": karmadaSetting, "accurate": treeSetting, "hnc": treeSetting, "deletions": deletionSetting, "replicator": replicatorSetting,
	} {
		for _, name := range recorded(t, folder) {
			for _, action := range []string{"Strip", "Deny", "Warn"} {
				settings, state := setting(t, name)
				p := load(t, settings+"\nexclusions: {presets: [argocd, flux, helm], action: "+action+"}")

				var offline said
				depends := false
				require.NoError(t, check.Paths(p, []string{"-"}, nil, bytes.NewReader(compact(t, name)), func(r check.Result) {
					switch r.Outcome {
					case "unchanged":
					case "depends":
						depends = true
					case check.Refused:
						offline.Refusal = r.Detail
					default:
						offline.Messages = append(offline.Messages, r.Detail)
					}
				}))
				if depends {
					// Having said so, it answers for an empty cluster.
					state = policy.State{}
				}
				assert.Equal(t, serverSays(t, harness.InProcess{Policy: p, State: state}, name), offline, "%s under %s", name, action)
			}
		}
	}
}
