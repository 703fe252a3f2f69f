//go:build e2e

package e2e

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/kept"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

//go:embed testdata/placed-data.yaml
var placedDataManifests string

const claimBinding = "data-persistentvolumeclaim"

// awaitKept returns once 'kept' lists that copy.
func (f *fleet) awaitKept(m *member, o object) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		result := f.cli("kept", o.name, "--namespace", o.namespace, "--member", m.name, "--output=json")
		var report struct{ Copies []kept.Copy }
		require.NoError(c, json.Unmarshal([]byte(result.out), &report), result.errOut)
		require.Len(c, report.Copies, 1)
		assert.Equal(c, o.kind, report.Copies[0].Kind)
	})
}

// requiring returns the members in the entries of a claim's binding, by the entry's name.
func (f *fleet) requiring(t require.TestingT, a app) map[string][]string {
	entries := map[string][]string{}
	for _, entry := range f.binding(t, a, claimBinding).Spec.RequiredBy {
		for _, target := range entry.Clusters {
			entries[entry.Name] = append(entries[entry.Name], target.Name)
		}
	}
	return entries
}

// settle gives Karmada the time to delete a copy that it no longer wants.
func (f *fleet) settle(check func()) {
	f.Helper()
	f.throughout(3*time.Second, check)
}

func keepingData(f *fleet) {
	f.leaveFirstMember("kept", func() {})
	a := f.deploy("keeping", f.first)
	f.step("a setting that the claim has inherited goes with the workload's", func(f *fleet) {
		for _, resolution := range []string{karmada.Overwrite, "Abort"} {
			f.kubectl("patch", "propagationpolicy", "web", "--namespace", string(a), "--type=merge",
				"--patch", `{"spec":{"conflictResolution":"`+resolution+`"}}`)
			f.eventually(func(c *assert.CollectT) {
				assert.Equal(c, resolution, f.binding(c, a, claimBinding).Spec.ConflictResolution)
			})
		}
	})
	f.step("the copy is reported", func(f *fleet) {
		f.move(a, f.first, f.second)
		f.eventually(func(c *assert.CollectT) {
			assert.Regexp(c, string(a)+`/data +`+f.first.name+` +`+f.second.name+` +20\d\d-`, f.cli("kept").out)
			assert.Contains(c, f.cli("status").errOut, "note: kept-data: ")
			exported, err := f.guard.Metrics(f.ctx)
			require.NoError(c, err)
			assert.Regexp(c, `\nkarmada_guard_kept_copies [1-9]`, exported)
		})
		f.awaitStatus()
	})
	f.step("at rest nothing is written", func(f *fleet) {
		versions := func() string {
			return f.kubectl("get", "resourcebindings,clusterresourcebindings,works", "--all-namespaces",
				"--output=custom-columns=:.metadata.namespace,:.metadata.name,:.metadata.resourceVersion")
		}
		// The scenario's earlier changes have to end first.
		time.Sleep(10 * time.Second)
		before := versions()
		f.throughout(30*time.Second, func() { assert.Equal(f, before, versions()) })
	})
}

func keepingDataUnguarded(f *fleet) { f.leaveFirstMember("kept-unguarded", func() { f.guard.Kill() }) }

