//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
)

func statusOfUnappliedCopies(f *fleet) {
	f.guarded("")
	a := f.deploy("unapplied", f.first)
	awaitOne := func(f *fleet, binding, says string) {
		found := f.awaitStatus("not-applied")
		assert.Len(f, found, 1)
		assert.Equal(f, string(a)+"/"+binding, found[0].Namespace+"/"+found[0].Name)
		assert.Contains(f, found[0].Detail+found[0].Remedy, says)
		assert.Contains(f, f.audit(f), "not-applied")
	}
	const overriding = `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: %s, name: broken},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], overrideRules: [{targetCluster: {clusterNames: [%s]},
    overriders: {plaintext: [{operator: replace, path: /spec/missing/field, value: 1}]}}]}}`

	f.step("the new member has its own object of that name", func(f *fleet) {
		f.uids(f.second.apiServer, a.namespace())
		f.kubectlOn(f.second.apiServer, "create", "deployment", "web", "--image=other", "--namespace", string(a))
		f.place(a, f.second)
		f.awaitGone(f.first.apiServer, a.deployment())
		awaitOne(f, "web-deployment", "the member has its own object of that name")
		f.kubectlOn(f.second.apiServer, "delete", "deployment", "web", "--namespace", string(a))
		f.awaitStatus()
	})
	// Karmada drops Events about a binding that has had many, so this takes a new one.
	a = f.deploy("unrendered", f.second)
	f.step("an override fails on the new member", func(f *fleet) {
		f.apply(fmt.Sprintf(overriding, a, f.first.name))
		f.place(a, f.first)
		awaitOne(f, "web-deployment", "correct the override policy")
		f.kubectl("delete", "overridepolicy", "broken", "--namespace", string(a))
		f.awaitStatus()
		f.uids(f.first.apiServer, a.contents()...)
	})
	f.step("the member has defaulted a claim's StorageClass", func(f *fleet) {
		setClass := []string{"patch", "pvc", "data", "--namespace", string(a), "--type=merge", `--patch={"spec":{"storageClassName":"standard"}}`}
		f.kubectlOn(f.first.apiServer, setClass...)
		f.kubectl("label", "pvc", "data", "--namespace", string(a), "edited=yes")
		awaitOne(f, "data-persistentvolumeclaim", "give that field the member's value")
		f.kubectl(setClass...)
		f.awaitStatus()
	})
}

// statusThroughManyDeliveries delivers 100 Deployments into new namespaces, and moves each.
func statusThroughManyDeliveries(f *fleet) {
	const namespaces, each = 10, 10
	f.guarded("")
	f.awaitStatus()
	manifestsOn := func(m *member) string {
		var all strings.Builder
		for i := range namespaces {
			name := fmt.Sprint(ownPrefix, "many-", i)
			fmt.Fprintf(&all, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {e2e: many}}}\n", name)
			fmt.Fprintf(&all, "---\n{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: %s, name: web}, "+
				"spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {clusterAffinity: {clusterNames: [%s]}}}}\n", name, m.name)
			for j := range each {
				fmt.Fprintf(&all, "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: web-%d, labels: {e2e: many}}, "+
					"spec: {selector: {matchLabels: {app: a%[2]d}}, template: {metadata: {labels: {app: a%[2]d}}, "+
					"spec: {containers: [{name: web, image: 'web:1', resources: {requests: {cpu: 1m}}}]}}}}\n", name, j)
			}
		}
		return all.String()
	}
	f.afterwards(func(f *fleet) { f.kubectl("delete", "namespaces", "--selector=e2e=many") })

	defer f.assertStatusStaysClean()()
	for _, m := range f.both() {
		f.apply(manifestsOn(m))
		f.eventually(func(c *assert.CollectT) {
			copies := f.kubectl("get", "deployments", "--all-namespaces", "--selector=e2e=many", "--output=name", "--kubeconfig", m.kubeconfig)
			assert.Len(c, strings.Fields(copies), namespaces*each)
		})
	}
	f.awaitStatus()
}
