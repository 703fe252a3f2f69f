package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/internal/repair"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var works = &source{what: "the Works", applies: hasWorks, requiredBy: Audit, stream: streamWorks}

func hasWorks(s *Snapshot) bool { return onControlPlane(s) && !s.NoWorks }

func streamWorks(ctx context.Context, s *Snapshot, v visitor) error {
	if s.command == Status {
		return sampleNamespaceWorks(ctx, s, v)
	}
	return v.each(ctx, s.client.Objects(karmada.Works), karmada.Works.Name, "", func(work *policy.Object) {
		s.noteDeliveries(work)
		if s.ReadsMembers {
			s.noteKinds(work)
		}
		for _, manifest := range work.Delivered() {
			s.lookForPresets(&manifest)
		}
		v.visit(item{Object: work})
	})
}

// sampleNamespaceWorks reads a few members, since Karmada gives every member the same namespaces.
func sampleNamespaceWorks(ctx context.Context, s *Snapshot, v visitor) error {
	// With so many, one member is all that status has the time for.
	const enough = 3000
	count := 0
	for _, space := range s.sampledSpaces() {
		err := s.client.Objects(karmada.Works).In(space.Name).FromCache().Each(ctx, "!"+karmada.BindingLabels[0], func(work *policy.Object) {
			if count++; len(work.DeliveredNamespaces()) > 0 {
				s.noteDeliveries(work)
				v.visit(item{Object: work})
			}
		}, nextPage)
		if err != nil || count > enough {
			return err
		}
	}
	return nil
}

// sampledSpaces begins with the oldest, whose Works are the likeliest to predate the guard.
func (s *Snapshot) sampledSpaces() []*policy.Object {
	spaces := slices.DeleteFunc(slices.Clone(s.Namespaces), func(n *policy.Object) bool {
		return !strings.HasPrefix(n.Name, karmada.ExecutionPrefix) || n.Terminating
	})
	if len(spaces) == 0 {
		return nil
	}
	slices.SortStableFunc(spaces, func(a, b *policy.Object) int { return strings.Compare(a.Created, b.Created) })
	return slices.Compact([]*policy.Object{spaces[0], spaces[len(spaces)/2], spaces[len(spaces)-1]})
}

func (s *Snapshot) skipsPropagation(name string) bool {
	namespace, exists := s.State.Namespaces[name]
	return exists && s.Policy.SkipsPropagation(namespace)
}

func (s *Snapshot) noteDeliveries(work *policy.Object) {
	for _, name := range work.DeliveredNamespaces() {
		if s.skipsPropagation(name) {
			s.reached[name] = append(s.reached[name], work.Member())
		}
	}
}

func propagatedNamespaces(s *Snapshot) (found findings) {
	for _, name := range slices.Sorted(maps.Keys(s.reached)) {
		found = append(found, s.propagated(name, s.reached[name]))
	}
	return found
}

// namespacesPlacedByPolicy finds those that a policy places only on members outside the sample.
func namespacesPlacedByPolicy(s *Snapshot) (found findings) {
	for _, name := range slices.Sorted(maps.Keys(s.bound.namespaces)) {
		if members := s.bound.namespaces[name]; len(members) > 0 && s.skipsPropagation(name) && s.reached[name] == nil {
			found = append(found, s.propagated(name, members))
		}
	}
	return found
}

func (s *Snapshot) propagated(name string, members []string) finding.Finding {
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	detail := "is propagated to " + message.Enumerate(members)
	if s.command == Status && len(members) < len(s.Clusters) {
		detail += ", and perhaps to other members"
	}
	f := about(s.State.Namespaces[name], detail, "never delete its Works by hand; run: karmada-guard detach "+message.ShellWord(name))
	f.Members = members
	return f
}

func (s *Snapshot) credentialsIn(work item) *policy.Object {
	secret, _ := rules.DeliveredCredentials(s.Policy, work.Object, s.State) // A State never fails.
	return secret
}

func deliveredCredentials(s *Snapshot, work item) findings {
	secret := s.credentialsIn(work)
	if secret == nil {
		return nil
	}
	f := about(work.Object, fmt.Sprintf("delivers %s to %s", secret, work.Member()),
		"narrow the propagation policy or set "+rules.SkipFlag(secret.Namespace)+
			"; then unjoin and rejoin the Secret's cluster, which replaces it and removes the copies")
	f.Members = []string{work.Member()}
	return findings{f}
}

func keysInWork(s *Snapshot, work item) findings {
	removals := s.Policy.ExcludedKeys(work.Object)
	// A Work that delivers credentials has to go, so its keys are beside the point.
	if len(removals) == 0 || s.credentialsIn(work) != nil {
		return nil
	}
	f := about(work.Object, describeKeys(work.Object, removals), byFix)
	f.Members = []string{work.Member()}
	if s.Policy.Exclusions.Action == policy.Strip {
		at := work.Reference()
		f.Repair = func(ctx context.Context) error { return repair.Work(ctx, s.client, s.Policy, at) }
	} else {
		f.Remedy = "remove the keys from the template, or set exclusions.action: Strip and run audit --fix"
		f.WhyNoRepair = "the guard removes keys only under exclusions.action: Strip"
	}
	return findings{f}
}

func describeKeys(holder *policy.Object, removals []policy.Edit) string {
	var parts []string
	for len(removals) > 0 {
		first := removals[0]
		var keys []string
		for ; len(removals) > 0 && removals[0].Manifest == first.Manifest; removals = removals[1:] {
			keys = append(keys, removals[0].Key)
		}
		parts = append(parts, fmt.Sprintf("%s has %s", first.Target(holder), message.Enumerate(keys)))
	}
	return strings.Join(parts, "; ")
}
