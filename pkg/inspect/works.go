package inspect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var works = register(topic[delivered]{
	order:      170,
	what:       "the Works",
	applies:    hasWorks,
	requiredBy: inAudit,
	read:       readWorks,
	itemChecks: workChecks,
	checks:     checks[delivered]{{"propagated-namespace", inBoth, propagatedNamespaces}},
})

var workChecks = checks[*policy.Object]{
	{"unlocked", inAudit, unlockedWork},
	{"join-credentials", inAudit, deliveredCredentials},
	{"own-objects", inAudit, deliveredOwnObject},
	{"excluded-keys", inBoth, keysInWork},
	{"missing-owner", inBoth, ownerlessWork},
}

func hasWorks(s *Snapshot) bool { return onControlPlane(s) && !s.NoWorks }

// delivered is all that is kept of the Works.
type delivered struct {
	// namespaces holds the members to which each managed namespace is delivered.
	namespaces map[string][]string
	// These two are only for audit.
	presets   presetUses
	toMembers memberDeliveries
}

func readWorks(ctx context.Context, s *Snapshot) (delivered, error) {
	all := delivered{namespaces: map[string][]string{}, presets: presetUses{}, toMembers: memberDeliveries{}}
	check := func(work *policy.Object) {
		for _, name := range work.DeliveredNamespaces() {
			if s.skipsPropagation(name) {
				all.namespaces[name] = append(all.namespaces[name], work.Member())
			}
		}
		workChecks.run(s, work)
	}
	if s.command == inStatus {
		return all, sampleNamespaceWorks(ctx, s, check)
	}
	return all, s.stream(ctx, s.client.Objects(karmada.Works), karmada.Works.Name, "", func(work *policy.Object) {
		if s.readsMembers {
			all.toMembers.add(s.Policy, work)
		}
		for _, manifest := range work.Delivered() {
			all.presets.count(s.Policy, &manifest)
		}
		check(work)
	})
}

// sampleNamespaceWorks reads a few members, since Karmada gives every member the same namespaces.
func sampleNamespaceWorks(ctx context.Context, s *Snapshot, visit func(*policy.Object)) error {
	// With so many, one member is all that status has the time for.
	const enough = 3000
	count := 0
	for _, space := range s.sampledSpaces() {
		inSpace := s.client.Objects(karmada.Works).In(space.Name).FromCache()
		err := inSpace.Each(ctx, "!"+karmada.BindingLabels[0], func(work *policy.Object) {
			if count++; len(work.DeliveredNamespaces()) > 0 {
				visit(work)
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

func propagatedNamespaces(s *Snapshot, all delivered) (found findings) {
	for _, name := range slices.Sorted(maps.Keys(all.namespaces)) {
		found = append(found, s.propagated(name, all.namespaces[name]))
	}
	return found
}

func (s *Snapshot) propagated(name string, members []string) Finding {
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	detail := "is propagated to " + message.Enumerate(members)
	if s.command == inStatus && len(members) < len(s.Clusters) {
		detail += ", and perhaps to other members"
	}
	f := about(s.State.Namespaces[name], detail, "never delete its Works by hand; run: karmada-guard detach "+message.ShellWord(name))
	f.Members = members
	return f
}

func (s *Snapshot) credentialsIn(work *policy.Object) *policy.Object {
	secret, _ := rules.DeliveredCredentials(s.Policy, work, s.State) // A State never fails.
	return secret
}

func deliveredCredentials(s *Snapshot, work *policy.Object) findings {
	secret := s.credentialsIn(work)
	if secret == nil {
		return nil
	}
	f := about(work, fmt.Sprintf("delivers %s to %s", secret, work.Member()),
		"narrow the propagation policy or set "+rules.SkipFlag(secret.Namespace)+
			"; then unjoin and rejoin the Secret's cluster, which replaces it and removes the copies")
	f.Members = []string{work.Member()}
	return findings{f}
}

// deliveredOwnObject is for a handwritten Work. Any other is reported by its binding.
func deliveredOwnObject(_ *Snapshot, work *policy.Object) findings {
	own := rules.OwnObjectIn(work)
	if _, isBound := work.BoundBy(); own == nil || isBound {
		return nil
	}
	remedy := "take it out of the Work, and delete it on the member; or to delete all that the Work delivers, run: kubectl delete " +
		kubectlName(karmada.Works, work.Reference())
	return findings{aboutOwnObject(work, own, []string{work.Member()}, remedy)}
}

func keysInWork(s *Snapshot, work *policy.Object) findings {
	removals := s.Policy.ExcludedKeys(work)
	// A Work that delivers credentials has to go, so its keys are beside the point.
	if len(removals) == 0 || s.credentialsIn(work) != nil {
		return nil
	}
	f := about(work, describeKeys(work, removals), byFix)
	f.Members = []string{work.Member()}
	if s.Policy.Exclusions.Action == policy.Strip {
		at := work.Reference()
		f.repair = func(ctx context.Context) error { return s.client.RepairWork(ctx, s.Policy, at) }
	} else {
		f.Remedy = "remove the keys from the template, or set exclusions.action: Strip and run audit --fix"
		f.whyNoRepair = "the guard removes keys only under exclusions.action: Strip"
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

func unlockedWork(s *Snapshot, work *policy.Object) findings {
	return s.unlocked(karmada.Works, work)
}

// ownerlessWork is for the Work that Karmada makes of itself for each namespace, and names after it.
func ownerlessWork(s *Snapshot, work *policy.Object) findings {
	names := work.DeliveredNamespaces()
	if len(names) != 1 || len(work.Manifests) != 1 || work.FromPolicy() || !strings.HasPrefix(work.Name, names[0]+"-") {
		return nil
	}
	namespace := s.State.Namespaces[names[0]]
	if namespace == nil || namespace.Terminating || s.Policy.SkipsPropagation(namespace) || isOwnedBy(work, "Namespace", namespace.Name) {
		return nil
	}
	// These are not protected with an owner either.
	if !rules.Enabled(s.Policy, rules.WorkDeletion) || work.Terminating || work.Preserved {
		return nil
	}
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: types.UID(namespace.UID)}
	f := s.missingOwner(karmada.Works, work, owner)
	f.Members = []string{work.Member()}
	return findings{f}
}
