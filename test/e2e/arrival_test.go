//go:build e2e && arrival

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	arrivingDeployments = 200
	arrivalRounds       = 3
)

const arrivingManifests = `
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: "${NAMESPACE}", name: "${NAME}"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: "${NAMESPACE}", name: "${NAME}"}
spec:
  paused: true
  selector: {matchLabels: {app: "${NAME}"}}
  template:
    metadata: {labels: {app: "${NAME}"}}
    spec:
      containers: [{name: db, image: "db:1", resources: {requests: {cpu: 1m}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: "${NAME}"}}]
`

const arrivalPolicy = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: "${NAMESPACE}", name: all}
spec:
  propagateDeps: true
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement: {clusterAffinity: {clusterNames: ["${MEMBER}"]}}
`

// TestArrival is a benchmark: it prints its times, and fails only if something does not arrive.
func TestArrival(t *testing.T) {
	f := start(t)
	f.guarded("")
	seconds := map[bool][]float64{}
	// Each pair changes its order, so that drift falls on both sides.
	for round := range 2 * arrivalRounds {
		isGuarded := (round+1)/2%2 == 1
		if isGuarded {
			f.guardWith("")
		} else {
			f.removeGuard()
		}
		seconds[isGuarded] = append(seconds[isGuarded], f.timeArrival(fmt.Sprint(ownPrefix, "arrival-", round)).Seconds())
	}
	median := func(isGuarded bool) float64 { return slices.Sorted(slices.Values(seconds[isGuarded]))[arrivalRounds/2] }
	t.Logf("no guard: %.1f s; guard: %.1f s; the medians differ by %+.1f%%", seconds[false], seconds[true], 100*(median(true)/median(false)-1))
}

// timeArrival begins with the policy, when the templates are all there.
func (f *fleet) timeArrival(name string) time.Duration {
	f.kubectl("create", "namespace", name)
	f.uids(f.first.apiServer, namespace(name))
	var templates strings.Builder
	for i := range arrivingDeployments {
		templates.WriteString(expand(arrivingManifests, map[string]string{"NAMESPACE": name, "NAME": fmt.Sprint("db-", i)}))
	}
	f.must(templates.String(), "kubectl", "create", "-f", "-")

	began := time.Now()
	f.apply(expand(arrivalPolicy, map[string]string{"NAMESPACE": name, "MEMBER": f.first.name}))
	require.EventuallyWithT(f, func(c *assert.CollectT) {
		for _, kind := range []metav1.TypeMeta{{APIVersion: "v1", Kind: "PersistentVolumeClaimList"}, {APIVersion: "apps/v1", Kind: "DeploymentList"}} {
			list := metav1.PartialObjectMetadataList{TypeMeta: kind}
			require.NoError(c, f.first.List(f.ctx, &list, client.InNamespace(name)))
			require.Len(c, list.Items, arrivingDeployments)
		}
	}, 10*patience, 500*time.Millisecond)
	took := time.Since(began)

	f.kubectl("delete", "namespace", name, "--wait=false")
	require.EventuallyWithT(f, func(c *assert.CollectT) {
		assert.Nil(c, f.find(c, f.karmada, namespace(name)))
		assert.Nil(c, f.find(c, f.first.apiServer, namespace(name)))
	}, 10*patience, time.Second)
	return took
}
