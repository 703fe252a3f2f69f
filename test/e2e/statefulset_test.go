//go:build e2e

package e2e

import (
	_ "embed"
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

//go:embed testdata/statefulset.yaml
var statefulSetManifests string

// runningOn names the members on which the app's StatefulSet has replicas.
func (f *fleet) runningOn(t require.TestingT, a app) (names []string) {
	for _, m := range f.both() {
		copied := appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: new(int32(0))}}
		require.NoError(t, client.IgnoreNotFound(m.Get(f.ctx, client.ObjectKey{Namespace: string(a), Name: "db"}, &copied)))
		if *copied.Spec.Replicas > 0 {
			names = append(names, m.name)
		}
	}
	return names
}

func keptStatefulSet(f *fleet) {
	f.guarded("")
	a := f.deploy("stateful", f.first)
	set, claim := object{"apps/v1", "StatefulSet", string(a), "db"}, object{"v1", "PersistentVolumeClaim", string(a), "data-db-0"}
	scale := func(f *fleet, replicas int) {
		f.kubectl("scale", "statefulset/db", "--namespace", string(a), "--replicas", fmt.Sprint(replicas))
	}
	place := func(f *fleet, m *member) {
		f.kubectl("patch", "propagationpolicy", "db", "--namespace", string(a), "--type=merge",
			"--patch", `{"spec":{"placement":{"clusterAffinity":{"clusterNames":["`+m.name+`"]}}}}`)
	}
	awaitRunningOn := func(f *fleet, names ...string) {
		f.Helper()
		f.eventually(func(c *assert.CollectT) { assert.Equal(c, names, f.runningOn(c, a)) })
	}
	f.apply(expand(statefulSetManifests, map[string]string{"NAMESPACE": string(a), "CLUSTERS": f.clusterNames([]*member{f.first})}))
	data := f.uids(f.first.apiServer, set, claim)

	f.step("at zero it stays, with its claim", func(f *fleet) {
		scale(f, 0)
		awaitRunningOn(f)
		f.awaitGone(f.first.apiServer, object{"v1", "Pod", string(a), "db-0"})
		f.settle(func() { f.assertKept(f.first.apiServer, data) })
	})
	f.step("scaled up, it finds its claim", func(f *fleet) {
		scale(f, 1)
		awaitRunningOn(f, f.first.name)
		f.settle(func() { f.assertKept(f.first.apiServer, data) })
	})
	f.step("moved while it runs, it leaves", func(f *fleet) {
		place(f, f.second)
		awaitRunningOn(f, f.second.name)
		f.awaitGone(f.first.apiServer, set)
	})
	f.step("moved at zero, and scaled up with the guard killed", func(f *fleet) {
		scale(f, 0)
		awaitRunningOn(f)
		place(f, f.first)
		f.awaitKept(f.second, set)
		f.guard.Kill()
		scale(f, 1)
		f.throughout(10*time.Second, func() { assert.NotContains(f, f.runningOn(f, a), f.second.name) })
	})
	f.guardWith("")
	awaitRunningOn(f, f.first.name)
}
