package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	holding = "protection: {members: Deny}\n"
	deleted = ` is for member cluster "tokyo", whose Cluster was deleted, and the member would lose its workloads`
	held    = deleted + "; the member is held: every binding that included it is frozen on all members, and the hold is lost if the guard is down when Karmada retries; " +
		`to take the member back, run: kubectl patch cluster tokyo --type=merge --patch '{"metadata":{"finalizers":null}}', ` +
		"then: karmadactl join tokyo --cluster-kubeconfig=FILE, and restart karmada-controller-manager when the karmada-impersonator Works go; " +
		"to finish the unjoin, run: " + unlockSpace
	unlockSpace = "kubectl annotate namespace karmada-es-tokyo karmada-guard.io/allow-deletion=karmada-es-tokyo"
)

var (
	lockedSpace   = &policy.Object{Name: "karmada-es-tokyo", Created: "2026-01-02T00:00:00Z"}
	unlockedSpace = &policy.Object{Name: "karmada-es-tokyo", Annotations: keys{policy.UnlockAnnotation: "karmada-es-tokyo"}}
)

func TestHeldSpace(t *testing.T) {
	space := namespace("karmada-es-tokyo", "")
	validation.run(t, policy.HeldSpace, policy.NamespaceResource, map[string]ruleCase{
		"by default":       {old: space, noCall: true},
		"terminating":      {config: holding, old: space, live: withTokyo(policy.Member{Terminating: true}), refusal: `Namespace "karmada-es-tokyo"` + held},
		"gone":             {config: holding, old: space, refusal: `Namespace "karmada-es-tokyo"` + held},
		"under Warn":       {config: "protection: {members: Warn}", old: space, warnings: []string{`Namespace "karmada-es-tokyo"` + deleted + "; protection.members: Deny would refuse this"}},
		"unlocked":         {config: holding, old: namespace("karmada-es-tokyo", "annotations: {karmada-guard.io/allow-deletion: karmada-es-tokyo}"), noCall: true},
		"ignored":          {config: holding + "namespaces: {ignore: [karmada-es-t*]}", old: space, noCall: true},
		"of another place": {config: holding, old: namespace("shop", ""), noCall: true},
		"whose Cluster cannot be read": {
			config: holding + "namespaces: {deletion: Warn}", old: space, live: unreachable{},
			refusal: `Namespace "karmada-es-tokyo" may hold every workload of member cluster "tokyo", and the guard could not read that Cluster: timed out; try again, or run: ` + unlockSpace,
		},
	})
}

func TestHeldWorks(t *testing.T) {
	const name = `Work "karmada-es-tokyo/web"`
	bound, terminating := storedWork(ofBinding, ""), policy.Member{Terminating: true}
	joined := func(at string, isNew bool) policy.State {
		return withTokyo(policy.Member{Created: at, New: isNew}, lockedSpace)
	}
	validation.run(t, policy.HeldWorks, policy.WorkResource, map[string]ruleCase{
		"by default":        {old: bound, shape: byKarmada, live: withTokyo(terminating, lockedSpace), noCall: true},
		"terminating":       {config: holding, old: bound, shape: byKarmada, live: withTokyo(terminating, lockedSpace), refusal: name + held},
		"gone":              {config: holding, old: bound, shape: byGarbageCollector, live: policy.State{Namespaces: byName(lockedSpace)}, refusal: name + held},
		"unlocked":          {config: holding, old: bound, shape: byKarmada, live: withTokyo(terminating, unlockedSpace)},
		"inbound":           {config: holding, old: storedWork("", "suspendDispatching: true"), shape: byKarmada, live: withTokyo(terminating, lockedSpace), noCall: true},
		"just joined":       {config: holding, old: bound, shape: byKarmada, live: joined("2026-01-02T00:00:00Z", true)},
		"back for a while":  {config: holding, old: bound, shape: byKarmada, live: joined("2026-01-03T00:00:00Z", false)},
		"terminating space": {config: holding, old: bound, live: withTokyo(terminating, &policy.Object{Name: "karmada-es-tokyo", Terminating: true})},
		"only just back": {
			config: holding, old: bound, shape: byKarmada, live: joined("2026-01-03T00:00:00Z", true),
			refusal: name + ` is for member cluster "tokyo", which has only just joined again; the hold ends 3 minutes after the join, or run: ` + unlockSpace,
		},
		"whose Cluster cannot be read": {
			config: holding, old: bound, shape: byKarmada, live: unreachable{},
			warnings: []string{name + " was not checked, since the guard could not read its Cluster: timed out"},
		},
	})
}

func TestOnlyADeletedClusterNeedsADecision(t *testing.T) {
	p := load(t, holding)
	assert.True(t, p.Holds(lockedSpace, nil))
	assert.False(t, p.Holds(lockedSpace, &policy.Member{New: true}))
	assert.False(t, p.Holds(unlockedSpace, nil))
	assert.False(t, load(t, "protection: {members: Warn}").Holds(lockedSpace, nil))
}
