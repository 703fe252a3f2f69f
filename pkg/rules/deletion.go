package rules

import (
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// deletion describes a rule that refuses to delete an object on a control plane. Whatever the rule,
// an object passes once it is unlocked, or while its namespace is terminating.
type deletion struct {
	name      policy.Rule
	setting   setting
	resources []karmada.Resource
	// conditionCEL must be true for every oldObject that has a risk.
	conditionCEL func(*policy.Policy) string
	// risk says what the deletion would cost, or returns the zero value.
	risk func(*policy.Policy, policy.Request) risk
	// controllersDelete is set for a resource that the namespace controller or the garbage collector deletes too.
	controllersDelete bool
	// rights is nil unless risk looks something up.
	rights func(*policy.Policy) []Right
	// sample is what verify tries to delete, for a row of simpleDeletions.
	sample karmada.Reference
	// ifSamplePasses is what verify says if the rule does not protect it.
	ifSamplePasses string
}

func (d deletion) rule() *rule {
	validating := whileLocked(d.conditionCEL, d.setting.denies, d.judge)
	if anyShape := validating.condition; d.controllersDelete {
		validating.condition = func(p *policy.Policy) string { return match.All(anyShape(p), mustWaitCEL) }
		validating.second = &secondWebhook{
			suffix:    byController,
			condition: func(p *policy.Policy) string { return match.All(anyShape(p), match.Not(mustWaitCEL)) },
		}
	}
	return &rule{
		name:       d.name,
		setting:    d.setting,
		requests:   d.setting.deletionsOf(d.resources...),
		validating: validating,
		rights:     d.rights,
	}
}

func rulesOf(deletions []deletion) (rules []*rule) {
	for _, d := range deletions {
		rules = append(rules, d.rule())
	}
	return rules
}

func (d deletion) judge(p *policy.Policy, r policy.Request) policy.Decision {
	found := d.risk(p, r)
	if found == (risk{}) {
		return policy.Decision{}
	}
	if found.unchecked {
		return d.setting.uncheckedDeletion(p, r, found)
	}
	switch terminating, err := inTerminatingNamespace(r.Old, r.Lookups); {
	case err != nil:
		return d.setting.uncheckedDeletion(p, r, notChecked("its namespace", err))
	case terminating:
		return policy.Decision{}
	}
	return d.setting.protect(p, r, found)
}

// Sample is an object that a rule should protect on any control plane.
type Sample struct {
	Rule     policy.Rule
	Resource karmada.Resource
	karmada.Reference
	// IfPasses says why the rule may not protect it after all.
	IfPasses string
}

// Samples has one for each simple deletion rule.
func Samples() (samples []Sample) {
	for _, d := range simpleDeletions {
		samples = append(samples, Sample{d.name, d.resources[0], d.sample, d.ifSamplePasses})
	}
	return samples
}
