package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	holding = "protection: {members: Deny}\n"
	deleted = ` member cluster "tokyo", whose Cluster was deleted, and the member would lose its workloads`
	held    = deleted + "; the member is held: its workloads stay and still get edits, but none of them can be moved or scaled; " +
		"to take the member back, follow the steps that karmada-guard status gives; to finish the unjoin, which empties the member and deletes its data, run: " + unlockSpace
	unlockSpace = "kubectl annotate namespace karmada-es-tokyo karmada-guard.io/allow-deletion=karmada-es-tokyo --field-manager=unlock"
)

var (
	lockedSpace   = &policy.Object{Name: "karmada-es-tokyo", Created: "2026-01-02T00:00:00Z"}
	unlockedSpace = &policy.Object{Name: "karmada-es-tokyo", Annotations: keys{policy.UnlockAnnotation: "karmada-es-tokyo"}}
	heldSpace     = &policy.Object{Name: "karmada-es-tokyo", Annotations: keys{policy.HoldAnnotation: "{}"}}
)

func withWorks(state policy.State) policy.State {
	state.Objects = map[karmada.Resource][]karmada.Reference{karmada.Works: {{Namespace: "karmada-es-tokyo", Name: "web"}}}
	return state
}

// clusterAPIDown can still read the namespaces.
type clusterAPIDown struct{ policy.State }

func (clusterAPIDown) Cluster(string) (*karmada.Cluster, error) { return nil, errTimeout }

func TestHeldBindings(t *testing.T) {
	const (
		lead = `Deployment "shop/web" would be removed from`
		back = ` member cluster "tokyo", which has only just joined again; the hold ends by itself 3 minutes after the join`
	)
	terminating := karmada.Cluster{Terminating: true}
	update := func(spec string, c ruleCase) ruleCase {
		c.config, c.old, c.object = holding, binding(claimed, ofDeployment+onTokyo), binding(unlockedWeb, ofDeployment+spec)
		return c
	}
	const moved = "clusters: [{name: oslo}]"
	validation.run(t, rules.HeldBindings, karmada.ResourceBindings, map[string]ruleCase{
		"before the hold is recorded": update(moved, ruleCase{lookups: withWorks(withTokyo(terminating, lockedSpace)), refusal: lead + held + "\n"}),
		"the start of an eviction": update("gracefulEvictionTasks: [{fromCluster: tokyo}]",
			ruleCase{lookups: withTokyo(terminating, heldSpace), refusal: lead + held + "\n"}),
		"with the Cluster gone":     update(moved, ruleCase{lookups: policy.State{Namespaces: byName(heldSpace)}, refusal: lead + held + "\n"}),
		"with the Cluster API down": update(moved, ruleCase{lookups: clusterAPIDown{withTokyo(terminating, heldSpace)}, refusal: lead + held + "\n"}),
		"with no lookup answered":   update(moved, ruleCase{lookups: unreachable{}, held: []string{"tokyo"}, refusal: lead + held + "\n"}),
		"only just back":            update(moved, ruleCase{lookups: withTokyo(karmada.Cluster{New: true}, heldSpace), refusal: lead + back + "\n"}),

		"an edit":             update(onTokyo+"replicas: 2", ruleCase{lookups: withTokyo(terminating, heldSpace), noCall: true}),
		"a further member":    update("clusters: [{name: oslo}, {name: tokyo}]", ruleCase{lookups: withTokyo(terminating, heldSpace), noCall: true}),
		"an ordinary move":    update(moved, ruleCase{lookups: withWorks(withTokyo(karmada.Cluster{}, lockedSpace))}),
		"off a new member":    update(moved, ruleCase{lookups: withWorks(withTokyo(karmada.Cluster{New: true, Pull: true}, lockedSpace))}),
		"back for a while":    update(moved, ruleCase{lookups: withTokyo(karmada.Cluster{}, heldSpace)}),
		"an unlocked space":   update(moved, ruleCase{lookups: withWorks(withTokyo(terminating, unlockedSpace))}),
		"after an unregister": update(moved, ruleCase{lookups: withTokyo(terminating, lockedSpace)}),
		"a move with the Cluster API down": update(moved, ruleCase{
			lookups:  clusterAPIDown{withTokyo(karmada.Cluster{}, lockedSpace)},
			warnings: []string{`ResourceBinding "shop/web" was not checked, since the guard could not read whether a member that it drops is held: timed out`},
		}),
	})
	validation.runFor(t, rules.HeldBindings+"-known", rules.HeldBindings, karmada.ResourceBindings, map[string]ruleCase{
		"a held member":  update(moved, ruleCase{held: []string{"tokyo"}, lookups: withTokyo(terminating, heldSpace), refusal: lead + held + "\n"}),
		"another member": update(moved, ruleCase{held: []string{"rome"}, lookups: withTokyo(karmada.Cluster{}), noCall: true}),
	})
}

