package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var bindings = &source{what: "the bindings", applies: onControlPlane, read: readBindings}

var (
	bindingResources = []cluster.Resource{
		{Group: policy.WorkResource.Group, Version: "v1alpha2", Resource: "resourcebindings"},
		{Group: policy.WorkResource.Group, Version: "v1alpha2", Resource: "clusterresourcebindings"},
	}
	policyResources = []cluster.Resource{
		{Group: "policy.karmada.io", Version: "v1alpha1", Resource: "propagationpolicies"},
		{Group: "policy.karmada.io", Version: "v1alpha1", Resource: "clusterpropagationpolicies"},
	}
)

// boundTemplates is all that is kept of the bindings.
type boundTemplates struct {
	// all is only for audit.
	all map[objectKey]bool
	// unplaced have a placement, and no member. unclaimed have members, and no policy.
	unplaced  []unplacedBinding
	unclaimed []string
	// namespaces holds the members on which a policy places each Namespace.
	namespaces map[string][]string
}

type unplacedBinding struct {
	at, policy        policy.Reference
	template, failure string
	// since is zero if the workload is known to have been taken off its members.
	since time.Time
}

// eachAs reads from the API server's cache, which takes a fraction of the time.
func eachAs[T any](ctx context.Context, objects cluster.Objects, selector string, visit func(*T)) error {
	return objects.FromCache().EachJSON(ctx, selector, func(text []byte) error {
		var object T
		if err := json.Unmarshal(text, &object); err != nil {
			return err
		}
		visit(&object)
		return nil
	})
}

func readBindings(ctx context.Context, s *Snapshot) error {
	s.bound = boundTemplates{all: map[objectKey]bool{}, namespaces: map[string][]string{}}
	// The policies matter only if a binding is unplaced. They are then read while the other bindings still arrive.
	var unlocked map[policy.Reference]bool
	var policies sync.WaitGroup
	readPolicies := sync.OnceFunc(func() {
		policies.Go(func() { unlocked = unlockedPolicies(ctx, s.client) })
	})
	add := func(b *binding) {
		s.addBinding(b)
		if len(s.bound.unplaced) > 0 {
			readPolicies()
		}
	}
	for _, resource := range bindingResources {
		if err := eachAs(ctx, s.client.Objects(resource), "", add); err != nil {
			return err
		}
	}
	policies.Wait()
	s.bound.unplaced = slices.DeleteFunc(s.bound.unplaced, func(b unplacedBinding) bool { return unlocked[b.policy] })
	// The cache gives them in no order.
	slices.Sort(s.bound.unclaimed)
	slices.SortFunc(s.bound.unplaced, func(a, b unplacedBinding) int {
		return cmp.Or(cmp.Compare(a.at.Namespace, b.at.Namespace), cmp.Compare(a.at.Name, b.at.Name))
	})
	return nil
}

func (s *Snapshot) addBinding(b *binding) {
	m, template, members := &b.Metadata, b.template(), b.members()
	if s.command == Audit {
		s.bound.all[template] = true
	}
	// A dependency's binding has no placement, and is empty in the ordinary course of things.
	if b.Spec.Placement == nil || m.DeletionTimestamp != "" || s.IsTerminating(m.Namespace) {
		return
	}
	if template.Group == "" && template.Kind == "Namespace" {
		s.bound.namespaces[template.Name] = members
	}
	described := (&policy.Object{Kind: template.Kind, Namespace: template.Namespace, Name: template.Name}).String()
	switch {
	case len(members) > 0 && m.claim() == "" && m.Labels[serviceID] == "":
		s.bound.unclaimed = append(s.bound.unclaimed, described)
	case len(members) > 0, b.scaledToZero(), b.Spec.Suspension.Scheduling, m.unlocked():
	default:
		unplaced := unplacedBinding{
			at: policy.Reference{Namespace: m.Namespace, Name: m.Name}, policy: b.policy(),
			template: described, failure: b.schedulingFailure(),
		}
		// One that is new, or has just been scaled up, is only waiting for the scheduler.
		if unplaced.failure == "" || b.Status.LastScheduledTime == "" {
			unplaced.since = m.written()
		}
		s.bound.unplaced = append(s.bound.unplaced, unplaced)
	}
}

// unlockedPolicies passes over errors: a binding that is reported for want of this is still one that runs nowhere.
func unlockedPolicies(ctx context.Context, client *cluster.Client) map[policy.Reference]bool {
	unlocked := map[policy.Reference]bool{}
	for _, resource := range policyResources {
		_ = client.Objects(resource).FromCache().MetadataOnly().Each(ctx, "", func(o *policy.Object) {
			if o.Unlocked() {
				unlocked[policy.Reference{Namespace: o.Namespace, Name: o.Name}] = true
			}
		}, nextPage)
	}
	return unlocked
}

// scoped returns an object of that kind or, if it has no namespace, of Karmada's cluster-scoped twin of the kind.
func scoped(kind string, at policy.Reference) *policy.Object {
	if at.Namespace == "" {
		kind = "Cluster" + kind
	}
	return &policy.Object{Kind: kind, Namespace: at.Namespace, Name: at.Name}
}

func runsNowhere(s *Snapshot) findings {
	found := make(findings, 0, len(s.bound.unplaced))
	for _, b := range s.bound.unplaced {
		detail := b.template + " is placed on no member; Karmada's scheduler has not handled it"
		if b.failure != "" {
			detail = fmt.Sprintf("%s is placed on no member; Karmada's scheduler says: %.300s", b.template, b.failure)
		}
		remedy := "give it a propagation policy"
		if b.policy.Name != "" {
			remedy = "correct the placement in " + scoped("PropagationPolicy", b.policy).String() +
				", or the labels and taints of the Clusters"
		}
		remedy += "; if it is meant to run nowhere, annotate the binding or its policy with " + policy.UnlockAnnotation + "=<its own name>"
		f := about(scoped("ResourceBinding", b.at), detail, remedy)
		f.Since = b.since
		found = append(found, f)
	}
	return found
}

func missingPolicies(s *Snapshot) findings {
	if len(s.bound.unclaimed) == 0 {
		return nil
	}
	return notes("missing-policy: no propagation policy claims these any more, so their copies stay but get no edits: " +
		firstOf(s.bound.unclaimed) + "; put the policy back or, to remove the copies, delete the bindings")
}
