package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const (
	// A person gives up sooner than this. Argo CD and Karmada do not.
	retriesOfAController = 5
	// These bound the memory, the Event's size, and the rate of its writes.
	maxCountedObjects  = 1000 // for each rule
	maxReportedObjects = 20
	refusalEventPeriod = 5 * time.Second
)

// RepeatedRefusals writes one Event, on every replica, which lists the refused writes that something keeps retrying.
type RepeatedRefusals struct {
	Shared
	LeaseNamespace string

	changed watch.Notifier
	mu      sync.Mutex
	// byRule keeps the scheduler's retries of many bindings from hiding a retried deletion.
	byRule map[policy.Rule]map[refusedObject]registration.Refusal
}

// refusedObject has no UID if it is yet to be created.
type refusedObject struct{ kind, namespace, name, uid string }

// Record counts one refusal, and reports whether it is known to be that object's first. It is on the request's path.
func (c *RepeatedRefusals) Record(request policy.Request, rule policy.Rule) (isFirst bool) {
	subject, now := request.Subject(), c.Client.Now()
	key := refusedObject{subject.Kind, subject.Namespace, subject.Name, cmp.Or(request.Old, &policy.Object{}).UID}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byRule == nil {
		c.byRule = map[policy.Rule]map[refusedObject]registration.Refusal{}
	}
	if c.byRule[rule] == nil {
		c.byRule[rule] = map[refusedObject]registration.Refusal{}
	}
	byObject := c.byRule[rule]
	earlier, known := byObject[key]
	if earlier.Expired(now) {
		earlier.Count = 0
	}
	// To push out one that still counts would keep many objects, retried in turn, from ever adding up.
	if !known && len(byObject) == maxCountedObjects {
		maps.DeleteFunc(byObject, func(_ refusedObject, r registration.Refusal) bool { return r.Expired(now) })
	}
	if !known && len(byObject) == maxCountedObjects {
		return false
	}
	byObject[key] = registration.Refusal{
		Kind: key.kind, Namespace: key.namespace, Name: key.name,
		Operation: string(request.Operation), Rule: string(rule), User: request.User,
		Count: earlier.Count + 1, Last: now,
	}
	if earlier.Count+1 >= retriesOfAController {
		c.changed.Notify()
	}
	return earlier.Count == 0
}

// Repeated returns those that count now: the deletions first, and among each kind the latest.
func (c *RepeatedRefusals) Repeated() (repeated []registration.Refusal) {
	now := c.Client.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	for rule, byObject := range c.byRule {
		// A hold has its own finding and alert, which end with it.
		if !rules.IsHold(rule) {
			repeated = slices.AppendSeq(repeated, maps.Values(byObject))
		}
	}
	repeated = slices.DeleteFunc(repeated, func(r registration.Refusal) bool { return r.Count < retriesOfAController || r.Expired(now) })
	rank := map[string]int{string(policy.Delete): -1}
	slices.SortFunc(repeated, func(a, b registration.Refusal) int {
		return cmp.Or(rank[a.Operation]-rank[b.Operation], b.Last.Compare(a.Last))
	})
	return repeated
}

// Run implements Controller.
func (c *RepeatedRefusals) Run(ctx context.Context) {
	retries := logging.RetryLogger{
		Log: c.Log, Failing: "cannot report repeated refusals to status", Recovered: "reporting repeated refusals again",
	}
	eventName := cluster.Name + "." + string(uuid.NewUUID())
	q := watch.NewQueue[string](refusalEventPeriod, time.Minute)
	c.changed.Subscribe(ctx, func() { q.Add(eventName) })
	q.Run(ctx, func(ctx context.Context, name string) error {
		repeated := c.Repeated()
		if len(repeated) == 0 {
			return nil
		}
		err := c.write(ctx, name, repeated)
		if ctx.Err() == nil {
			retries.Report(err)
		}
		watch.Delay(ctx, refusalEventPeriod)
		return err
	})
}

func (c *RepeatedRefusals) write(ctx context.Context, name string, repeated []registration.Refusal) error {
	reported := repeated[:min(len(repeated), maxReportedObjects)]
	event, _ := json.Marshal(corev1.Event{ // An API type always encodes.
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		ObjectMeta: metav1.ObjectMeta{
			Name: name,
			Annotations: map[string]string{
				registration.RefusalsAnnotation: registration.FormatRefusals(reported),
				registration.UnlistedAnnotation: strconv.Itoa(len(repeated) - len(reported)),
			},
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: c.LeaseNamespace, Name: cluster.Name,
		},
		Type:          corev1.EventTypeWarning,
		Reason:        registration.RefusalsReason,
		Message:       fmt.Sprintf("Something keeps retrying refused writes. karmada-guard status names the objects (%d).", len(repeated)),
		Source:        corev1.EventSource{Component: cluster.Name},
		LastTimestamp: metav1.NewTime(c.Client.Now()),
	})
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	events := c.Client.Dynamic.Resource(karmada.Events.GVR()).Namespace(c.LeaseNamespace)
	_, err := events.Patch(ctx, name, types.ApplyPatchType, event, metav1.PatchOptions{FieldManager: cluster.Name, Force: new(true)})
	return err
}
