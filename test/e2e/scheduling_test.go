//go:build e2e && arrival

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const (
	keptPlacements  = 200
	schedulingTries = 9
	// A frozen guard holds the scheduler's only worker for three seconds with each binding.
	longestScheduling = 15 * time.Minute
)

const timedDeployment = `
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: "${NAMESPACE}", name: "${NAME}"}
spec:
  paused: true
  selector: {matchLabels: {app: "${NAME}"}}
  template:
    metadata: {labels: {app: "${NAME}"}}
    spec: {containers: [{name: web, image: "web:1", resources: {requests: {cpu: 1m}}}]}
`

const timedPolicy = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: "${NAMESPACE}", name: all}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement: {clusterAffinity: ${AFFINITY}}
`

// TestScheduling is a benchmark: it prints how long a new Deployment waits for the scheduler while placements are kept.
func TestScheduling(t *testing.T) {
	const addOns, timed = ownPrefix + "add-ons", ownPrefix + "timed"
	f := start(t)
	f.guarded("")
	label := func(change string) { f.kubectl("label", "cluster", f.first.name, change, "--overwrite") }
	label("e2e-tier=db")
	for name, affinity := range map[string]string{addOns: "{labelSelector: {matchLabels: {e2e-tier: db}}}", timed: "{clusterNames: [" + f.second.name + "]}"} {
		f.kubectl("create", "namespace", name)
		f.afterwards(func(f *fleet) { f.kubectl("delete", "namespace", name) })
		f.apply(expand(timedPolicy, map[string]string{"NAMESPACE": name, "AFFINITY": affinity}))
	}
	var templates strings.Builder
	for i := range keptPlacements {
		templates.WriteString(expand(timedDeployment, map[string]string{"NAMESPACE": addOns, "NAME": fmt.Sprint("add-on-", i)}))
	}
	f.must(templates.String(), "kubectl", "create", "-f", "-")
	f.awaitAllScheduled(addOns, "True")

	count := 0
	report := func(when string, tries int) {
		var seconds []float64
		for range tries {
			count++
			seconds = append(seconds, f.timeScheduling(timed, fmt.Sprint("web-", count)).Seconds())
			time.Sleep(time.Second)
		}
		t.Logf("%s: median %.2f s of %.2f", when, slices.Sorted(slices.Values(seconds))[tries/2], seconds)
	}
	report("no placement is kept", schedulingTries)
	label("e2e-tier-")
	report("during the scheduler's first pass", 1)
	f.awaitAllScheduled(addOns, "False")
	report("all are kept", schedulingTries)
	f.guard.Signal(syscall.SIGSTOP)
	report("the guard is then frozen", schedulingTries)
	f.guard.Kill()
	report("the guard is then killed", schedulingTries)

	for _, outage := range []struct {
		name   string
		signal syscall.Signal
		tries  int
	}{{"dead", syscall.SIGKILL, 3}, {"frozen", syscall.SIGSTOP, 1}} {
		f.guardWith("")
		label("e2e-tier=db")
		f.awaitAllScheduled(addOns, "True")
		f.guard.Signal(outage.signal)
		label("e2e-tier-")
		report("the label is taken off while the guard is "+outage.name, outage.tries)
		f.guard.Kill()
	}
}

// awaitAllScheduled waits until the condition Scheduled has that status on each binding, and Karmada has come to rest.
func (f *fleet) awaitAllScheduled(namespace, status string) {
	require.EventuallyWithT(f, func(c *assert.CollectT) {
		statuses := f.kubectl("get", "resourcebindings", "--namespace", namespace, `--output=jsonpath={.items[*].status.conditions[?(@.type=="Scheduled")].status}`)
		assert.Equal(c, keptPlacements, strings.Count(statuses, status))
	}, longestScheduling, 2*time.Second)
	time.Sleep(20 * time.Second)
}

// timeScheduling is from the Deployment's creation until its binding has a member.
func (f *fleet) timeScheduling(namespace, name string) time.Duration {
	var deployment appsv1.Deployment
	require.NoError(f, yaml.Unmarshal([]byte(expand(timedDeployment, map[string]string{"NAMESPACE": namespace, "NAME": name})), &deployment))
	began := time.Now()
	require.NoError(f, f.karmada.Create(f.ctx, &deployment))
	require.EventuallyWithT(f, func(c *assert.CollectT) {
		binding := &unstructured.Unstructured{}
		binding.SetAPIVersion("work.karmada.io/v1alpha2")
		binding.SetKind("ResourceBinding")
		require.NoError(c, f.karmada.Get(f.ctx, client.ObjectKey{Namespace: namespace, Name: name + "-deployment"}, binding))
		members, _, _ := unstructured.NestedSlice(binding.Object, "spec", "clusters")
		assert.NotEmpty(c, members)
	}, longestScheduling, 5*time.Millisecond)
	return time.Since(began)
}
