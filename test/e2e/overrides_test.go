//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	instancePath  = "/metadata/labels/argocd.argoproj.io~1instance"
	instanceValue = "{" + instanceLabel + ": shop}"
	theDeployment = "{apiVersion: apps/v1, kind: Deployment, namespace: NAMESPACE, name: web}"
	byInstance    = "{apiVersion: apps/v1, kind: Deployment, namespace: NAMESPACE, labelSelector: {matchLabels: " + instanceValue + "}}"
	// settingsAnnotation holds JSON, for a fieldOverrider.
	settingsAnnotation = "e2e.example.com/settings"
)

// teamOverride also sets a label of its own name, which shows that it has taken effect.
type teamOverride struct {
	kind, name, selector string
	// overriders go beside the one for that label. A deprecated policy has them outside any rule.
	overriders string
	deprecated bool
}

var harmlessOverrides = []teamOverride{
	{kind: "ClusterOverridePolicy", name: "e2e-cluster-selector", selector: byInstance},
	{kind: "OverridePolicy", name: "beside-a-name", selector: strings.Replace(byInstance, "labelSelector", "name: web, labelSelector", 1)},
	{kind: "OverridePolicy", name: "passes-over", selector: theDeployment,
		overriders: "annotationsOverrider: [{operator: remove, value: {" + trackingAnnotation + ": ''}}, {operator: replace, value: {" + trackingAnnotation + ": a}}]"},
	{kind: "OverridePolicy", name: "below-spec", selector: theDeployment,
		overriders: "plaintext: [{operator: add, path: /spec/template" + instancePath + ", value: shop}, " +
			"{operator: add, path: /spec/template/spec/nodeSelector, value: " + instanceValue + "}]"},
	// Its name sorts before the guard's, so Karmada applies it first.
	{kind: "ClusterOverridePolicy", name: "e2e-comes-first", selector: "{apiVersion: apps/v1, kind: Deployment, namespace: NAMESPACE}",
		overriders: "plaintext: [{operator: replace, path: /metadata/annotations/argocd.argoproj.io~1tracking-id, value: a}]"},
}

var harmfulOverrides = []teamOverride{
	{kind: "OverridePolicy", name: "selector", selector: byInstance},
	{kind: "OverridePolicy", name: "deprecated", selector: theDeployment, deprecated: true,
		overriders: "plaintext: [{operator: replace, path: " + instancePath + ", value: a}]"},
	{kind: "ClusterOverridePolicy", name: "e2e-by-path", selector: theDeployment, overriders: "plaintext: [{operator: remove, path: " + instancePath + "}]"},
	{kind: "OverridePolicy", name: "field", selector: theDeployment,
		overriders: "fieldOverrider: [{fieldPath: /metadata/annotations/e2e.example.com~1settings, json: [{subPath: /a, operator: replace, value: 2}]}]"},
}

func (o teamOverride) manifest(a app) string {
	overriders := fmt.Sprintf("overriders: {labelsOverrider: [{operator: add, value: {%s: applied}}], %s}", o.name, o.overriders)
	if !o.deprecated {
		overriders = "overrideRules: [{" + overriders + "}]"
	}
	return fmt.Sprintf("---\n{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: {resourceSelectors: [%s], %s}}",
		o.kind, o.name, strings.ReplaceAll(o.selector, "NAMESPACE", string(a)), overriders)
}

// override returns what kubectl told the author, once the policy has taken effect on the member.
func (f *fleet) override(a app, m *member, o teamOverride) (warnings string) {
	f.Helper()
	f.afterwards(func(f *fleet) { f.kubectl("delete", o.kind, o.name, "--namespace", string(a), "--ignore-not-found") })
	result := f.try(o.manifest(a), "kubectl", "apply", "--namespace", string(a), "-f", "-")
	require.Zero(f, result.code, result.errOut)
	f.eventually(func(c *assert.CollectT) {
		assert.Equal(c, "applied", f.live(c, m.apiServer, a.deployment()).Labels[o.name], "%s has not taken effect", o.name)
	})
	return result.errOut
}

