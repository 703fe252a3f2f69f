package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const overwriting = "work.karmada.io/conflict-resolution"

func takingOver(labels, workMetadata, status string) string {
	return "{kind: Work, metadata: {name: web, " + workMetadata + ofBinding + "}, status: {" + status + "}, spec: {workload: {manifests: [" +
		"{kind: ConfigMap, metadata: {name: web, labels: {" + labels + "}, annotations: {" + overwriting + ": overwrite}}}]}}}"
}

func TestATakeoverEmptiesTheExcludedKeysUntilItIsApplied(t *testing.T) {
	const config = "exclusions: {presets: [], labels: [owner, 'ci/*', pod-security.kubernetes.io/enforce], annotations: [config.k8s.io/owning-inventory]}"
	pending := mutated(t, config, parse(t, takingOver("app: web, ci/run: '7'", "", "")))
	assert.Equal(t, keys{"app": "web", "owner": "", "ci/run": ""}, pending.Manifests[0].Labels)
	assert.Equal(t, keys{overwriting: "overwrite", policy.StrippedAnnotation: "true", "config.k8s.io/owning-inventory": ""},
		pending.Manifests[0].Annotations)
	assert.Equal(t, pending, mutated(t, config, pending), "a second pass changes nothing")
	request := policy.Request{Operation: policy.Create, Resource: karmada.Works, Object: pending}
	assert.Empty(t, rules.Validate(load(t, config), request).Refusal)

	pending = mutated(t, config, parse(t, takingOver("app: web", "", "")))
	pending.OnMember = true
	applied := mutated(t, config, pending)
	assert.Empty(t, applied.Labels)
	assert.Equal(t, keys{"app": "web"}, applied.Manifests[0].Labels)
	assert.Equal(t, keys{overwriting: "overwrite"}, applied.Manifests[0].Annotations, "its move must not depend on the guard")
}

func TestOnlyAFirstDeliveryGetsEmptyKeys(t *testing.T) {
	failed := func(message string) string {
		return "conditions: [{type: Applied, status: 'False', message: " + message + "}]"
	}
	claim := func(spec string) string {
		return strings.Replace(takingOver("", "", ""), "kind: ConfigMap,", "kind: PersistentVolumeClaim, spec: {"+spec+"},", 1)
	}
	for work, want := range map[string]bool{
		takingOver("", "", failed("Karmada will not manage this resource")):                   true,
		takingOver("", "labels: {karmada-guard.io/takeover: 'true'}, ", failed("over quota")): true,
		claim("storageClassName: fast"):                                                       true,
		claim("storageClassName: ''"):                                                         true,

		takingOver("", "", failed("over quota")): false,
		claim(""):                                false,
	} {
		assert.Equal(t, want, mutated(t, "", parse(t, work)).Manifests[0].Has(policy.Labels, "argocd.argoproj.io/instance"), work)
	}
}

func TestWhichWorksMayTakeOver(t *testing.T) {
	const (
		webhook  = "-takeover"
		labelled = "labels: {karmada-guard.io/takeover: 'true'}, "
	)
	applied := func(status string) string { return "conditions: [{type: Applied, status: '" + status + "'}]" }
	mutation.run(t, rules.WorkExclusions, karmada.Works, map[string]ruleCase{
		"new":                  {object: takingOver("", "", ""), webhook: webhook},
		"after a conflict":     {object: takingOver("", "", applied("False")), webhook: webhook},
		"to be finished":       {object: takingOver("", labelled, applied("True")), webhook: webhook},
		"applied":              {object: takingOver("", "", applied("True")), webhook: webhook, noCall: true},
		"that takes over none": {object: work(clean), webhook: webhook, noCall: true},
		"in a trial":           {config: trial, object: takingOver("", "", ""), webhook: webhook, noCall: true},
	})
	validation.run(t, rules.WorkExclusions, karmada.Works, map[string]ruleCase{
		"the value that the reader skips is not taken for an empty one": {
			config: "exclusions: {action: Deny, presets: [], labels: [kubectl.kubernetes.io/last-applied-configuration]}",
			object: takingOver("kubectl.kubernetes.io/last-applied-configuration: a", labelled, ""),
			refusal: `ConfigMap "web" has the excluded label "kubectl.kubernetes.io/last-applied-configuration"; ` +
				"remove the keys from the source object, or list them in exclusions.keep",
		},
		"only an empty value passes": {
			config: "exclusions: {action: Deny}", object: takingOver("argocd.argoproj.io/instance: shop", labelled, ""),
			refusal: `ConfigMap "web" has the excluded label "argocd.argoproj.io/instance"; remove the keys from the source object, or list them in exclusions.keep`,
		},
	})
}
