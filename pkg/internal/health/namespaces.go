package health

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/repair"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const byFix = "with the guard running, run: karmada-guard audit --fix"

func eachMislabelledNamespace(s *Snapshot) (found findings) {
	for _, namespace := range s.Namespaces {
		if edits := rules.LabelEdits(s.Policy, namespace); len(edits) > 0 {
			f := about(namespace, describeLabels(edits), byFix)
			f.Repair = func(ctx context.Context) error { return repair.Namespace(ctx, s.client, s.Policy, namespace.Name) }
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
func mislabelledNamespaces(s *Snapshot) findings {
	remembered := cluster.ParseDiscovered(s.Guard.Validating[cluster.DiscoveredAnnotation]).Cluster
	var names []string
	for _, f := range eachMislabelledNamespace(s) {
		// The guard has yet to see that no Cluster refers to this one any more.
		if role, _ := s.Policy.Role(s.State.Namespaces[f.Name]); role != "" || !slices.Contains(remembered, f.Name) {
			names = append(names, f.Name)
		}
	}
	found := ifAny(names, "the guard's labels are wrong on %s", byFix)
	for i := range found {
		found[i].Since = s.lastChangeOfRoles()
	}
	return found
}

func (s *Snapshot) lastChangeOfRoles() time.Time {
	last := s.Guard.Written
	for _, member := range s.Clusters {
		if joined := parseTime(member.Created); joined.After(last) {
			last = joined
		}
	}
	return last
}

func oversizedConditions(s *Snapshot) findings {
	return ifAny(rules.Oversized(s.Policy),
		"the match condition of %s is too long, so the guard is called for every such request, and fails open",
		"in the config, replace many names with one pattern")
}

func uncoveredNamespaces(s *Snapshot) findings {
	unlabelled, _ := rules.Uncovered(s.Policy, s.Namespaces)
	return ifAny(unlabelled, "the match conditions cannot hold every name, so these are unprotected until they are labelled: %s", byFix)
}

func uncoveredAncestors(s *Snapshot) findings {
	_, ancestors := rules.Uncovered(s.Policy, s.Namespaces)
	return ifAny(ancestors, "the match conditions cannot hold every name, so these are unprotected while the guard is down: %s",
		"add a pattern for them to namespaces.protect")
}

// ifAny makes one finding about all the names, whose list goes into the detail's %s.
func ifAny(names []string, detail, remedy string) findings {
	if len(names) == 0 {
		return nil
	}
	return problem(fmt.Sprintf(detail, message.Enumerate(names)), remedy)
}
