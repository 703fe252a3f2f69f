package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var bindings = register(topic[boundTemplates]{
	order:      180,
	what:       "the bindings",
	applies:    onControlPlane,
	namespaced: true,
	read:       readBindings,
	checks: checks[boundTemplates]{
		{"propagated-namespace", inStatus, namespacesPlacedByPolicy},
		{rules.EvictionPending, inBoth, pendingEvictions},
		{rules.RunsNowhere, inBoth, runsNowhere},
		{rules.NotApplied, inBoth, unappliedCopies},
		{rules.RefusedPlacement, inBoth, keptPlacements},
		{"own-objects", inBoth, propagatedOwnObjects},
		{rules.UnkeptData, inBoth, unkeptData},
		{"kept-data", inBoth, keptData},
		{"missing-policy", inBoth, missingPolicies},
		{"unlocked", inBoth, unlockedBindings},
		{"", inPause, placementsLostInAPause},
	},
})

// boundTemplates is all that is kept of the bindings.
type boundTemplates struct {
	// groups is only for audit. It has the API group of each bound template, by the rest of its key.
	groups map[objectKey]string
	// unplaced have a placement, and no member. unclaimed have members, and no policy.
	unplaced  []unplacedBinding
	unclaimed []string
	// evicted have an eviction with nowhere to go, and unapplied a member that lacks its copy.
	evicted   []writtenBinding
	unapplied []unappliedBinding
	// kept are those whose placement the guard keeps, and own those that deliver one of the guard's objects.
	kept, own []*policy.Object
	unlocks   bindingUnlocks
	// namespaces holds the members on which a policy places each Namespace.
	namespaces map[string][]string
	data       dataBindings
}

// unplacedBinding is small, since every binding of a fleet can be one.
type unplacedBinding struct {
	at, claimedBy  karmada.Reference
	detail, remedy string
	matters        bool
	// since is zero if the workload is known to have been taken off its members.
	since time.Time
}

func readBindings(ctx context.Context, s *Snapshot) (boundTemplates, error) {
	bound := boundTemplates{groups: map[objectKey]string{}, namespaces: map[string][]string{}}
	// The policies are read while the bindings arrive.
	var unlocked map[karmada.Reference]*policy.Object
	var policies sync.WaitGroup
	defer policies.Wait()
	policies.Go(func() { unlocked = unlockedPolicies(ctx, s) })
	add := func(b *binding[karmada.Placement]) { bound.add(s, b) }
	for _, objects := range s.inScope(karmada.Bindings) {
		if err := eachAs(ctx, objects, "", add); err != nil {
			return bound, err
		}
	}
	policies.Wait()
	bound.unlocks.policies = unlocked
	bound.unplaced = slices.DeleteFunc(bound.unplaced, func(b unplacedBinding) bool { return unlocked[b.claimedBy] != nil })
	bound.evicted = slices.DeleteFunc(bound.evicted, func(b writtenBinding) bool { return unlocked[policyOf(b.Object)] != nil })
	// The cache gives them in no order.
	slices.Sort(bound.unclaimed)
	slices.Sort(bound.data.unkept)
	slices.SortFunc(bound.unplaced, func(a, b unplacedBinding) int { return cmp.Or(firstIf(a.matters, b.matters), a.at.Compare(b.at)) })
	slices.SortFunc(bound.kept, byWhatMatters)
	slices.SortFunc(bound.own, byReference)
	return bound, nil
}

// policyOf is zero for a binding that no policy claims.
func policyOf(binding *policy.Object) karmada.Reference {
	if claimedBy := binding.ClaimedBy(); claimedBy != nil {
		return claimedBy.Reference()
	}
	return karmada.Reference{}
}

func byReference(a, b *policy.Object) int { return a.Reference().Compare(b.Reference()) }