// leaveFirstMember does each ordinary thing that would have Karmada delete data there.
func (f *fleet) leaveFirstMember(name string, afterDelivery func()) {
	f.guarded("")
	m, a, placed := f.first, f.deploy(name, f.first), ownPrefix+name+"-placed"
	placeData := func(members ...*member) string {
		return expand(placedDataManifests, map[string]string{"NAME": placed, "CLUSTERS": f.clusterNames(members)})
	}
	crd := object{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "books." + placed + ".example.com"}
	book := object{placed + ".example.com/v1", "Book", "", "local"}
	f.afterwards(func(f *fleet) {
		f.must(placeData(), "kubectl", "delete", "--ignore-not-found", "-f", "-")
		f.awaitGone(m.apiServer, crd, namespace(placed))
	})
	f.apply(placeData(f.both()...))
	data := f.uids(m.apiServer, crd, namespace(placed))
	f.eventually(func(c *assert.CollectT) {
		manifest := fmt.Sprintf("---\n{apiVersion: %s, kind: Book, metadata: {name: local}}", book.apiVersion)
		assert.Zero(c, f.try(manifest, "kubectl", "apply", "--kubeconfig", m.kubeconfig, "-f", "-").code)
	})
	maps.Copy(data, f.uids(m.apiServer, book, f.addLocalObject(m, placed)))
	maps.Copy(data, f.recordData(a, m))
	afterDelivery()

	survives := func(name string, change func(f *fleet)) {
		f.step(name, func(f *fleet) {
			change(f)
			f.settle(func() { f.assertKept(m.apiServer, data) })
		})
	}
	survives("a scale to zero", func(f *fleet) { f.scale(a, 0, m) })
	survives("and back", func(f *fleet) { f.scale(a, 1, m) })
	for _, claimName := range []string{"dtaa", "data"} {
		survives("claimName "+claimName, func(f *fleet) {
			f.setClaimName(a, claimName)
			f.eventually(func(c *assert.CollectT) {
				assert.Equal(c, claimName == "data", slices.Contains(f.requiring(c, a)["web-deployment"], m.name))
			})
		})
	}
	survives("a move", func(f *fleet) { f.move(a, m, f.second) })
	survives("a kept copy gets edits", func(f *fleet) {
		f.kubectl("label", "pvc", "data", "--namespace", string(a), "edited=yes")
		f.eventually(func(c *assert.CollectT) { assert.Contains(c, f.live(c, m.apiServer, a.claim()).Labels, "edited") })
	})
	survives("the Deployment is deleted", func(f *fleet) {
		f.kubectl("delete", "deployment", "web", "--namespace", string(a))
		f.awaitGone(f.second.apiServer, a.workload()...)
	})
	survives("a Namespace and a CRD lose the member", func(f *fleet) {
		f.apply(placeData(f.second))
		f.awaitKept(m, crd)
		f.awaitKept(m, namespace(placed))
	})
}

// deletionThroughARestart leaves a deleted binding with no member, which Karmada skips when it starts.
func deletionThroughARestart(f *fleet) {
	f.guarded("")
	f.ask("enable-failover")
	f.afterwards(func(f *fleet) { f.ask("disable-failover") })
	f.afterwards((*fleet).untaint)
	a := f.deploy("restart", f.first)
	binding := object{"work.karmada.io/v1alpha2", "ResourceBinding", string(a), "web-deployment"}
	f.guard.Kill()
	f.move(a, f.first, f.second)
	data := f.uids(f.second.apiServer, a.claim())
	f.setTaints(f.second, `[{"key":"maintenance","effect":"NoExecute"}]`)
	f.eventually(func(c *assert.CollectT) { assert.Empty(c, f.binding(c, a, binding.name).Spec.Clusters) })
	f.kubectl("delete", "deployment", "web", "--namespace", string(a))
	assertWaits := func(t require.TestingT) {
		found := f.find(t, f.karmada, binding)
		require.NotNil(t, found)
		assert.NotNil(t, found.DeletionTimestamp)
	}
	f.eventually(func(c *assert.CollectT) { assertWaits(c) })
	f.ask("disable-failover")
	f.untaint()
	f.settle(func() { assertWaits(f) })

	f.guardWith("")
	f.awaitGone(f.karmada, binding)
	f.applyApp(a, f.second)
	f.uids(f.second.apiServer, a.deployment())
	f.assertKept(f.second.apiServer, data)
}

func (f *fleet) setClaimName(a app, name string) {
	f.Helper()
	f.kubectl("patch", "deployment", "web", "--namespace", string(a), "--patch",
		`{"spec":{"template":{"spec":{"volumes":[{"name":"data","persistentVolumeClaim":{"claimName":"`+name+`"}}]}}}}`)
}

// deployMoved returns an app whose claim is in use on the second member, and kept on the first.
func (f *fleet) deployMoved(name string) app {
	f.Helper()
	a := f.deploy(name, f.first)
	f.move(a, f.first, f.second)
	f.awaitKept(f.first, a.claim())
	return a
}

