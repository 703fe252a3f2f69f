package integration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/dynamic"
)

func TestAControllersUserMayBeAPattern(t *testing.T) {
	patterns := keys{
		accurate: "system:serviceaccount:*:accurate-controller-manager",
		hnc:      "system:serviceaccount:hnc-*:default",
	}
	forEachController(t, func(f *fixture, c *controller) {
		bystander := dynamic.NewForConfigOrDie(f.account("tools", "bystander"))
		c.spawn(f, "root", "child", keys{size: "large", env: "prd"})
		f.start(fmt.Sprintf("site: Cluster\n%s: {enabled: true, user: %q}\n", c.name, patterns[c.name]) + notInherited)
		copied := c.copyOf(configMaps, "ConfigMap", "create")

		f.step("its copies are stripped", func(f *fixture) {
			assert.False(f, f.keepsKeys(c.dynamic, configMaps, "child", copied), "the copy kept its tracking keys")
		})
		f.step("the listed keys are not inherited", func(f *fixture) {
			c.spawn(f, "child", "grandchild", nil)
			c.assertTree(f, map[string]keys{"child": {size: "large", env: "prd"}, "grandchild": {env: "prd"}})
		})
		f.step("other users' writes are untouched", func(f *fixture) {
			f.withoutCalls(func() {
				assert.True(f, f.keepsKeys(bystander, configMaps, "child", copied))
				assert.True(f, f.keepsKeys(f.api.Dynamic, configMaps, "child", copied))
			})
			c.spawn(f, "child", "by-hand", nil)
			stored, err := f.patch("by-hand", `{"labels":{"namespace.config/note":"mine"}}`)
			require.NoError(f, err)
			assert.Equal(f, "mine", stored.Labels["namespace.config/note"])
		})
		// The pattern matches its own text, but a user of that name has no rights.
		f.step("verify acts as a ServiceAccount that matches", func(f *fixture) {
			result := f.cli("verify", "--config", f.guard.ConfigFile)
			assert.Equal(f, 0, result.code, result.errOut)
			assert.Regexp(f, c.name+`-exclusions +ok `, result.out)
			assert.Regexp(f, `not-inherited +ok `, result.out)
		})
	})
}
