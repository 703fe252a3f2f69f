package integration

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newAuditedFixture has the API server log the requests that one rule of an audit policy selects.
func newAuditedFixture(t *testing.T, rule string) (f *fixture, log string) {
	dir := t.TempDir()
	rules, log := filepath.Join(dir, "policy.yaml"), filepath.Join(dir, "audit.log")
	require.NoError(t, os.WriteFile(rules, []byte("apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: ["+rule+"]"), 0o600))
	return newFixture(t, "audit-policy-file="+rules, "audit-log-path="+log), log
}

func TestAuditLogSaysWhatChanged(t *testing.T) {
	f, log := newAuditedFixture(t, "{level: Metadata, verbs: [create]}")
	f.start("")
	f.create("karmada-system", nil)
	f.create(space, nil)
	f.createWork("tracked", keys{instance: "shop"}, keys{trackingID: "x"})

	f.eventually(func(c *assert.CollectT) {
		entries := readFile(c, log)
		for _, annotation := range []string{
			`"namespace-labels.karmada-guard.io/set-labels":"app.kubernetes.io/managed-by,karmada-guard.io/role,namespace.karmada.io/skip-auto-propagation"`,
			`"work-exclusions.karmada-guard.io/removed-labels":"argocd.argoproj.io/instance"`,
			`"work-exclusions.karmada-guard.io/removed-annotations":"argocd.argoproj.io/tracking-id"`,
		} {
			assert.Contains(c, entries, annotation)
		}
	})
}

func readFile(t require.TestingT, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
