//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// strict has every protection on that must leave Karmada's ordinary work alone.
const strict = "protection: {objects: [{resources: [persistentvolumeclaims, secrets], namespaces: [e2e-*]}]}\n"

func ordinaryWork(f *fleet) {
	f.guarded(strict)
	f.liveThrough("ordinary")
}

func guardKilled(f *fleet) {
	f.guarded(strict)
	f.guard.Kill()
	result := f.try("", "kubectl", "delete", "namespace", f.first.space(), "--dry-run=server")
	assert.Contains(f, result.errOut, "failed calling webhook", "the webhooks must still be registered")
	f.liveThrough("unguarded")
}

// twentyMoves uses the default config, and does to Karmada what its upgrade does.
func twentyMoves(f *fleet) {
	f.guarded("")
	a := f.deploy("twenty", f.first)
	on := func(m *member) string { return "{clusterAffinity: {clusterNames: [" + m.name + "]}}" }
	placeAll := func(m *member) (workloads []object) {
		for i := range 19 {
			workloads = append(workloads, f.addPlaced(a, fmt.Sprint("web-", i), on(m)))
		}
		return append(workloads, a.deployment())
	}
	f.uids(f.first.apiServer, placeAll(f.first)...)
	f.guard.Kill()

	f.step("Karmada's own upgrade", func(f *fleet) {
		for _, o := range []object{workCRD, clusterAPI, namespace(f.discoveredInstall())} {
			f.must(f.kubectl("get", o.kind, o.name, "--output=json"), "kubectl", "apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-")
		}
		if f.command != "" {
			f.ask("restart-controller-manager")
		}
		f.rollOut(a, f.first)
	})
	f.place(a, f.second)
	workloads := placeAll(f.second)
	f.uids(f.second.apiServer, workloads...)
	f.assertClean(f, f.second, workloads)
	f.awaitGone(f.first.apiServer, workloads...)
}

func moveWithAPattern(f *fleet) {
	f.guarded(withPattern)
	a := f.deploy("stripped", f.first)
	kept := f.uids(f.first.apiServer, a.contents()...)
	f.guard.Kill()
	f.place(a, f.second)
	f.awaitEvent("stripped-work-deletion", "--field-selector=involvedObject.namespace="+string(a))
	f.throughout(5*time.Second, func() { f.assertKept(f.first.apiServer, kept) })

	f.guardWith(withPattern)
	f.uids(f.second.apiServer, a.contents()...)
	f.assertClean(f, f.second, a.contents(), buildLabel)
	f.awaitGone(f.first.apiServer, a.stateless()...)

	f.step("once Karmada removes the key itself, a move needs no guard", func(f *fleet) {
		f.guardWith("exclusions: {labels: [" + buildLabel + "]}")
		f.eventually(func(c *assert.CollectT) {
			for _, o := range a.stateless() {
				assert.NotContains(c, f.live(c, f.second.apiServer, o).Annotations, policy.StrippedAnnotation, o)
			}
		})
		f.guard.Kill()
		f.move(a, f.second, f.first)
	})
}

// liveThrough takes an app from its creation to its deletion.
func (f *fleet) liveThrough(name string) {
	a := f.deploy(name, f.first)
	f.assertClean(f, f.first, a.all())
	f.step("an edit", func(f *fleet) {
		before := f.uids(f.first.apiServer, a.all()...)
		f.rollOut(a, f.first)
		f.assertKept(f.first.apiServer, before)
		f.assertClean(f, f.first, a.all())
	})
	f.step("a move", func(f *fleet) {
		f.move(a, f.first, f.second)
		f.assertClean(f, f.second, a.all())
	})
	f.step("scaling to zero and back", func(f *fleet) {
		f.scale(a, 0, f.second)
		f.scale(a, 2, f.second)
		f.uids(f.second.apiServer, a.contents()...)
	})
	f.step("deleting a template that has dependencies", func(f *fleet) {
		others := f.uids(f.second.apiServer, a.service(), a.namespace())
		f.kubectl("delete", "deployment", "web", "--namespace", string(a))
		f.awaitGone(f.second.apiServer, a.workload()...)
		f.assertKept(f.second.apiServer, others)
	})
	f.step("deleting the policy", func(f *fleet) {
		copied := f.uids(f.second.apiServer, a.service())
		f.kubectl("delete", "propagationpolicy", "web", "--namespace", string(a))
		f.assertKept(f.second.apiServer, copied)
	})
	f.step("deleting the namespace", func(f *fleet) {
		f.kubectl(a.unlockNamespace()...)
		f.kubectl("delete", "namespace", string(a), "--wait=false")
		for _, server := range []*apiServer{f.karmada, f.first.apiServer, f.second.apiServer} {
			f.awaitGone(server, a.namespace())
		}
	})
}

