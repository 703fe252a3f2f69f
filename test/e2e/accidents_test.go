//go:build e2e

package e2e

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

var (
	workCRD    = object{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", karmada.WorkCRD}
	clusterAPI = object{"apiregistration.k8s.io/v1", "APIService", "", karmada.ClusterAPIService}
)

func (m *member) joinSecret() object { return object{"v1", "Secret", m.clusterNamespace, m.name} }
func (m *member) impersonatorSecret() object {
	return object{"v1", "Secret", m.clusterNamespace, m.name + "-impersonator"}
}

// refused returns the guard's refusal of a kubectl command. The dry run comes first, so that a broken guard breaks nothing.
func (f *fleet) refused(args ...string) (refusal string) {
	f.Helper()
	forReal := slices.Clone(args)
	if args[0] == "delete" {
		forReal = append(forReal, "--wait=false")
	}
	for _, command := range [][]string{append(slices.Clone(args), "--dry-run=server"), forReal} {
		refusal = f.try("", "kubectl", command...).errOut
		require.Contains(f, refusal, registration.HookSuffix+`" denied the request`, "kubectl %v", command)
	}
	return refusal
}

// force deletes on purpose, by the command that the refusal gives.
func (f *fleet) force(args ...string) {
	f.Helper()
	f.paste(f.refused(args...))
	f.kubectl(append(args, "--wait=false")...)
}

// dryRunUnlocked is for what no test can put back, or not without the user's command.
func (f *fleet) dryRunUnlocked(kind, name string) {
	f.Helper()
	f.afterwards(func(f *fleet) { f.kubectl("annotate", kind, name, policy.UnlockAnnotation+"-") })
	f.paste(f.refused("delete", kind, name))
	f.kubectl("delete", kind, name, "--dry-run=server")
}

func accidents(f *fleet) {
	config := fmt.Sprintf("namespaces: {install: [%s], protect: [%[2]s*-prod]}\nprotection: {objects: [{resources: [services], namespaces: [%[2]s*-prod]}]}",
		listedInstall, ownPrefix)
	f.guarded(config)
	f.ensureNamespace(listedInstall)
	m, a := f.first, f.deploy("shop-prod", f.both()...)
	kept, keptOnTheOther := f.record(a, m), f.record(a, f.second)
	var (
		deleteDeploymentsWork = []string{"delete", "work", "--namespace", m.space(), f.workOf(m, a.deployment())}
		deleteNamespacesWork  = []string{"delete", "work", "--namespace", m.space(), f.workOf(m, a.namespace())}
		deleteJoinSecret      = []string{"delete", "secret", "--namespace", m.clusterNamespace, m.name}
	)

	f.step("each is refused", func(f *fleet) {
		for _, name := range []string{f.discoveredInstall(), listedInstall, m.clusterNamespace, m.space(), string(a)} {
			f.refused("delete", "namespace", name)
		}
		f.refused("delete", "crd", workCRD.name)
		f.refused("delete", "apiservice", clusterAPI.name)
		f.refused(deleteJoinSecret...)
		f.refused(deleteDeploymentsWork...)
		f.refused(deleteNamespacesWork...)
		f.refused("delete", "works", "--namespace", m.space(), "--selector", karmada.BindingLabels[0])
		// An edit that arrives shows that Karmada still works, and has had the time to do harm.
		f.rollOut(a, m)
		f.assertKept(m.apiServer, kept)
	})

	f.step("none gets through while the guard is down", func(f *fleet) {
		f.guard.Kill()
		deleteListed := []string{"delete", "service", "web", "--namespace", string(a)}
		deleteBinding := []string{"delete", "resourcebinding", "web-deployment", "--namespace", string(a)}
		for _, args := range [][]string{deleteListed, deleteBinding, deleteDeploymentsWork, deleteNamespacesWork, deleteJoinSecret} {
			assert.Contains(f, f.try("", "kubectl", append(slices.Clone(args), "--dry-run=server")...).errOut, "failed calling webhook", args)
		}
		// This is how the namespace controller deletes them.
		f.kubectl("delete", "--raw", "/api/v1/namespaces/"+string(a)+"/services?dryRun=All")
	})
	f.guardWith(config)

	f.step("unlocked, what Karmada cannot do without", func(f *fleet) {
		f.dryRunUnlocked("namespace", f.discoveredInstall())
		f.dryRunUnlocked("crd", workCRD.name)
	})
	f.step("unlocked, an install namespace", func(f *fleet) {
		f.force("delete", "namespace", listedInstall)
		f.awaitGone(f.karmada, namespace(listedInstall))
	})
	f.step("unlocked, the APIService", func(f *fleet) {
		f.afterwards(func(f *fleet) { f.eventually(func(c *assert.CollectT) { assert.Len(c, f.clusters(c), 2) }) })
		f.backUp(clusterAPI)
		f.force("delete", "apiservice", clusterAPI.name)
		f.awaitGone(f.karmada, clusterAPI)
	})
	f.step("unlocked, a join Secret", func(f *fleet) {
		f.backUp(m.joinSecret())
		f.force(deleteJoinSecret...)
		f.awaitGone(f.karmada, m.joinSecret())
	})
	f.step("unlocked, a cluster namespace", func(f *fleet) {
		// These are put back in the opposite order.
		for _, o := range []object{m.joinSecret(), m.impersonatorSecret(), namespace(m.clusterNamespace)} {
			f.backUp(o)
		}
		f.force("delete", "namespace", m.clusterNamespace)
		f.awaitGone(f.karmada, namespace(m.clusterNamespace))
	})
	f.step("unlocked, a workload's Work", func(f *fleet) {
		// Karmada may have given the member up while its credentials were gone.
		f.join(m)
		f.force(deleteDeploymentsWork...)
		f.eventually(func(c *assert.CollectT) {
			// Karmada may deliver it again, when something makes it look at the binding.
			if found := f.find(c, m.apiServer, a.deployment()); found != nil {
				assert.NotEqual(c, kept[a.deployment()], found.UID)
			}
		})
	})
	f.step("unlocked, a namespace's Work", func(f *fleet) {
		f.force(deleteNamespacesWork...)
		f.awaitGone(m.apiServer, a.namespace())
		f.assertKept(f.second.apiServer, keptOnTheOther)
	})
	f.step("unlocked, a protected namespace", func(f *fleet) {
		f.force("delete", "namespace", string(a))
		f.awaitGone(f.second.apiServer, a.namespace())
	})
	f.step("unlocked, an execution space", func(f *fleet) {
		other := f.deploy("emptied", m)
		f.force("delete", "namespace", m.space())
		f.awaitGone(m.apiServer, other.namespace())
		// Karmada does not fill the member again by itself. The next scenario joins it anew.
		f.unjoin(m)
	})
}

func deletingTheWorkCRD(f *fleet) {
	f.guarded("")
	a := f.deploy("without-works", f.both()...)
	restore := f.backUp(workCRD)
	f.force("delete", "crd", workCRD.name)
	for _, m := range f.both() {
		f.awaitGone(m.apiServer, a.namespace())
	}
	f.awaitGone(f.karmada, workCRD)

	restore(f)
	f.ask("restart-controller-manager")
	for _, m := range f.both() {
		f.uids(m.apiServer, a.all()...)
		f.assertClean(f, m, a.all())
	}
}
