package registration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestDefaultsRegisterNothingForAccurateOrHNC(t *testing.T) {
	p, err := config.Load("../../deploy/configs/defaults.yaml")
	require.NoError(t, err)
	var names []policy.Rule
	mutating, validating := rules.Webhooks(p)
	for _, h := range append(mutating, validating...) {
		names = append(names, h.Rule)
		assert.NotRegexp(t, "accurate|hnc", h.Condition)
	}
	assert.Equal(t, []policy.Rule{
		"binding-placement", "keep-data", "keep-data-at-risk", "namespace-labels", "work-exclusions", "work-exclusions-takeover",
		"namespace-deletion", "crd-deletion", "cluster-api-deletion", "join-secret-deletion", "join-secret-deletion-by-controller",
		"work-deletion", "work-deletion-by-controller", "binding-deletion", "binding-deletion-by-controller",
		"binding-placement", "policy-placement", "keep-data-on-unjoin", "keep-data-on-unjoin-by-controller",
		"namespace-labels", "join-credentials", "own-objects", "work-exclusions", "stripped-work-deletion", "unlock-record",
	}, names)
}
