package integration

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	size, env    = "namespace.config/size", "tenant.config/env"
	notInherited = "notInherited: {labels: [namespace.config/*], annotations: [namespace.config/*]}\n"
)

func isConfigKey(key string) bool { return strings.Contains(key, ".config/") }
func isMarker(key string) bool    { return strings.HasPrefix(key, rules.PropagateNonePrefix) }

func enabled(controller string) string { return "site: Cluster\n" + controller + ": {enabled: true}\n" }

func forEachController(t *testing.T, test func(f *fixture, c *controller)) {
	t.Parallel()
	for _, name := range []string{accurate, hnc} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.create("root", nil)
			test(f, f.controller(name))
		})
	}
}

// assertTree also has the controller repeat each write, which must change nothing.
func (c *controller) assertTree(f *fixture, want map[string]keys) {
	f.Helper()
	for name, wanted := range want {
		before := f.get(name)
		require.NoError(f, c.reconcile(f, name))
		assert.Equal(f, before.ResourceVersion, f.get(name).ResourceVersion, name)
		for _, stored := range []keys{before.Labels, before.Annotations} {
			maps.DeleteFunc(stored, func(key, _ string) bool { return !isConfigKey(key) })
			assert.Equal(f, wanted, stored, name)
		}
	}
}

func TestKeysThatAreNotInherited(t *testing.T) {
	forEachController(t, func(f *fixture, c *controller) {
		c.spawn(f, "root", "child", keys{size: "large", env: "prd"})
		c.spawn(f, "child", "older", nil)
		f.start(enabled(c.name) + notInherited)

		f.step("on a tree of four levels", func(f *fixture) {
			c.spawn(f, "child", "grandchild", nil)
			c.spawn(f, "child", "own", keys{size: "small"})
			c.spawn(f, "own", "leaf", nil)
			c.assertTree(f, map[string]keys{
				"child":      {size: "large", env: "prd"},
				"grandchild": {env: "prd"},
				"own":        {size: "small", env: "prd"},
				"leaf":       {env: "prd"},
			})
		})
		f.step("audit finds a key inherited earlier, until the controller writes again", func(f *fixture) {
			code, findings := f.audit(f.guard.ConfigFile, "--fix")
			assert.Equal(f, 1, code)
			require.Equal(f, []string{"inherited-keys older"}, summarise(findings))
			assert.Contains(f, findings[0].Remedy, "add any annotation to the namespace")
			require.NoError(f, c.reconcile(f, "older"))
			_, findings = f.audit(f.guard.ConfigFile)
			assert.Empty(f, findings)
		})
		f.step("a key set by hand is not touched, and Accurate's write leaves it too", func(f *fixture) {
			_, err := f.patch("leaf", `{"annotations":{"namespace.config/note":"mine"}}`)
			require.NoError(f, err)
			assert.Contains(f, f.get("leaf").Annotations, "namespace.config/note")
			require.NoError(f, c.reconcile(f, "leaf"))
			assert.Equal(f, c.name == accurate, f.get("leaf").Annotations["namespace.config/note"] == "mine")
		})
		f.step("verify, with the printed rights", func(f *fixture) {
			f.kubectl(f.cli("print", "rbac", "--verify", "--config", f.guard.ConfigFile).out, "apply", "-f", "-")
			result := f.cli("verify", "--config", f.guard.ConfigFile, "--kubeconfig", f.guard.Kubeconfig)
			assert.Equal(f, 0, result.code, result.errOut)
			assert.Regexp(f, c.name+`-exclusions +ok .* was corrected\nnot-inherited +ok .* "namespace.config/verify" was corrected`, result.out)
		})
		assert.NotContains(f, f.guard.Output(), "forbidden")

		f.step("a declaration that cannot be read refuses the write", func(f *fixture) {
			f.kubectl("", "delete", "clusterrolebinding", "karmada-guard")
			f.eventually(func(collect *assert.CollectT) {
				assert.Contains(collect, refusal(collect, c.reconcile(f, "grandchild")), "the guard could not read what it declares")
			})
			require.NoError(f, f.api.Grant(f.Context(), f.guard))
		})
		f.step("while the guard is down", func(f *fixture) {
			require.NoError(f, f.guard.Stop())
			f.assertFailsClosed(c.reconcile(f, "grandchild"))
			c.spawn(f, "root", "plain", keys{env: "dev"})

			f.start(enabled(c.name) + notInherited + "exclusions: {failurePolicy: Ignore}")
			require.NoError(f, f.guard.Stop())
			assert.NoError(f, c.reconcile(f, "grandchild"))
		})
	})
}

