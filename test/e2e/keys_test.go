//go:build e2e

package e2e

import (
	"github.com/stretchr/testify/assert"
)

func excludedKeys(f *fleet) {
	f.step("by preset", func(f *fleet) {
		f.guarded("")
		a := f.deploy("preset", f.both()...)
		for _, m := range f.both() {
			f.assertClean(f, m, a.all())
			assert.Contains(f, f.live(f, m.apiServer, a.deployment()).Labels, buildLabel)
		}
		assert.Contains(f, f.live(f, f.karmada, a.deployment()).Labels, instanceLabel, "the template keeps its keys")
	})
	f.step("by pattern", func(f *fleet) {
		f.guarded(withPattern)
		f.assertClean(f, f.first, f.deploy("pattern", f.first).all(), buildLabel)
	})
	f.step("for a contested key", func(f *fleet) {
		f.guarded(withPattern)
		a := f.deploy("contested", f.first)
		f.contest(a)
		f.eventually(func(c *assert.CollectT) {
			assert.Equal(c, "gold", f.live(c, f.first.apiServer, a.deployment()).Labels["tier"], "the team's override must take effect")
		})
		f.assertClean(f, f.first, a.all())
		f.assertClean(f, f.second, f.deploy("beside-contested", f.second).all())
	})
}

// contest adds a team's override policy, which would stop matching if the guard's own removed the label first.
func (f *fleet) contest(a app) {
	f.Helper()
	f.apply(`
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {namespace: ` + string(a) + `, name: tier}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {` + instanceLabel + `: shop}}}
  overrideRules:
    - overriders: {labelsOverrider: [{operator: add, value: {tier: gold}}]}`)
	f.afterwards(func(f *fleet) {
		f.kubectl("delete", "overridepolicy", "tier", "--namespace", string(a), "--ignore-not-found")
	})
}