func unjoinOfTheOnlyMember(f *fleet) {
	f.guarded(strict)
	a := f.deploy("only-member", f.first)
	// Karmada 1.12 evicts the workload itself from a Cluster that is being deleted, and an eviction needs no guard.
	kept := f.recordData(a, f.first)
	f.step("it waits for the guard", func(f *fleet) {
		f.guard.Kill()
		f.kubectl("delete", "cluster", f.first.name, "--wait=false")
		f.awaitEvent("failed calling webhook", "--field-selector=involvedObject.name="+f.first.name)
		f.assertKept(f.first.apiServer, kept)
		assert.NotNil(f, f.clusterOf(f, f.first))
	})
	f.guardWith(strict)
	f.awaitGone(f.first.apiServer, a.stateless()...)
	f.eventually(func(c *assert.CollectT) { assert.Nil(c, f.clusterOf(c, f.first)) })
	f.assertKept(f.first.apiServer, kept)

	f.join(f.first)
	a = f.deploy("only-member-again", f.first)
	kept = f.recordData(a, f.first)
	f.unjoin(f.first)
	f.awaitGone(f.first.apiServer, a.stateless()...)
	f.assertKept(f.first.apiServer, kept)
}

func (f *fleet) awaitEvent(text, selector string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		assert.Contains(c, f.try("", "kubectl", "get", "events", "--all-namespaces", selector).out, text)
	})
}

func failover(f *fleet) {
	const eitherMember = `{"clusterAffinity":null,"clusterAffinities":[` +
		`{"affinityName":"primary","clusterNames":[%q]},{"affinityName":"backup","clusterNames":[%q]}]}`
	f.guarded(strict)
	f.ask("enable-failover")
	f.afterwards(func(f *fleet) { f.ask("disable-failover") })
	evictFrom := func(f *fleet, m *member) {
		f.setTaints(m, `[{"key":"maintenance","effect":"NoExecute"}]`)
		f.afterwards(func(f *fleet) { f.setTaints(m, "null") })
	}
	failOver := func(f *fleet, a app) {
		data := f.recordData(a, f.first)
		f.setPlacement(a, fmt.Sprintf(eitherMember, f.first.name, f.second.name))
		f.eventually(func(c *assert.CollectT) {
			assert.Equal(c, "primary", f.binding(c, a, "web-deployment").Status.AffinityName)
		})
		evictFrom(f, f.first)
		f.uids(f.second.apiServer, append(a.workload(), a.claim())...)
		f.awaitGone(f.first.apiServer, a.workload()...)
		f.assertKept(f.first.apiServer, data)
	}

	f.step("to a healthy member", func(f *fleet) { failOver(f, f.deploy("failover", f.first)) })
	f.step("with nowhere to go, the printed command cancels it", func(f *fleet) {
		a := f.deploy("saved", f.second)
		// Karmada takes the ConfigMap and the Secret away when the eviction begins, and brings them back.
		kept := f.uids(f.second.apiServer, a.deployment(), a.service(), a.claim())
		evictFrom(f, f.second)
		var found []inspect.Finding
		f.eventually(func(c *assert.CollectT) {
			found = slices.DeleteFunc(f.statusFindings(c), func(finding inspect.Finding) bool {
				return finding.Problem != "eviction-pending" || finding.Namespace != string(a)
			})
			require.Len(c, found, 2, "the Deployment and the Service")
		})
		f.setTaints(f.second, "null")
		for _, finding := range found {
			f.paste(finding.Remedy)
		}
		f.throughout(25*time.Second, func() { f.assertKept(f.second.apiServer, kept) })
		f.rollOut(a, f.second)
		f.uids(f.second.apiServer, a.all()...)
		f.awaitStatus()
	})
	f.step("with nowhere to go, status reports it", func(f *fleet) {
		a := f.deploy("evicted", f.second)
		evictFrom(f, f.second)
		f.awaitGone(f.second.apiServer, a.deployment())
		assert.Contains(f, f.awaitStatus("runs-nowhere")[0].Namespace, string(a))
	})
	f.step("with the guard killed", func(f *fleet) {
		a := f.deploy("unguarded-failover", f.first)
		f.guard.Kill()
		failOver(f, a)
	})
}

func unjoinAndRejoin(f *fleet) {
	f.guarded("")
	a := f.deploy("rejoined", f.both()...)
	data, others := f.recordData(a, f.first), f.record(a, f.second)

	f.unjoin(f.first)
	f.awaitGone(f.first.apiServer, a.stateless()...)
	f.assertKept(f.first.apiServer, data)
	f.assertKept(f.second.apiServer, others)

	f.join(f.first)
	// Karmada 1.12 has evicted the Deployment, and keeps it off that member until its pods are ready on another.
	returning := []object{a.namespace(), a.service()}
	f.uids(f.first.apiServer, returning...)
	f.assertClean(f, f.first, returning)
	f.assertKept(f.first.apiServer, data)
	f.assertClean(f, f.first, f.deploy("after-rejoin", f.first).all())
	f.assertKept(f.second.apiServer, others)
	f.refused("delete", "namespace", f.first.space())
}
