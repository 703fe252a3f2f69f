package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	tracked  = "{kind: ConfigMap, metadata: {namespace: shop, name: web, labels: {app: web, argocd.argoproj.io/instance: shop}}}"
	clean    = "{kind: ConfigMap, metadata: {namespace: shop, name: web, labels: {app: web}}}"
	excluded = `ConfigMap "shop/web" has the excluded label "argocd.argoproj.io/instance"`
	removed  = `removed label "argocd.argoproj.io/instance" from ConfigMap "shop/web"`
	denied   = excluded + "; remove the keys from the source object, or list them in exclusions.keep"
)

func TestWorksAreStripped(t *testing.T) {
	const suspended = "spec: {suspendDispatching: true, workload: {manifests: [" + tracked + "]}}}"
	mutation.run(t, rules.WorkExclusions, karmada.Works, map[string]ruleCase{
		"clean":      {object: work(clean), noCall: true},
		"tracked":    {object: work(clean + "," + tracked), warnings: []string{removed}},
		"under Deny": {config: "exclusions: {action: Deny}", object: work(tracked), noCall: true},
		"kept":       {config: "exclusions: {keep: {labels: [argocd.*]}}", object: work(tracked), noCall: true},
		"inbound":    {object: "{metadata: {name: web}, " + suspended, noCall: true},
		"inbound, in Karmada 1.12": {
			object: "{metadata: {name: web, labels: {propagation.karmada.io/instruction: suppressed}}, spec: {workload: {manifests: [" + tracked + "]}}}", noCall: true,
		},
		"suspended by its policy": {
			object: "{metadata: {name: web, labels: {resourcebinding.karmada.io/permanent-id: id}}, " + suspended, warnings: []string{removed},
		},
		"by a pattern, which spares Karmada's keys": {
			config:   "exclusions: {annotations: ['*.io/*']}",
			object:   work("{kind: Pod, metadata: {name: web, annotations: {ci.io/run: '1', work.karmada.io/name: web}}}"),
			warnings: []string{`removed annotation "ci.io/run" from Pod "web"`},
		},
	})
}

func TestStrippedKeysLeaveKarmadasList(t *testing.T) {
	object := parse(t, work(`{metadata: {labels: {app: web, argocd.argoproj.io/instance: shop},
		annotations: {resourcetemplate.karmada.io/managed-labels: "app,argocd.argoproj.io/instance"}}}`))
	decision := rules.Mutate(load(t, ""), policy.Request{Operation: policy.Create, Resource: karmada.Works, Object: object})
	assert.Equal(t, []policy.Object{{Labels: keys{"app": "web"}, Annotations: keys{"resourcetemplate.karmada.io/managed-labels": "app"}}},
		object.Edited(decision.Edits).Manifests)
}

func TestWorksAreJudged(t *testing.T) {
	const deny = "exclusions: {action: Deny}"
	validation.run(t, rules.WorkExclusions, karmada.Works, map[string]ruleCase{
		"clean":                  {config: deny, object: work(clean), noCall: true},
		"under Deny":             {config: deny, object: work(tracked), refusal: denied},
		"under Deny, a new key":  {config: deny, object: work(tracked), old: work(clean), refusal: denied},
		"under Deny, an old key": {config: deny, object: work(tracked), old: work(tracked), warnings: []string{excluded}},
		"under Warn":             {config: "exclusions: {action: Warn}", object: work(tracked), warnings: []string{excluded}},
		"under Strip": {
			object:  work(tracked),
			refusal: excluded + "; the guard strips such keys, so try again, and if this repeats, look for a mutating webhook that puts them back",
		},
	})
}

func TestDeliveredNamespaces(t *testing.T) {
	delivery := parse(t, work(clean+","+namespace("demo", "")))
	assert.Equal(t, []string{"demo"}, delivery.DeliveredNamespaces())
	assert.Equal(t, "tokyo", delivery.Member())
	delivery.Terminating, delivery.Preserved = true, true
	assert.Empty(t, delivery.DeliveredNamespaces(), "a preserved Work leaves the member's namespace alone")
}