func TestOneDeclarationOptsOut(t *testing.T) {
	f := newFixture(t)
	f.create("root", nil)
	c := f.controller(hnc)
	f.start(enabled(hnc))
	c.spawn(f, "root", "child", keys{size: "large", env: "prd", rules.PropagateNonePrefix + "child": "other, " + size})
	c.spawn(f, "child", "grandchild", nil)
	c.spawn(f, "child", "own", keys{size: "small"})
	c.spawn(f, "own", "leaf", nil)
	c.assertTree(f, map[string]keys{
		"child":      {size: "large", env: "prd"},
		"grandchild": {env: "prd"},
		"own":        {size: "small", env: "prd"},
		// The nearer declaration has not opted out.
		"leaf": {size: "small", env: "prd"},
	})

	c.declare(f, "child", keys{size: "large", env: "prd"})
	for _, name := range []string{"child", "grandchild"} {
		require.NoError(t, c.reconcile(f, name))
	}
	c.assertTree(f, map[string]keys{"grandchild": {size: "large", env: "prd"}})
}

func TestSubNamespacesOfManagedOnes(t *testing.T) {
	forEachController(t, func(f *fixture, c *controller) {
		c.spawn(f, "root", "platform", nil)
		c.spawn(f, "platform", "older", nil)
		c.spawn(f, "root", "tenant", nil)
		f.start(enabled(c.name) + "namespaces: {install: [platform], ignore: [scratch]}")
		removeAnchor := func(name string) error {
			return f.api.Dynamic.Resource(c.anchors).Namespace(c.parents[name]).Delete(f.Context(), name, metav1.DeleteOptions{DryRun: dryRun})
		}

		f.step("take the parent's role, in the very CREATE", func(f *fixture) {
			assert.Equal(f, "install", c.spawn(f, "platform", "child", nil).Labels[policy.RoleLabel])
			assert.Equal(f, "install", c.spawn(f, "child", "grandchild", nil).Labels[policy.RoleLabel])
			assert.Equal(f, `namespace "grandchild" is a sub-namespace of "platform", which is where Karmada is installed and its pods run; `+
				`to delete "grandchild" on purpose, first run:`+"\n"+`kubectl annotate namespace grandchild karmada-guard.io/allow-deletion=grandchild --field-manager=unlock`, refusal(f, f.remove("grandchild")))
			assert.NotContains(f, c.spawn(f, "platform", "scratch", nil).Labels, policy.RoleLabel)
			assert.NotContains(f, c.spawn(f, "tenant", "tenant-child", nil).Labels, policy.RoleLabel)

			f.awaitDiscovered(`{"inherited":{"child":"install","grandchild":"install","older":"install"},"cascading":["child","platform","root"]}`)
			f.eventually(func(collect *assert.CollectT) {
				assert.Equal(collect, "install", f.get("older").Labels[policy.RoleLabel])
			})
		})
		f.step("cannot be deleted by way of an anchor or an ancestor", func(f *fixture) {
			assert.Contains(f, refusal(f, removeAnchor("grandchild")), `"child/grandchild" deletes its namespace: namespace "grandchild" is a sub-namespace`)
			assert.Contains(f, refusal(f, removeAnchor("platform")), "is where Karmada is installed")
			assert.Contains(f, refusal(f, f.api.Dynamic.Resource(c.anchors).Namespace("child").DeleteCollection(f.Context(), metav1.DeleteOptions{}, metav1.ListOptions{})), "grandchild")
			assert.Contains(f, refusal(f, f.remove("root")), `deleting namespace "root" deletes its sub-namespaces, and namespace "platform" is where`)
			assert.NoError(f, removeAnchor("tenant"))
			assert.NoError(f, removeAnchor("scratch"))
			assert.Regexp(f, `anchor-deletion +ok`, f.cli("verify", "--config", f.guard.ConfigFile).out)
		})
		f.step("each needs its own unlock", func(f *fixture) {
			f.unlock("child", "child")
			assert.Contains(f, refusal(f, f.remove("child")), "allow-deletion=grandchild")
			assert.Contains(f, refusal(f, removeAnchor("child")), "allow-deletion=grandchild")
			f.unlock("grandchild", "grandchild")
			assert.NoError(f, removeAnchor("child"))
			assert.NoError(f, f.tryRemove("child"))
		})
		f.step("while the guard is down, and straight after it starts", func(f *fixture) {
			require.NoError(f, f.guard.Stop())
			f.assertFailsClosed(f.remove("root"))
			f.assertFailsClosed(removeAnchor("older"))
			assert.NoError(f, removeAnchor("tenant-child"))
			assert.NoError(f, f.tryRemove("tenant"))
			assert.NoError(f, f.tryRemove("grandchild"), "it is unlocked")

			require.NoError(f, f.guard.Start(f.Context()))
			assert.Contains(f, refusal(f, f.remove("older")), "is a sub-namespace")
		})
	})
}

