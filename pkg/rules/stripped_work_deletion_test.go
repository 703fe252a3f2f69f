package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func boundWork(member, metadata, manifest string) string {
	return "{kind: Work, metadata: {namespace: karmada-es-" + member + ", name: web, " + metadata + ofBinding + "}, spec: {workload: {manifests: [" + manifest + "]}}}"
}

// mutated returns the Work as the guard's webhook leaves it.
func mutated(t *testing.T, config string, work *policy.Object) *policy.Object {
	return work.Edited(rules.Mutate(load(t, config), policy.Request{Operation: policy.Create, Resource: karmada.Works, Object: work}).Edits)
}

func TestAStrippedWorkIsMarked(t *testing.T) {
	const (
		list     = "resourcetemplate.karmada.io/managed-annotations"
		manifest = "{metadata: {annotations: {ci/run: a, " + list + ": 'ci/run," + list + "'}}}"
		config   = "exclusions: {annotations: ['ci/*', 'karmada-guard.io/*']}"
	)
	marked := mutated(t, config, parse(t, boundWork("tokyo", "", manifest)))
	assert.Equal(t, keys{policy.StrippedAnnotation: "true", list: policy.StrippedAnnotation + "," + list}, marked.Manifests[0].Annotations)
	assert.Equal(t, marked, mutated(t, config, marked), "no pattern removes the mark")
	assert.Equal(t, keys{list: list}, mutated(t, config, parse(t, work(manifest))).Manifests[0].Annotations, "no other Work is ever moved")
}

func TestAMoveWaitsForTheGuard(t *testing.T) {
	const marked = "{metadata: {annotations: {karmada-guard.io/stripped: 'true'}}}"
	validation.run(t, rules.StrippedWorkDeletion, karmada.Works, map[string]ruleCase{
		"marked":                     {old: boundWork("tokyo", "", marked), shape: byKarmada},
		"stored with its key":        {old: boundWork("tokyo", "", tracked), shape: byKarmada},
		"clean":                      {old: boundWork("tokyo", "", clean), shape: byKarmada, noCall: true},
		"in a takeover":              {old: boundWork("tokyo", "labels: {karmada-guard.io/takeover: 'true'}, ", tracked), shape: byKarmada, noCall: true},
		"in an unjoin":               {old: boundWork("tokyo", "", marked), shape: inCollection, noCall: true},
		"of no binding":              {old: work(marked), shape: byKarmada, noCall: true},
		"where keys may get through": {config: "exclusions: {failurePolicy: Ignore}", old: boundWork("tokyo", "", marked), shape: byKarmada, noCall: true},
	})
}

func TestAMoveUnderDeny(t *testing.T) {
	move := func(spec string, c ruleCase, works ...string) ruleCase {
		state := policy.State{
			Bindings: map[karmada.Reference]*policy.Object{{Namespace: "shop", Name: "web"}: parse(t, binding("", spec))},
			Works:    map[karmada.Reference]*policy.Object{},
		}
		for _, work := range works {
			state.Works[parse(t, work).Reference()] = parse(t, work)
		}
		c.config, c.old, c.shape = "exclusions: {action: Deny}", boundWork("tokyo", "", tracked), byKarmada
		if c.lookups == nil {
			c.lookups = state
		}
		return c
	}
	const onOslo = "clusters: [{name: oslo}]"
	validation.run(t, rules.StrippedWorkDeletion, karmada.Works, map[string]ruleCase{
		"the only copy": move(onOslo, ruleCase{
			refusal: `ConfigMap "shop/web" stays on member cluster "tokyo", since its excluded label "argocd.argoproj.io/instance" would keep it off the new member; ` +
				"remove the excluded keys from the source object, and then, to let it move, run:\n" +
				"kubectl annotate works.work.karmada.io --namespace karmada-es-tokyo web karmada-guard.io/allow-deletion=web --field-manager=unlock",
		}),
		"one of two copies": move(onOslo, ruleCase{}, boundWork("oslo", "", tracked)),
		"scaled to zero":    move("", ruleCase{}),
		"a failed lookup": move(onOslo, ruleCase{
			lookups: unreachable{}, refusal: `Work "karmada-es-tokyo/web" was not checked, since the guard could not read its binding: timed out; try again`,
		}),
	})
}