// generations changes when the guard's policy does, or a Work of the app.
func (f *fleet) generations(a app, m *member) (generations []int64) {
	objects := []object{{"policy.karmada.io/v1alpha1", "ClusterOverridePolicy", "", "karmada-guard"}}
	for _, o := range a.all() {
		objects = append(objects, object{"work.karmada.io/v1alpha1", "Work", m.space(), f.workOf(m, o)})
	}
	for _, o := range objects {
		generations = append(generations, f.live(f, f.karmada, o).Generation)
	}
	return generations
}

func harmlessOverridePolicies(f *fleet) {
	f.guarded("")
	team, bystander := f.deploy("overridden", f.first), f.deploy("bystander", f.first)
	before := f.generations(bystander, f.first)
	for _, o := range harmlessOverrides {
		assert.NotContains(f, f.override(team, f.first, o), "karmada-guard", o.name)
	}
	f.apply("{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: " + string(team) + ", name: adds-the-key}, " +
		"spec: {resourceSelectors: [{apiVersion: v1, kind: Service}], overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: " +
		instanceValue + "}]}}]}}")
	f.awaitStatus()
	assert.Equal(f, before, f.generations(bystander, f.first))

	f.guard.Kill()
	f.move(bystander, f.first, f.second)
	f.assertClean(f, f.second, bystander.all())
	f.place(team, f.second)
	moved := append(team.workload(), team.claim())
	f.uids(f.second.apiServer, moved...)
	f.assertClean(f, f.second, moved)
	assert.Nil(f, f.find(f, f.second.apiServer, team.service()), "the one object that is given the key waits for the guard")
}

func harmfulOverridePolicies(f *fleet) {
	f.guarded("exclusions: {conflicts: Warn, annotations: [" + settingsAnnotation + "]}")
	a := f.deploy("contesting", f.first)
	f.kubectl("annotate", "deployment", "web", "--namespace", string(a), settingsAnnotation+`={"a":1}`)
	for _, o := range harmfulOverrides {
		f.step(o.name, func(f *fleet) {
			assert.Contains(f, f.override(a, f.first, o), "this policy needs the excluded")
			assert.Equal(f, o.name, f.awaitStatus("contested-key")[0].Name)
			f.assertClean(f, f.first, a.all())
		})
		f.awaitStatus()
	}
}

func refusedOverridePolicies(f *fleet) {
	f.guarded("")
	a := f.deploy("conflicting", f.first)
	byName := teamOverride{kind: "OverridePolicy", name: "selector", selector: theDeployment}
	f.override(a, f.first, byName)
	areRefused := func(f *fleet) {
		// The first is an edit of the policy above. The last needs a key that the default config does not exclude.
		for _, o := range harmfulOverrides[:3] {
			result := f.try(o.manifest(a), "kubectl", "apply", "--namespace", string(a), "-f", "-")
			assert.Contains(f, result.errOut, `denied request: this policy needs the excluded label "`+instanceLabel, o.name)
		}
		f.throughout(2*time.Second, func() { assert.Equal(f, "applied", f.live(f, f.first.apiServer, a.deployment()).Labels[byName.name]) })
	}
	f.step("with the guard up", areRefused)
	f.guard.Kill()
	f.step("with the guard killed", areRefused)
	f.must("", f.guard.Binary, "unregister")
	f.step("after an uninstall", areRefused)
}

func installOnARunningFleet(f *fleet) {
	f.guarded("")
	f.removeGuard()
	a := f.deploy("running", f.both()...)
	kept := f.record(a, f.first)
	cleans := func(config string, labels ...string) {
		f.Helper()
		for _, o := range a.all() {
			require.Contains(f, f.live(f, f.first.apiServer, o).Labels, append(labels, instanceLabel)[0], "%v is clean already", o)
		}
		start := time.Now()
		f.guardWith(config)
		f.eventually(func(c *assert.CollectT) {
			for _, m := range f.both() {
				f.assertClean(c, m, a.all(), labels...)
			}
		})
		f.Logf("every copy was clean after %s", time.Since(start).Round(time.Second))
		assert.NotContains(f, f.audit(f), "excluded-keys")
	}
	cleans("")
	cleans("exclusions: {labels: ["+buildLabel+"]}", buildLabel)
	f.assertKept(f.first.apiServer, kept)
}
