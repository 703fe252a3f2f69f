//go:build e2e

package e2e

import "github.com/stretchr/testify/assert"

func ordinaryWork(f *fleet) {
	f.guarded("")
	f.liveThrough("ordinary")
}

func guardKilled(f *fleet) {
	f.guarded("")
	f.guard.Kill()
	result := f.try("", "kubectl", "delete", "namespace", f.first.space(), "--dry-run=server")
	assert.Contains(f, result.errOut, "failed calling webhook", "the webhooks must still be registered")
	f.liveThrough("unguarded")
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
	f.step("deleting a template", func(f *fleet) {
		others := f.uids(f.second.apiServer, a.service(), a.namespace())
		f.kubectl("delete", "deployment", "web", "--namespace", string(a))
		f.awaitGone(f.second.apiServer, a.workload()...)
		f.assertKept(f.second.apiServer, others)
	})
	f.step("deleting the namespace", func(f *fleet) {
		f.kubectl("delete", "namespace", string(a), "--wait=false")
		for _, server := range []*apiServer{f.karmada, f.first.apiServer, f.second.apiServer} {
			f.awaitGone(server, a.namespace())
		}
	})
}

func unjoinAndRejoin(f *fleet) {
	f.guarded("")
	a := f.deploy("rejoined", f.both()...)
	others := f.record(a, f.second)

	f.unjoin(f.first)
	f.awaitGone(f.first.apiServer, a.all()...)
	f.assertKept(f.second.apiServer, others)

	f.join(f.first)
	// Karmada 1.12 has evicted the Deployment, and keeps it off that member until its pods are ready on another.
	returning := []object{a.namespace(), a.service()}
	f.uids(f.first.apiServer, returning...)
	f.assertClean(f, f.first, returning)
	f.assertClean(f, f.first, f.deploy("after-rejoin", f.first).all())
	f.assertKept(f.second.apiServer, others)
	f.refused("delete", "namespace", f.first.space())
}
