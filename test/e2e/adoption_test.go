//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

const withPattern = "exclusions: {labels: [ci.example.com/*]}\n"

// auditFindings returns those that are left.
func (f *fleet) auditFindings(t require.TestingT, args ...string) []inspect.Finding {
	result := f.cli(append([]string{"audit", "--output=json"}, args...)...)
	var report struct{ Findings []inspect.Finding }
	require.NoError(t, json.Unmarshal([]byte(result.out), &report), result.errOut)
	left := slices.DeleteFunc(report.Findings, func(finding inspect.Finding) bool { return finding.Fixed })
	assert.Equal(t, min(len(left), 1), result.code, result.errOut)
	return left
}

// audit returns the names of the objects with each problem.
func (f *fleet) audit(t require.TestingT, args ...string) map[string][]string {
	found := map[string][]string{}
	for _, finding := range f.auditFindings(t, args...) {
		found[finding.Problem] = append(found[finding.Problem], finding.Name)
	}
	return found
}

// adoption comes first, since it needs a fleet that no guard has labelled.
func adoption(f *fleet) {
	f.ensureNamespace(listedInstall)
	f.join(f.both()...)
	a := f.deploy("adopted", f.both()...)
	leaked := append(f.customInstalls(), f.first.clusterNamespace, f.second.clusterNamespace)
	kept := map[*member]map[object]types.UID{}
	for _, m := range f.both() {
		kept[m] = f.record(a, m)
		assert.Contains(f, f.live(f, m.apiServer, a.deployment()).Labels, instanceLabel, "the fleet is not damaged")
		for _, name := range leaked {
			maps.Copy(kept[m], f.uids(m.apiServer, namespace(name)))
			if f.live(f, m.apiServer, namespace(name)).Labels[karmada.CopyLabel] == "true" {
				maps.Copy(kept[m], f.uids(m.apiServer, f.addLocalObject(m, name)))
				// After the detach, nobody else would remove the copy.
				f.afterwards(func(f *fleet) {
					f.kubectlOn(m.apiServer, "delete", "namespace", name, "--ignore-not-found", "--wait=false")
				})
			}
		}
	}

	// Without the override policy, nothing but the repair cleans the Works.
	f.guardWith(withInstall + "exclusions: {labels: [ci.example.com/*], overridePolicy: false, fixExisting: false}")
	found := f.audit(f)
	assert.Len(f, found["excluded-keys"], 2*len(a.all()))
	assert.ElementsMatch(f, leaked, found["propagated-namespace"])

	assert.Equal(f, []string{"propagated-namespace"}, slices.Collect(maps.Keys(f.audit(f, "--fix"))))
	for _, name := range leaked {
		f.must("", f.guard.Binary, "detach", name, "--yes")
	}
	f.eventually(func(c *assert.CollectT) {
		assert.Empty(c, f.audit(c))
		for _, m := range f.both() {
			f.assertClean(c, m, a.all(), buildLabel)
			for _, name := range leaked {
				assert.NotContains(c, f.live(c, m.apiServer, namespace(name)).Labels, karmada.CopyLabel, "%s on %s", name, m.name)
			}
		}
	})
	// The second override policy makes Karmada go through all namespaces, and those that were detached must stay so.
	f.guardWith(withInstall)
	f.deploy("after-detach", f.first)
	assert.Empty(f, f.audit(f))
	for _, m := range f.both() {
		f.assertKept(m.apiServer, kept[m])
	}
}
