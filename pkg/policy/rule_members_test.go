package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	holding = "protection: {members: Deny}\n"
	deleted = ` member cluster "tokyo", whose Cluster was deleted, and the member would lose its workloads`
	held    = deleted + "; the member is held: its workloads stay and still get edits, but none of them can be moved or scaled; " +
		"to take the member back, follow the steps that karmada-guard status gives; to finish the unjoin, run: " + unlockSpace
	unlockSpace = "kubectl annotate namespace karmada-es-tokyo karmada-guard.io/allow-deletion=karmada-es-tokyo"
)

var (
	lockedSpace   = &policy.Object{Name: "karmada-es-tokyo", Created: "2026-01-02T00:00:00Z"}
	unlockedSpace = &policy.Object{Name: "karmada-es-tokyo", Annotations: keys{policy.UnlockAnnotation: "karmada-es-tokyo"}}
	heldSpace     = &policy.Object{Name: "karmada-es-tokyo", Annotations: keys{policy.HoldAnnotation: "{}"}}
)

func withWorks(state policy.State) policy.State {
	state.Objects = map[policy.Resource][]policy.Reference{policy.WorkResource: {{Namespace: "karmada-es-tokyo", Name: "web"}}}
	return state
}

// clusterAPIDown can still read the namespaces.
type clusterAPIDown struct{ policy.State }

func (clusterAPIDown) Cluster(string) (*policy.Member, error) { return nil, errTimeout }

func TestHeldBindings(t *testing.T) {
	const (
		lead = `Deployment "shop/web" would be removed from`
		back = ` member cluster "tokyo", which has only just joined again; the hold ends 3 minutes after the join, or run: ` + unlockSpace
	)
	terminating := policy.Member{Terminating: true}
	update := func(spec string, c ruleCase) ruleCase {
		c.config, c.old, c.object = holding, binding(claimed, ofDeployment+onTokyo), binding(unlockedWeb, ofDeployment+spec)
		return c
	}
	const moved = "clusters: [{name: oslo}]"
	validation.run(t, policy.HeldBindings, policy.BindingResource, map[string]ruleCase{
		"before the hold is recorded": update(moved, ruleCase{live: withWorks(withTokyo(terminating, lockedSpace)), refusal: lead + held + "\n"}),
		"the start of an eviction": update("gracefulEvictionTasks: [{fromCluster: tokyo}]",
			ruleCase{live: withTokyo(terminating, heldSpace), refusal: lead + held + "\n"}),
		"with the Cluster gone":     update(moved, ruleCase{live: policy.State{Namespaces: byName(heldSpace)}, refusal: lead + held + "\n"}),
		"with the Cluster API down": update(moved, ruleCase{live: clusterAPIDown{withTokyo(terminating, heldSpace)}, refusal: lead + held + "\n"}),
		"with no lookup answered":   update(moved, ruleCase{live: unreachable{}, held: []string{"tokyo"}, refusal: lead + held + "\n"}),
		"only just back":            update(moved, ruleCase{live: withTokyo(policy.Member{New: true}, heldSpace), refusal: lead + back + "\n"}),

		"an edit":             update(onTokyo+"replicas: 2", ruleCase{live: withTokyo(terminating, heldSpace), noCall: true}),
		"a further member":    update("clusters: [{name: oslo}, {name: tokyo}]", ruleCase{live: withTokyo(terminating, heldSpace), noCall: true}),
		"an ordinary move":    update(moved, ruleCase{live: withWorks(withTokyo(policy.Member{}, lockedSpace))}),
		"off a new member":    update(moved, ruleCase{live: withWorks(withTokyo(policy.Member{New: true, Pull: true}, lockedSpace))}),
		"back for a while":    update(moved, ruleCase{live: withTokyo(policy.Member{}, heldSpace)}),
		"an unlocked space":   update(moved, ruleCase{live: withWorks(withTokyo(terminating, unlockedSpace))}),
		"after an unregister": update(moved, ruleCase{live: withTokyo(terminating, lockedSpace)}),
		"a move with the Cluster API down": update(moved, ruleCase{
			live:     clusterAPIDown{withTokyo(policy.Member{}, lockedSpace)},
			warnings: []string{`ResourceBinding "shop/web" was not checked, since the guard could not read whether a member that it drops is held: timed out`},
		}),
	})
	validation.runFor(t, policy.HeldBindings+"-known", policy.HeldBindings, policy.BindingResource, map[string]ruleCase{
		"a held member":  update(moved, ruleCase{held: []string{"tokyo"}, live: withTokyo(terminating, heldSpace), refusal: lead + held + "\n"}),
		"another member": update(moved, ruleCase{held: []string{"rome"}, live: withTokyo(policy.Member{}), noCall: true}),
	})
}