func TestHeldSpace(t *testing.T) {
	space := namespace("karmada-es-tokyo", "")
	validation.run(t, rules.HeldSpace, karmada.Namespaces, map[string]ruleCase{
		"by default":        {old: space, noCall: true},
		"terminating":       {config: holding, old: space, lookups: withWorks(withTokyo(karmada.Cluster{Terminating: true})), refusal: `Namespace "karmada-es-tokyo" is for` + held},
		"gone":              {config: holding, old: space, lookups: withWorks(policy.State{}), refusal: `Namespace "karmada-es-tokyo" is for` + held},
		"under Warn":        {config: "protection: {members: Warn}", old: space, lookups: withWorks(policy.State{}), warnings: []string{`Namespace "karmada-es-tokyo" is for` + deleted + "; protection.members: Deny would refuse this"}},
		"that has no Works": {config: holding, old: space},
		"unlocked":          {config: holding, old: namespace("karmada-es-tokyo", "annotations: {karmada-guard.io/allow-deletion: karmada-es-tokyo}"), noCall: true},
		"ignored":           {config: holding + "namespaces: {ignore: [karmada-es-t*]}", old: space, noCall: true},
		"of another place":  {config: holding, old: namespace("shop", ""), noCall: true},
		"whose Cluster cannot be read": {
			config: holding + "namespaces: {deletion: Warn}", old: space, lookups: unreachable{},
			refusal: `Namespace "karmada-es-tokyo" may hold every workload of member cluster "tokyo", and the guard could not read that Cluster: timed out; try again, or run:` +
				"\n" + unlockSpace,
		},
	})
}

func TestHeldWorks(t *testing.T) {
	const name = `Work "karmada-es-tokyo/web"`
	bound, terminating := storedWork(ofBinding, ""), karmada.Cluster{Terminating: true}
	deletion := func(c ruleCase) ruleCase {
		c.config, c.old, c.shape = holding, bound, byKarmada
		return c
	}
	ofTemplate := func(bindingMetadata string) policy.State {
		state, stored := withTokyo(terminating, heldSpace), parse(t, dataWork(ofBinding, clean))
		state.Works = map[karmada.Reference]*policy.Object{stored.Reference(): stored}
		state.Bindings = map[karmada.Reference]*policy.Object{{Namespace: "shop", Name: "web"}: parse(t, binding(bindingMetadata, ofDeployment+onTokyo))}
		return state
	}
	validation.run(t, rules.HeldWorks, karmada.Works, map[string]ruleCase{
		"by default":  {old: bound, shape: byKarmada, lookups: withTokyo(terminating, heldSpace), noCall: true},
		"terminating": deletion(ruleCase{lookups: withWorks(withTokyo(terminating, lockedSpace)), refusal: name + " is for" + held}),
		"gone": {
			config: holding, old: bound, shape: byGarbageCollector, lookups: policy.State{Namespaces: byName(heldSpace)}, refusal: name + " is for" + held,
		},
		"with the Cluster API down": deletion(ruleCase{lookups: clusterAPIDown{withTokyo(terminating, heldSpace)}, refusal: name + " is for" + held}),
		"only just back": deletion(ruleCase{
			lookups: withTokyo(karmada.Cluster{New: true}, heldSpace),
			refusal: name + ` is for member cluster "tokyo", which has only just joined again; the hold ends by itself 3 minutes after the join`,
		}),

		"its template is deleted": deletion(ruleCase{
			lookups: ofTemplate("deletionTimestamp: '2026-01-01T00:00:00Z', "), released: true,
			warnings: []string{`Deployment "shop/web" stays on member cluster "tokyo", which is held; unless it is made again, delete it there`},
		}),
		"its template is not": deletion(ruleCase{lookups: ofTemplate(""), refusal: name + " is for" + held}),

		"unlocked":          deletion(ruleCase{lookups: withWorks(withTokyo(terminating, unlockedSpace))}),
		"a new pull member": deletion(ruleCase{lookups: withWorks(withTokyo(karmada.Cluster{Created: "2026-01-03T00:00:00Z", New: true}, lockedSpace))}),
		"back for a while":  deletion(ruleCase{lookups: withTokyo(karmada.Cluster{}, heldSpace)}),
		"terminating space": deletion(ruleCase{lookups: withWorks(withTokyo(terminating, &policy.Object{Name: "karmada-es-tokyo", Terminating: true}))}),
		"inbound":           {config: holding, old: storedWork("", "suspendDispatching: true"), lookups: withTokyo(terminating, heldSpace), noCall: true},
		"with no lookup answered": deletion(ruleCase{
			lookups: unreachable{}, warnings: []string{name + " was not checked, since the guard could not read whether its member is held: timed out"},
		}),
	})
}
