package inspect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var bindings = register(topic[boundTemplates]{
	order:   180,
	what:    "the bindings",
	applies: onControlPlane,
	read:    readBindings,
	checks: checks[boundTemplates]{
		{"propagated-namespace", inStatus, namespacesPlacedByPolicy},
		{"repeated-refusals", inStatus, repeatedlyRefusedPlacements},
		{"runs-nowhere", inBoth, runsNowhere},
		{"unkept-data", inBoth, unkeptData},
		{"kept-data", inBoth, keptData},
		{"missing-policy", inBoth, missingPolicies},
		{"", inBoth, unlockedBindings},
		{"", inPause, refusedPlacements},
	},
})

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
	data       dataBindings
}

type unplacedBinding struct {
	at                karmada.Reference
	claimedBy         *policy.Object
	template, failure string
	// isKept is true if the guard keeps copies of it, which an unlock of the binding would delete.
	isKept bool
	// since is zero if the workload is known to have been taken off its members.
	since time.Time
}

func readBindings(ctx context.Context, s *Snapshot) (boundTemplates, error) {
	bound := boundTemplates{all: map[objectKey]bool{}, refused: map[karmada.Reference]string{}, namespaces: map[string][]string{}}
	// The policies are read while the bindings arrive.
	var unlocked map[karmada.Reference]bool
	var policies sync.WaitGroup
	defer policies.Wait()
	policies.Go(func() { unlocked = unlockedPolicies(ctx, s.client) })
	add := func(b *binding[replicaPlacement]) { bound.add(s, b) }
	for _, resource := range karmada.Bindings {
		if err := eachAs(ctx, s.client.Objects(resource), "", add); err != nil {
			return bound, err
		}
	}
	policies.Wait()
	for at := range unlocked {
		bound.unlocked = append(bound.unlocked, scoped("PropagationPolicy", at).String())
	}
	bound.unplaced = slices.DeleteFunc(bound.unplaced, func(b unplacedBinding) bool {
		return b.claimedBy != nil && unlocked[b.claimedBy.Reference()]
	})
	// The cache gives them in no order.
	slices.Sort(bound.unclaimed)
	slices.Sort(bound.unlocked)
	slices.Sort(bound.data.unkept)
	slices.SortFunc(bound.unplaced, func(a, b unplacedBinding) int { return a.at.Compare(b.at) })
	return bound, nil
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

func (bound *boundTemplates) add(s *Snapshot, b *binding[replicaPlacement]) {
	b.Spec.SetOwnEntryApart(b.Metadata.Name)
	m, template, members := &b.Metadata, b.template(), b.Spec.Members()
	if m.unlocked() && m.DeletionTimestamp == "" {
		bound.unlocked = append(bound.unlocked, scoped("ResourceBinding", b.reference()).String())
	}
	if s.command == inAudit {
		bound.all[template] = true
	}
	if rules.MayBeData(template.GroupKind) && !s.IsTerminating(m.Namespace) {
		bound.data.add(b.object(), m.written())
	}
	// A dependency's binding has no placement, and is empty in the ordinary course of things.
	if b.Spec.Placement == nil || m.DeletionTimestamp != "" || s.IsTerminating(m.Namespace) {
		return
	}
	if template.Group == "" && template.Kind == "Namespace" {
		bound.namespaces[template.Name] = b.Spec.DeliveredTo()
	}
	described := (&policy.Object{Kind: template.Kind, Namespace: template.Namespace, Name: template.Name}).String()
	if len(members) > 0 && isRefused(b) {
		bound.refused[b.reference()] = described
	}
	switch {
	case len(members) > 0 && m.claim() == "" && m.Labels[karmada.ServiceIDLabel] == "":
		bound.unclaimed = append(bound.unclaimed, described)
	case len(members) > 0, b.Spec.ScaledToZero(), b.Spec.Suspension.Scheduling, m.unlocked():
	default:
		unplaced := unplacedBinding{at: b.reference(), claimedBy: b.claimedBy(), template: described, failure: b.schedulingFailure()}
		unplaced.isKept = b.Spec.Own != nil
		// One that is new, or has just been scaled up, is only waiting for the scheduler.
		if unplaced.failure == "" || b.Status.LastScheduledTime == "" {
			unplaced.since = m.written()
		}
		bound.unplaced = append(bound.unplaced, unplaced)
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

func runsNowhere(_ *Snapshot, bound boundTemplates) findings {
	found := make(findings, 0, len(bound.unplaced))
	for _, b := range bound.unplaced {
		detail := b.template + " is placed on no member; Karmada's scheduler has not handled it"
		if b.failure != "" {
			detail = fmt.Sprintf("%s is placed on no member; Karmada's scheduler says: %.300s", b.template, b.failure)
		}
		unlockable := "the binding or its policy"
		if b.isKept {
			unlockable = "its policy"
		}
		remedy := rules.CorrectPlacement(b.claimedBy) +
			"; if it is meant to run nowhere, annotate " + unlockable + " with " + policy.UnlockAnnotation + "=<its own name>"
		f := about(scoped("ResourceBinding", b.at), detail, remedy)
		f.since = b.since
		found = append(found, f)
	}
	return found
}

func missingPolicies(_ *Snapshot, bound boundTemplates) findings {
	if len(bound.unclaimed) == 0 {
		return nil
	}
	return notes("missing-policy: no propagation policy claims these any more, so their copies stay but get no edits: " +
		firstOf(bound.unclaimed) + "; put the policy back or, to remove the copies, delete the bindings")
}

// unlockedBindings is only a note, since such an unlock may be meant to stay.
func unlockedBindings(s *Snapshot, bound boundTemplates) findings {
	liftedByUnlock := []policy.Rule{rules.BindingDeletion, rules.BindingPlacement, rules.KeepData}
	isEnabled := func(rule policy.Rule) bool { return rules.Enabled(s.Policy, rule) }
	if len(bound.unlocked) == 0 || !slices.ContainsFunc(liftedByUnlock, isEnabled) {
		return nil
	}
	return notes("these are unlocked, so the guard lets their objects leave the members: " + firstOf(bound.unlocked))
}

func refusedPlacements(_ *Snapshot, bound boundTemplates) findings {
	if len(bound.refused) == 0 {
		return nil
	}
	return problem("Karmada's scheduler is waiting to take these off their members: "+firstOf(slices.Sorted(maps.Values(bound.refused))), "")
}

// repeatedlyRefusedPlacements asks the binding too, so that the finding ends as soon as the mistake is corrected.
func repeatedlyRefusedPlacements(s *Snapshot, bound boundTemplates) (found findings) {
	for _, r := range sorted(refusals.data(s).byObject) {
		_, lasts := bound.refused[karmada.Reference{Namespace: r.Namespace, Name: r.Name}]
		if lasts && r.Rule == string(rules.BindingPlacement) {
			found = append(found, s.aboutRefusal(r,
				"Karmada's scheduler finds no member for it; correct its propagation policy, or the labels and taints of the Clusters"))
		}
	}
	return found
}

// namespacesPlacedByPolicy finds those that a policy places only on members outside the sample.
func namespacesPlacedByPolicy(s *Snapshot, bound boundTemplates) (found findings) {
	for _, name := range slices.Sorted(maps.Keys(bound.namespaces)) {
		if members := bound.namespaces[name]; len(members) > 0 && s.skipsPropagation(name) && works.data(s).namespaces[name] == nil {
			found = append(found, s.propagated(name, members))
		}
	}
	return found
}