func (bound *boundTemplates) add(s *Snapshot, b *binding[karmada.Placement]) {
	o, m, template := objectOf(b), &b.Metadata, b.template()
	if s.command == inAudit {
		bound.groups[template.withoutGroup()] = template.Group
	}
	if o.Terminating || s.IsTerminating(o.Namespace) {
		return
	}
	bound.unlocks.add(o, m.written())
	if rules.MayBeData(template.GroupKind) {
		bound.data.add(o, m.written())
	}
	if rules.IsOwnObject(template.GroupKind, template.Name) && len(o.Binding.DeliveredTo()) > 0 {
		bound.own = append(bound.own, o)
		return
	}
	bound.addUnapplied(s, writtenBinding{o, m.written()})
	// A dependency's binding has no placement, and is empty in the ordinary course of things.
	if o.Binding.Placement == nil {
		return
	}
	if template.Group == "" && template.Kind == "Namespace" {
		bound.namespaces[template.Name] = o.Binding.DeliveredTo()
	}
	if rules.IsPlacementKept(o) && !slices.ContainsFunc(o.Binding.Scheduled(), s.isHeld) {
		bound.kept = append(bound.kept, o)
	}
	described := (&policy.Object{Kind: template.Kind, Namespace: template.Namespace, Name: template.Name}).String()
	switch {
	case len(rules.PendingEvictions(o)) > 0:
		bound.evicted = append(bound.evicted, writtenBinding{o, m.written()})
	case len(o.Binding.Members()) > 0 && m.claim() == "" && m.Labels[karmada.ServiceIDLabel] == "":
		bound.unclaimed = append(bound.unclaimed, described)
	case rules.IsUnplaced(o):
		unplaced := describeUnplaced(o, described)
		// One that is new, or has just been scaled up, is only waiting for the scheduler.
		if b.Status.SchedulingFailure() == "" || b.Status.LastScheduledTime == "" {
			unplaced.since = m.written()
		}
		bound.unplaced = append(bound.unplaced, unplaced)
	}
}

// scoped returns an object of that kind or, if it has no namespace, of Karmada's cluster-scoped twin of the kind.
func scoped(kind string, at karmada.Reference) *policy.Object {
	if at.Namespace == "" {
		kind = "Cluster" + kind
	}
	return &policy.Object{Kind: kind, Namespace: at.Namespace, Name: at.Name}
}

func describeUnplaced(binding *policy.Object, template string) unplacedBinding {
	unplaced := unplacedBinding{at: binding.Reference(), claimedBy: policyOf(binding), matters: matters(binding)}
	reason := "has not handled it"
	if failure := binding.Binding.Status.SchedulingFailure(); failure != "" {
		reason = fmt.Sprintf("says: %.300s", failure)
	}
	unplaced.detail = template + " is placed on no member; Karmada's scheduler " + reason

	ifMeant := "; if it is meant to run nowhere"
	if binding.Binding.Own != nil {
		ifMeant += ", and its kept copies are to be deleted"
	}
	unlock := rules.UnlockCommand(karmada.Bindings.For(binding.Namespace), binding)
	unplaced.remedy = rules.CorrectPlacement(binding) + ifMeant + ", run: " + unlock
	return unplaced
}

func runsNowhere(_ *Snapshot, bound boundTemplates) findings {
	found := make(findings, 0, len(bound.unplaced))
	for _, b := range bound.unplaced {
		f := about(scoped("ResourceBinding", b.at), b.detail, b.remedy)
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

func keptPlacements(s *Snapshot, bound boundTemplates) (found findings) {
	for _, binding := range bound.kept {
		f := about(binding, rules.DescribeKeptPlacement(binding), rules.KeptPlacementRemedy(binding))
		f.Members = binding.Binding.Scheduled()
		if binding.Unlocked() {
			patch := fmt.Sprintf(`{"spec":{"rescheduleTriggeredAt":%q}}`, s.now.UTC().Format(time.RFC3339))
			f.Detail += fmt.Sprintf("; Karmada's scheduler says: %.300s", cmp.Or(binding.Binding.Status.SchedulingFailure(), "nothing"))
			f.Remedy = "it is unlocked, so it is deleted there when the scheduler next finds no member for it; a running guard sees to that, or else run: " +
				patchCommand(karmada.Bindings.For(binding.Namespace), binding.Namespace, []string{binding.Name}, patch)
		}
		found = append(found, f)
	}
	return found
}

func placementsLostInAPause(_ *Snapshot, bound boundTemplates) findings {
	if len(bound.kept) == 0 {
		return nil
	}
	var templates []string
	for _, binding := range bound.kept {
		templates = append(templates, binding.Template().String())
	}
	return problem("Karmada's scheduler takes these off their members when it next looks at them: "+firstOf(templates), "")
}

func propagatedOwnObjects(_ *Snapshot, bound boundTemplates) (found findings) {
	for _, binding := range bound.own {
		resource := karmada.ClusterResourceBindings
		remedy := "to delete the copies, run: " + rules.UnlockCommand(resource, binding) + " && kubectl delete " + kubectlName(resource, binding.Reference())
		found = append(found, aboutOwnObject(binding, binding.Template(), binding.Binding.DeliveredTo(), remedy))
	}
	return found
}

func aboutOwnObject(holder, own *policy.Object, members []string, remedy string) Finding {
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	f := about(holder, fmt.Sprintf("delivers the guard's own %s to %s; %s", own, message.Enumerate(members), rules.OwnObjectsHarm), remedy)
	f.Members = members
	return f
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
