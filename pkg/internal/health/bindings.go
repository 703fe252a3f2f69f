package health

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var bindings = &source{what: "the bindings", applies: onControlPlane, read: readBindings}

// boundTemplates is all that is kept of the bindings.
type boundTemplates struct {
	// all is only for audit.
	all map[objectKey]bool
	// unplaced have a placement, and no member. unclaimed have members, and no policy.
	unplaced  []unplacedBinding
	unclaimed []string
	// refused names, by binding, the templates that the scheduler has last tried in vain to take off a member.
	refused map[karmada.Reference]string
	// unlocked names the bindings and policies that are.
	unlocked []string
	// namespaces holds the members on which a policy places each Namespace.
	namespaces map[string][]string
}

type unplacedBinding struct {
	at                karmada.Reference
	claimedBy         *policy.Object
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
	s.bound = boundTemplates{all: map[objectKey]bool{}, refused: map[karmada.Reference]string{}, namespaces: map[string][]string{}}
	// The policies are read while the bindings arrive.
	var unlocked map[karmada.Reference]bool
	var policies sync.WaitGroup
	defer policies.Wait()
	policies.Go(func() { unlocked = unlockedPolicies(ctx, s.client) })
	for _, resource := range karmada.Bindings {
		if err := eachAs(ctx, s.client.Objects(resource), "", s.addBinding); err != nil {
			return err
		}
	}
	policies.Wait()
	for at := range unlocked {
		s.bound.unlocked = append(s.bound.unlocked, scoped("PropagationPolicy", at).String())
	}
	s.bound.unplaced = slices.DeleteFunc(s.bound.unplaced, func(b unplacedBinding) bool {
		return b.claimedBy != nil && unlocked[b.claimedBy.Reference()]
	})
	// The cache gives them in no order.
	slices.Sort(s.bound.unclaimed)
	slices.Sort(s.bound.unlocked)
	slices.SortFunc(s.bound.unplaced, func(a, b unplacedBinding) int { return compareReferences(a.at, b.at) })
	return nil
}

func compareReferences(a, b karmada.Reference) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

type replicaPlacement struct {
	ReplicaScheduling struct {
		Type string `json:"replicaSchedulingType"`
	} `json:"replicaScheduling"`
}

// isRefused is true while the guard keeps the scheduler from updating a binding.
func isRefused(b *binding[replicaPlacement]) bool {
	// Once divided replicas need no scheduling, the scheduler notes the generation, but leaves its last failure in the status.
	isDivided := b.Spec.Replicas > 0 && b.Spec.Placement.ReplicaScheduling.Type == "Divided"
	isSettled := isDivided && b.Status.ObservedGeneration == b.Metadata.Generation
	return !isSettled && strings.Contains(b.schedulingFailure(), registration.HookSuffix)
}

func (s *Snapshot) addBinding(b *binding[replicaPlacement]) {
	m, template, members := &b.Metadata, b.template(), b.Spec.Members()
	if m.unlocked() && m.DeletionTimestamp == "" {
		s.bound.unlocked = append(s.bound.unlocked, scoped("ResourceBinding", b.reference()).String())
	}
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
	if len(members) > 0 && isRefused(b) {
		s.bound.refused[b.reference()] = described
	}
	switch {
	case len(members) > 0 && m.claim() == "" && m.Labels[serviceID] == "":
		s.bound.unclaimed = append(s.bound.unclaimed, described)
	case len(members) > 0, b.Spec.ScaledToZero(), b.Spec.Suspension.Scheduling, m.unlocked():
	default:
		unplaced := unplacedBinding{at: b.reference(), claimedBy: b.claimedBy(), template: described, failure: b.schedulingFailure()}
		// One that is new, or has just been scaled up, is only waiting for the scheduler.
		if unplaced.failure == "" || b.Status.LastScheduledTime == "" {
			unplaced.since = m.written()
		}
		s.bound.unplaced = append(s.bound.unplaced, unplaced)
	}
}

// unlockedPolicies passes over errors: a binding that is reported for want of this is still one that runs nowhere.
func unlockedPolicies(ctx context.Context, client *cluster.Client) map[karmada.Reference]bool {
	unlocked := map[karmada.Reference]bool{}
	for _, resource := range karmada.Policies {
		_ = client.Objects(resource).FromCache().MetadataOnly().Each(ctx, "", func(o *policy.Object) {
			if o.Unlocked() {
				unlocked[o.Reference()] = true
			}
		}, nextPage)
	}
	return unlocked
}

// scoped returns an object of that kind or, if it has no namespace, of Karmada's cluster-scoped twin of the kind.
func scoped(kind string, at karmada.Reference) *policy.Object {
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
		remedy := rules.CorrectPlacement(b.claimedBy) +
			"; if it is meant to run nowhere, annotate the binding or its policy with " + policy.UnlockAnnotation + "=<its own name>"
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

// unlockedBindings is only a note, since such an unlock may be meant to stay.
func unlockedBindings(s *Snapshot) findings {
	if len(s.bound.unlocked) == 0 || !rules.Enabled(s.Policy, rules.BindingDeletion) && !rules.Enabled(s.Policy, rules.BindingPlacement) {
		return nil
	}
	return notes("these are unlocked, so the guard lets their objects leave the members: " + firstOf(s.bound.unlocked))
}

func refusedPlacements(s *Snapshot) findings {
	if len(s.bound.refused) == 0 {
		return nil
	}
	return problem("Karmada's scheduler is waiting to take these off their members: "+firstOf(slices.Sorted(maps.Values(s.bound.refused))), "")
}