func TestATemplatesInstanceKeepsItsOwnValues(t *testing.T) {
	f := newFixture(t)
	c := f.controller(accurate)
	const differs, agrees, inherited = "namespace.config/differs", "namespace.config/agrees", "namespace.config/inherited"
	ofTemplate := keys{differs: "large", agrees: "large", inherited: "large"}
	f.create("template", ofTemplate)
	f.create("instance", keys{rules.AccurateTemplate: "template", differs: "small", agrees: "large"})
	f.start(enabled(accurate) + notInherited)

	for pass, warning := range []string{`kept the stored value of label "` + differs, "cannot tell whether it was set by hand", "cannot tell"} {
		stored, err := c.client.CoreV1().Namespaces().Apply(t.Context(), applycorev1.Namespace("instance").WithLabels(ofTemplate),
			metav1.ApplyOptions{FieldManager: policy.AccurateManager, Force: true})
		require.NoError(t, err)
		maps.DeleteFunc(stored.Labels, func(key, _ string) bool { return !isConfigKey(key) })
		assert.Equal(t, keys{differs: "small", agrees: "large"}, stored.Labels, "pass %d", pass)
		assert.Contains(t, strings.Join(f.api.Warnings.Take(), "\n"), warning)
	}
	_, findings := f.audit(f.guard.ConfigFile)
	assert.Empty(t, findings)
}

func TestAuditFindsOptOutsThatDoNothing(t *testing.T) {
	f := newFixture(t)
	f.create("root", nil)
	c := f.controller(hnc)
	f.start(enabled(hnc))
	c.spawn(f, "root", "right", keys{size: "large", rules.PropagateNonePrefix + "right": size})
	c.spawn(f, "root", "misnamed", keys{size: "large", rules.PropagateNonePrefix + "right": size})
	c.spawn(f, "right", "undeclared", keys{rules.PropagateNonePrefix + "undeclared": size})
	_, findings := f.audit(f.guard.ConfigFile)
	require.Equal(t, []string{"idle-opt-out misnamed", "idle-opt-out undeclared"}, summarise(findings))
	assert.Equal(t, "rename the entry to propagate-none.karmada-guard.io/misnamed", findings[0].Remedy)
	assert.Contains(t, findings[1].Detail, "which the namespace does not declare")
}
