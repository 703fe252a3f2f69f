package rules_test

import (
	"fmt"
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	accurateUser = "system:serviceaccount:accurate:accurate-controller-manager"
	hncUser      = "system:serviceaccount:hnc-system:default"
)

var configMaps = karmada.Resource{Name: "configmaps"}

// trackedCopy takes further labels, annotations and metadata.
func trackedCopy(labels, annotations, metadata string) string {
	return fmt.Sprintf("{kind: ConfigMap, metadata: {namespace: shop, name: web, labels: {argocd.argoproj.io/instance: shop, %s}, annotations: {%s}, %s}}", labels, annotations, metadata)
}

func TestHNCCopies(t *testing.T) {
	copied := trackedCopy("hnc.x-k8s.io/inherited-from: root", "", "")
	mutation.run(t, rules.HNCExclusions, configMaps, map[string]ruleCase{
		"a copy":           {config: withHNC, user: hncUser, object: copied, warnings: []string{removed}},
		"a source":         {config: withHNC, user: hncUser, object: trackedCopy("", "", ""), noCall: true},
		"a forged marker":  {config: withHNC, user: "alice", object: copied, noCall: true},
		"another resource": {config: withHNC, user: hncUser, object: copied, resource: karmada.Resource{Name: "services"}, noCall: true},
		"with HNC off":     {config: withAccurate, user: hncUser, object: copied, noCall: true},
	})
	const deny = withHNC + "exclusions: {action: Deny}"
	validation.run(t, rules.HNCExclusions, configMaps, map[string]ruleCase{
		"under Deny":             {config: deny, user: hncUser, object: copied, refusal: denied},
		"under Deny, an old key": {config: deny, user: hncUser, object: copied, old: copied, warnings: []string{excluded}},
	})
}

func TestAccurateCopies(t *testing.T) {
	const updated = "accurate.cybozu.com/from: root, accurate.cybozu.com/propagate: update"
	inUpdateMode, hasChild := trackedCopy("", updated, ""), policy.State{Namespaces: byName(subNamespace("leaf", "shop"))}
	mutation.run(t, rules.AccurateExclusions, configMaps, map[string]ruleCase{
		"in create mode": {
			config: withAccurate, user: accurateUser, lookups: hasChild, warnings: []string{removed},
			object: trackedCopy("", "accurate.cybozu.com/from: root, accurate.cybozu.com/propagate: create", ""),
		},
		"in a leaf":     {config: withAccurate, user: accurateUser, object: inUpdateMode, warnings: []string{removed}},
		"above another": {config: withAccurate, user: accurateUser, object: inUpdateMode, lookups: hasChild},
		"with a key that Accurate no longer applies": {
			config: withAccurate, user: accurateUser, object: trackedCopy("", updated, appliedByAccurate("")), old: inUpdateMode, lookups: hasChild, warnings: []string{removed},
		},
	})
	validation.run(t, rules.AccurateExclusions, configMaps, map[string]ruleCase{
		"above another, says why the key stays": {
			config: withAccurate, user: accurateUser, object: inUpdateMode, lookups: hasChild,
			warnings: []string{`ConfigMap "shop/web" keeps the excluded label "argocd.argoproj.io/instance", or Accurate would stop updating the namespaces below; ` +
				"add it to Accurate's propagateLabelKeyExcludes, which 'karmada-guard print accurate' writes"},
		},
		"without a list of namespaces": {
			config: withAccurate, user: accurateUser, object: inUpdateMode, lookups: unreachable{},
			refusal: `ConfigMap "shop/web" has excluded keys, and the guard could not list the namespaces below it: timed out; try again`,
		},
	})
}
