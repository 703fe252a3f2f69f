package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/repair"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var works = &source{what: "the Works", applies: hasWorks, requiredBy: Audit, stream: streamWorks}

func hasWorks(s *Snapshot) bool { return onControlPlane(s) && !s.NoWorks }

func streamWorks(ctx context.Context, s *Snapshot, v visitor) error {
	return v.each(ctx, s.client.Objects(cluster.Works), cluster.Works.Resource, "", func(work *policy.Object) {
		for _, name := range work.DeliveredNamespaces() {
			s.noteDelivery(name, work.Member())
		}
		for _, manifest := range work.Delivered() {
			s.lookForPresets(&manifest)
		}
		v.visit(item{Object: work})
	})
}

func (s *Snapshot) noteDelivery(name, member string) {
	if namespace, exists := s.State.Namespaces[name]; exists && s.Policy.StaysHome(namespace) {
		s.reached[name] = append(s.reached[name], member)
	}
}

func propagatedNamespaces(s *Snapshot) (found findings) {
	for _, name := range slices.Sorted(maps.Keys(s.reached)) {
		members := slices.Compact(slices.Sorted(slices.Values(s.reached[name])))
		f := about(s.State.Namespaces[name], "is propagated to "+policy.Enumerate(members),
			"never delete its Works by hand; run: karmada-guard detach "+policy.ShellWord(name))
		f.Members = members
		found = append(found, f)
	}
	return found
}

func (s *Snapshot) credentialsIn(work item) *policy.Object {
	secret, _ := s.Policy.DeliveredCredentials(work.Object, s.State) // A State never fails.
	return secret
}

func deliveredCredentials(s *Snapshot, work item) findings {
	secret := s.credentialsIn(work)
	if secret == nil {
		return nil
	}
	f := about(work.Object, fmt.Sprintf("delivers %s to %s", secret, work.Member()),
		"narrow the propagation policy or set "+policy.SkipFlag(secret.Namespace)+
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
		at := policy.Reference{Namespace: work.Namespace, Name: work.Name}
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
		parts = append(parts, fmt.Sprintf("%s has %s", first.Target(holder), policy.Enumerate(keys)))
	}
	return strings.Join(parts, "; ")
}
