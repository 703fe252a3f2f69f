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
		f.guarded("exclusions: {labels: [ci.example.com/*], conflicts: Warn}")
		a := f.deploy("contested", f.first)
		f.override(a, f.first, harmfulOverrides[0])
		f.assertClean(f, f.first, a.all())
		f.assertClean(f, f.second, f.deploy("beside-contested", f.second).all())
	})
}