func deletingKeptData(f *fleet) {
	f.guarded("")
	everywhere := func(f *fleet, o object) {
		for _, server := range []*apiServer{f.karmada, f.first.apiServer, f.second.apiServer} {
			f.awaitGone(server, o)
		}
	}
	onlyKept := func(f *fleet, a app, deleteIt func()) {
		inUse := f.uids(f.second.apiServer, a.contents()...)
		deleteIt()
		f.awaitGone(f.first.apiServer, a.claim())
		f.settle(func() { f.assertKept(f.second.apiServer, inUse) })
		assert.Nil(f, f.find(f, f.first.apiServer, a.claim()), "the copy has come back")
	}
	f.step("by its template", func(f *fleet) {
		a := f.deployMoved("by-template")
		f.kubectl("delete", "pvc", "data", "--namespace", string(a), "--wait=false")
		everywhere(f, a.claim())
	})
	f.step("by its namespace", func(f *fleet) {
		a := f.deployMoved("by-namespace")
		f.kubectl("delete", "namespace", string(a), "--wait=false")
		everywhere(f, a.namespace())
	})
	f.step("by the binding's unlock", func(f *fleet) {
		a := f.deployMoved("by-unlock")
		onlyKept(f, a, func() {
			f.kubectl("annotate", "resourcebinding", claimBinding, "--namespace", string(a), policy.UnlockAnnotation+"="+claimBinding)
		})
	})
	deleteKept := func(f *fleet, a app) {
		onlyKept(f, a, func() { f.must("y\n", f.guard.Binary, "kept", "--delete", "--namespace", string(a)) })
	}
	f.step("by kept --delete", func(f *fleet) { deleteKept(f, f.deployMoved("by-command")) })
	f.step("by kept --delete, with the guard killed", func(f *fleet) {
		a := f.deployMoved("by-command-alone")
		f.guard.Kill()
		deleteKept(f, a)
	})
}

func keepingDataThroughAnUnjoin(f *fleet) {
	f.guarded("")
	m, inUse, moved := f.first, f.deploy("unjoined", f.first), f.deployMoved("unjoined-moved")
	data := f.recordData(inUse, m)
	maps.Copy(data, f.recordData(moved, m))

	f.step("the Cluster is deleted", func(f *fleet) {
		f.kubectl("delete", "cluster", m.name, "--timeout", patience.String())
		f.awaitGone(f.karmada, namespace(m.space()))
		f.awaitGone(m.apiServer, inUse.stateless()...)
		f.settle(func() { f.assertKept(m.apiServer, data) })
		f.eventually(func(c *assert.CollectT) {
			assert.Equal(c, []string{f.second.name}, f.requiring(c, moved)[claimBinding], "a member that has left is still listed")
		})
	})
	f.step("a join adopts the copies", func(f *fleet) {
		f.join(m)
		f.place(moved, m)
		f.uids(m.apiServer, moved.contents()...)
		f.kubectl("label", "pvc", "data", "--namespace", string(moved), "edited=yes")
		f.eventually(func(c *assert.CollectT) { assert.Contains(c, f.live(c, m.apiServer, moved.claim()).Labels, "edited") })
		f.assertKept(m.apiServer, data)
	})
	f.step("deleting the namespace still deletes it there", func(f *fleet) {
		f.kubectl("delete", "namespace", string(moved), "--wait=false")
		f.awaitGone(m.apiServer, moved.namespace())
	})
	f.step("with its execution space unlocked, an unjoin deletes everything", func(f *fleet) {
		a := f.deployMoved("unjoined-unlocked")
		f.kubectl("annotate", "namespace", m.space(), policy.UnlockAnnotation+"="+m.space())
		f.unjoin(m)
		f.awaitGone(m.apiServer, a.all()...)
	})
}

func ceasingToKeepData(f *fleet) {
	f.guarded("")
	a := f.deployMoved("ceasing")
	onFirst, onSecond := f.recordData(a, f.first), f.record(a, f.second)
	awaitListed := func(f *fleet, members ...string) {
		f.Helper()
		f.eventually(func(c *assert.CollectT) { assert.Equal(c, members, f.requiring(c, a)[claimBinding]) })
		f.settle(func() {
			f.assertKept(f.first.apiServer, onFirst)
			f.assertKept(f.second.apiServer, onSecond)
		})
	}
	f.step("the setting is turned off", func(f *fleet) {
		f.guardWith("protection: {keepData: false}")
		awaitListed(f, f.first.name)
	})
	f.step("and on again", func(f *fleet) {
		f.guardWith("")
		awaitListed(f, f.first.name, f.second.name)
	})
	f.step("unregister --purge", func(f *fleet) {
		require.NoError(f, f.guard.Stop())
		result := f.cli("unregister", "--purge", "--wait=1m")
		require.Zero(f, result.code, result.errOut)
		assert.Contains(f, result.errOut, "kept copies that stay on their members: ")
		awaitListed(f, f.first.name)
	})
}
