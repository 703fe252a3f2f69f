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
		"keep-data", "keep-data-at-risk", "namespace-labels", "work-exclusions",
		"namespace-deletion", "crd-deletion", "cluster-api-deletion", "join-secret-deletion", "work-deletion",
		"binding-deletion", "binding-placement", "policy-placement", "keep-data-on-unjoin", "keep-data-on-unjoin-named",
		"namespace-labels", "join-credentials", "work-exclusions", "override-conflicts",
	}, names)
}
