package chart

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// node plays the workload controllers, the kubelet and kube-proxy for one namespace.
type node struct {
	host *harness.APIServer

	mu       sync.Mutex
	replicas map[string][]*pod
	oneOffs  map[types.UID]*pod
	// all holds every pod that was started, for its log.
	all        []*pod
	lastOneOff *pod
	lastError  error
	// isSlow keeps the pods of a deleted Deployment running, and cannotPull keeps any new pod from starting.
	isSlow, cannotPull atomic.Bool
}

func runNode(t *testing.T, n *node) {
	n.replicas, n.oneOffs = map[string][]*pod{}, map[types.UID]*pod{}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(ctx, n.reconcile, 200*time.Millisecond) })
	t.Cleanup(func() {
		stop()
		running.Wait()
		for _, p := range n.all {
			p.Kill()
			assert.NotContains(t, p.Output(), "DATA RACE")
			if t.Failed() {
				t.Logf("pod %v:\n%s", p.template.Labels, p.Output())
			}
		}
		if t.Failed() {
			t.Log("the node's last error:", n.lastError)
		}
	})
}

func (n *node) reconcile(ctx context.Context) {
	deployments, err := n.host.AppsV1().Deployments(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return
	}
	jobs, _ := n.host.BatchV1().Jobs(namespace).List(ctx, metav1.ListOptions{})
	pods, _ := n.host.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})

	n.mu.Lock()
	defer n.mu.Unlock()
	for name, replicas := range n.replicas {
		if !slices.ContainsFunc(deployments.Items, func(d appsv1.Deployment) bool { return d.Name == name }) && !n.isSlow.Load() {
			delete(n.replicas, name)
			// The garbage collector takes a moment, in which the guard is still running.
			time.AfterFunc(time.Second, func() {
				for _, p := range replicas {
					p.Signal(syscall.SIGTERM)
				}
			})
		}
	}
	for _, deployment := range deployments.Items {
		n.roll(ctx, &deployment)
	}
	for _, job := range jobs.Items {
		if ended, succeeded := n.runOnce(ctx, job.UID, job.Spec.Template); ended && job.Status.StartTime == nil {
			job.Status = jobStatus(succeeded, n.host.IsOldest())
			_, n.lastError = n.host.BatchV1().Jobs(namespace).UpdateStatus(ctx, &job, metav1.UpdateOptions{})
		}
	}
	for _, p := range pods.Items {
		if ended, succeeded := n.runOnce(ctx, p.UID, corev1.PodTemplateSpec{ObjectMeta: p.ObjectMeta, Spec: p.Spec}); ended && p.Status.Phase == corev1.PodPending {
			p.Status.Phase = map[bool]corev1.PodPhase{true: corev1.PodSucceeded, false: corev1.PodFailed}[succeeded]
			_, n.lastError = n.host.CoreV1().Pods(namespace).UpdateStatus(ctx, &p, metav1.UpdateOptions{})
		}
	}
}

func (n *node) start(ctx context.Context, template corev1.PodTemplateSpec) *pod {
	if n.cannotPull.Load() {
		return nil
	}
	p, err := startPod(ctx, n.host, template)
	if err != nil {
		n.lastError = err
		return nil
	}
	n.all = append(n.all, p)
	return p
}

// roll takes one step of a rolling update with a surge of one and no pod unavailable.
func (n *node) roll(ctx context.Context, deployment *appsv1.Deployment) {
	replicas := slices.DeleteFunc(n.replicas[deployment.Name], func(p *pod) bool { return !p.Running() })
	for _, p := range replicas {
		_ = p.syncVolumes(ctx, n.host)
		probe := p.template.Spec.Containers[0].ReadinessProbe.HTTPGet
		p.ready = harness.Probe(ctx, "http://"+p.addresses[probe.Port.StrVal]+probe.Path) == nil
	}
	wanted := int(*deployment.Spec.Replicas)
	outdated := len(replicas) > 0 && !reflect.DeepEqual(replicas[0].template, deployment.Spec.Template)
	switch {
	case slices.ContainsFunc(replicas, func(p *pod) bool { return !p.ready }):
	case len(replicas) > wanted:
		replicas[0].Signal(syscall.SIGTERM)
		replicas = replicas[1:]
	case len(replicas) < wanted || outdated:
		if p := n.start(ctx, deployment.Spec.Template); p != nil {
			replicas = append(replicas, p)
		}
	}
	n.replicas[deployment.Name] = replicas
}

func (n *node) runOnce(ctx context.Context, uid types.UID, template corev1.PodTemplateSpec) (ended, succeeded bool) {
	if n.oneOffs[uid] == nil {
		n.oneOffs[uid] = n.start(ctx, template)
		n.lastOneOff = n.oneOffs[uid]
	}
	p := n.oneOffs[uid]
	if p == nil || p.Running() {
		return false, false
	}
	return true, p.Wait() == nil
}

func jobStatus(succeeded, oldest bool) batchv1.JobStatus {
	now := metav1.Now()
	conditions := func(kinds ...batchv1.JobConditionType) (all []batchv1.JobCondition) {
		// Kubernetes 1.30 refuses the interim condition, and later releases require it.
		if oldest {
			kinds = kinds[1:]
		}
		for _, kind := range kinds {
			all = append(all, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue})
		}
		return all
	}
	if succeeded {
		return batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: conditions(batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)}
	}
	return batchv1.JobStatus{StartTime: &now, Failed: 1, Conditions: conditions(batchv1.JobFailureTarget, batchv1.JobFailed)}
}

// endpoints resolves a Service's name or address, with a port, to its ready pods.
func (n *node) endpoints(target string) []string {
	// The Cluster API is no pod of this node.
	if strings.HasPrefix(target, "localhost:") {
		return []string{target}
	}
	services, _ := n.host.CoreV1().Services(namespace).List(context.Background(), metav1.ListOptions{})
	var addresses []string
	for _, service := range services.Items {
		for _, port := range service.Spec.Ports {
			host, found := strings.CutSuffix(target, fmt.Sprint(":", port.Port))
			if !found || !slices.Contains([]string{service.Spec.ClusterIP, service.Spec.LoadBalancerIP, service.Name + "." + namespace + ".svc"}, host) {
				continue
			}
			for _, p := range n.readyPods(labels.SelectorFromSet(service.Spec.Selector)) {
				addresses = append(addresses, p.addresses[port.TargetPort.StrVal])
			}
		}
	}
	return addresses
}

func (n *node) readyPods(selector labels.Selector) []*pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	var ready []*pod
	for _, replicas := range n.replicas {
		for _, p := range replicas {
			if p.ready && selector.Matches(labels.Set(p.template.Labels)) {
				ready = append(ready, p)
			}
		}
	}
	return ready
}

func (n *node) anyRunning() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.ContainsFunc(n.all, func(p *pod) bool { return p.Running() })
}
