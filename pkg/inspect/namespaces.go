package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var _ = register(topic[none]{
	order:      20,
	what:       "the namespaces that only discovery would name",
	requiredBy: inAudit,
	read: func(_ context.Context, s *Snapshot) (none, error) {
		if s.command == inStatus && s.ClustersErr != nil {
			return none{}, nil // The same cause is reported for the members.
		}
		return none{}, s.discoveryErr
	},
	// Only its failure is worth a line.
	checks: checks[none]{{"", inBoth, func(*Snapshot, none) findings { return nil }}},
})

var _ = register(topic[none]{
	order: 30,
	checks: checks[none]{
		{"oversized-condition", inStatus, oversizedConditions},
		{"namespace-labels", inStatus, mislabelledNamespaces},
		{"namespace-labels", inAudit, eachMislabelledNamespace},
		{"uncovered-namespaces", inStatus, uncoveredNamespaces},
		{"uncovered-ancestors", inStatus, uncoveredAncestors},
	},
})

const byFix = "with the guard running, run: karmada-guard audit --fix"

func eachMislabelledNamespace(s *Snapshot, _ none) (found findings) {
	for _, namespace := range s.Namespaces {
		if edits := rules.LabelEdits(s.Policy, namespace); len(edits) > 0 {
			f := about(namespace, describeLabels(edits), byFix)
			f.repair = func(ctx context.Context) error { return s.client.RepairNamespace(ctx, s.Policy, namespace.Name) }
			found = append(found, f)
		}
	}
	return found
}

func describeLabels(edits []policy.Edit) string {
	parts := make([]string, len(edits))
	for i, edit := range edits {
		if parts[i] = fmt.Sprintf("lacks %s=%s", edit.Key, edit.Value); edit.Remove {
			parts[i] = "should not have " + edit.Key
		}
	}
	return strings.Join(parts, ", ")
}

// mislabelledNamespaces makes one finding of them all. It gives the guard the time to follow a join or an unjoin.
func mislabelledNamespaces(s *Snapshot, _ none) findings {
	remembered := cluster.ParseDiscovered(s.guard.Discovered()).Cluster
	var names []string
	for _, f := range eachMislabelledNamespace(s, none{}) {
		// The guard has yet to see that no Cluster refers to this one any more.
		if role, _ := s.Policy.Role(s.State.Namespaces[f.Name]); role != "" || !slices.Contains(remembered, f.Name) {
			names = append(names, f.Name)
		}
	}
	found := ifAny(names, "the guard's labels are wrong on %s", byFix)
	for i := range found {
		found[i].since = s.lastChangeOfRoles()
	}
	return found
}

func (s *Snapshot) lastChangeOfRoles() time.Time {
	last := s.guard.Written()
	for _, member := range s.Clusters {
		if joined := parseTime(member.Created); joined.After(last) {
			last = joined
		}
	}
	return last
}

func oversizedConditions(s *Snapshot, _ none) findings {
	return ifAny(rules.Oversized(s.Policy),
		"the match condition of %s is too long, so the guard is called for every such request, and fails open",
		"in the config, replace many names with one pattern")
}

func uncoveredNamespaces(s *Snapshot, _ none) findings {
	unlabelled, _ := rules.Uncovered(s.Policy, s.Namespaces)
	return ifAny(unlabelled, "the match conditions cannot hold every name, so these are unprotected until they are labelled: %s", byFix)
}

func uncoveredAncestors(s *Snapshot, _ none) findings {
	_, ancestors := rules.Uncovered(s.Policy, s.Namespaces)
	return ifAny(ancestors, "the match conditions cannot hold every name, so these are unprotected while the guard is down: %s",
		"add a pattern for them to namespaces.protect")
}