func TestHeldSpace(t *testing.T) {
	space := namespace("karmada-es-tokyo", "")
	validation.run(t, policy.HeldSpace, policy.NamespaceResource, map[string]ruleCase{
		"by default":        {old: space, noCall: true},
		"terminating":       {config: holding, old: space, live: withWorks(withTokyo(policy.Member{Terminating: true})), refusal: `Namespace "karmada-es-tokyo" is for` + held},
		"gone":              {config: holding, old: space, live: withWorks(policy.State{}), refusal: `Namespace "karmada-es-tokyo" is for` + held},
		"under Warn":        {config: "protection: {members: Warn}", old: space, live: withWorks(policy.State{}), warnings: []string{`Namespace "karmada-es-tokyo" is for` + deleted + "; protection.members: Deny would refuse this"}},
		"that has no Works": {config: holding, old: space},
		"unlocked":          {config: holding, old: namespace("karmada-es-tokyo", "annotations: {karmada-guard.io/allow-deletion: karmada-es-tokyo}"), noCall: true},
		"ignored":           {config: holding + "namespaces: {ignore: [karmada-es-t*]}", old: space, noCall: true},
		"of another place":  {config: holding, old: namespace("shop", ""), noCall: true},
		"whose Cluster cannot be read": {
			config: holding + "namespaces: {deletion: Warn}", old: space, live: unreachable{},
			refusal: `Namespace "karmada-es-tokyo" may hold every workload of member cluster "tokyo", and the guard could not read that Cluster: timed out; try again, or run:` +
				"\n" + unlockSpace,
		},
	})
}

func TestHeldWorks(t *testing.T) {
	const name = `Work "karmada-es-tokyo/web"`
	bound, terminating := storedWork(ofBinding, ""), policy.Member{Terminating: true}
	deletion := func(c ruleCase) ruleCase {
		c.config, c.old, c.shape = holding, bound, byKarmada
		return c
	}
	validation.run(t, policy.HeldWorks, policy.WorkResource, map[string]ruleCase{
		"by default":  {old: bound, shape: byKarmada, live: withTokyo(terminating, heldSpace), noCall: true},
		"terminating": deletion(ruleCase{live: withWorks(withTokyo(terminating, lockedSpace)), refusal: name + " is for" + held}),
		"gone": {
			config: holding, old: bound, shape: byGarbageCollector, live: policy.State{Namespaces: byName(heldSpace)}, refusal: name + " is for" + held,
		},
		"with the Cluster API down": deletion(ruleCase{live: clusterAPIDown{withTokyo(terminating, heldSpace)}, refusal: name + " is for" + held}),
		"only just back": deletion(ruleCase{
			live:    withTokyo(policy.Member{New: true}, heldSpace),
			refusal: name + ` is for member cluster "tokyo", which has only just joined again; the hold ends 3 minutes after the join, or run: ` + unlockSpace,
		}),

		"unlocked":          deletion(ruleCase{live: withWorks(withTokyo(terminating, unlockedSpace))}),
		"a new pull member": deletion(ruleCase{live: withWorks(withTokyo(policy.Member{Created: "2026-01-03T00:00:00Z", New: true}, lockedSpace))}),
		"back for a while":  deletion(ruleCase{live: withTokyo(policy.Member{}, heldSpace)}),
		"terminating space": deletion(ruleCase{live: withWorks(withTokyo(terminating, &policy.Object{Name: "karmada-es-tokyo", Terminating: true}))}),
		"inbound":           {config: holding, old: storedWork("", "suspendDispatching: true"), live: withTokyo(terminating, heldSpace), noCall: true},
		"with no lookup answered": deletion(ruleCase{
			live: unreachable{}, warnings: []string{name + " was not checked, since the guard could not read whether its member is held: timed out"},
		}),
	})
}

func TestOnlyADeletedClusterNeedsADecision(t *testing.T) {
	p := load(t, holding)
	assert.True(t, p.Holds(lockedSpace, nil))
	assert.False(t, p.Holds(lockedSpace, &policy.Member{New: true}))
	assert.False(t, p.Holds(unlockedSpace, nil))
	assert.False(t, load(t, "protection: {members: Warn}").Holds(lockedSpace, nil))
}

func TestASpaceThatNeverHadAClusterIsNotHeld(t *testing.T) {
	p := load(t, holding)
	assert.False(t, p.IsHeld(lockedSpace, nil))
	assert.True(t, p.IsHeld(lockedSpace, &policy.Member{Terminating: true}))
	assert.True(t, p.IsHeld(heldSpace, nil))
	assert.True(t, p.IsHeld(heldSpace, &policy.Member{New: true}))
}
