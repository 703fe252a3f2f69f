package verify

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestEveryRuleHasAProbe(t *testing.T) {
	v := &verifier{}
	var probed []policy.Rule
	for _, probe := range v.probes() {
		probed = append(probed, probe.rule)
	}
	assert.ElementsMatch(t, policy.Rules, probed)
}
