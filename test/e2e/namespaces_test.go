//go:build e2e

package e2e

import (
	"slices"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// listedInstall stands for a custom install namespace, which this Karmada may not have.
const listedInstall = ownPrefix + "install"

const withInstall = "namespaces: {install: [" + listedInstall + "]}\n"

// discoveredInstall is where this Karmada is installed.
func (f *fleet) discoveredInstall() string {
	return f.kubectl("get", "apiservice", karmada.ClusterAPIService, "--output=jsonpath={.spec.service.namespace}")
}

// customInstalls returns those that Karmada would propagate.
func (f *fleet) customInstalls() []string {
	return slices.DeleteFunc([]string{listedInstall, f.discoveredInstall()}, func(name string) bool { return name == karmada.InstallNamespace })
}

func (f *fleet) ensureNamespace(name string) {
	f.Helper()
	f.apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}")
}

func customNamespaces(f *fleet) {
	f.unjoin(f.both()...)
	f.guardWith(withInstall)
	f.ensureNamespace(listedInstall)
	f.join(f.both()...)
	// By the time that a later namespace has arrived, Karmada has dealt with the earlier ones.
	f.deploy("later", f.both()...)

	roles := map[string]policy.Role{f.first.clusterNamespace: policy.ClusterRole, f.second.clusterNamespace: policy.ClusterRole}
	for _, name := range f.customInstalls() {
		roles[name] = policy.InstallRole
	}
	for name, role := range roles {
		for _, m := range f.both() {
			// The member may have its own namespace of that name, as a join makes one.
			if found := f.find(f, m.apiServer, namespace(name)); found != nil {
				assert.NotContains(f, found.Labels, karmada.CopyLabel, "%s has reached %s", name, m.name)
			}
			assert.Empty(f, f.workOf(m, namespace(name)), "%s is on its way to %s", name, m.name)
		}
		labels := f.live(f, f.karmada, namespace(name)).Labels
		assert.Equal(f, string(role), labels[policy.RoleLabel], name)
		assert.Equal(f, "true", labels[karmada.SkipLabel], name)
		f.refused("delete", "namespace", name)
		f.live(f, f.karmada, namespace(name))
	}
}
