// Package health finds what is wrong with a guard and its fleet. The cluster is read once into
// a Snapshot, each check is a function over it, and status and audit differ in which checks they run.
package health

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Command selects the checks.
type Command int

// The commands.
const (
	Status Command = 1 << iota
	Audit
	// Pause lists what would go through without the webhooks.
	Pause

	both = Status | Audit
)

type findings = []finding.Finding

// check runs only if its source has been read. Otherwise it is unknown.
type check struct {
	problem string
	in      Command
	needs   *source
	// A check has one or both of these. each is for the objects of a source that is too large to keep.
	find func(*Snapshot) findings
	each func(*Snapshot, item) findings
}

// item is one object of a source that is not kept.
type item struct {
	*policy.Object
	// copier is set for a copy.
	copier *policy.Copier
	// template is set in place of Object.
	template *template
}

// checks is in the order of the report.
var checks = []check{
	{problem: "paused", in: Status, needs: guard, find: paused},
	{in: Pause, needs: guard, find: uncountedRetries},
	{problem: "not-registered", in: Status, needs: guard, find: notRegistered},
	{problem: "no-config", in: Status, needs: guard, find: noConfig},
	{problem: "other-config", in: Status, needs: guard, find: otherConfig},
	{problem: "certificate", in: Status, needs: guard, find: overdueCertificate},
	{problem: "not-alive", in: Status, needs: guard, find: notAlive},
	{in: Status, needs: guard, find: guardsOwnReport},

	// This row finds nothing. It makes a failed discovery show as unknown.
	{in: both, needs: discovery},
	{problem: "oversized-condition", in: Status, needs: namespaces, find: oversizedConditions},
	{problem: "namespace-labels", in: Status, needs: namespaces, find: mislabelledNamespaces},
	{problem: "namespace-labels", in: Audit, needs: namespaces, find: eachMislabelledNamespace},
	{problem: "uncovered-namespaces", in: Status, needs: namespaces, find: uncoveredNamespaces},
	{problem: "uncovered-ancestors", in: Status, needs: namespaces, find: uncoveredAncestors},
	{problem: "override-policy", in: Status, needs: overridePolicies, find: wrongOverridePolicy},
	{problem: "contested-key", in: Status, needs: overridePolicies, find: contestedKeys},
	{problem: "repeated-refusals", in: Status | Pause, needs: refusals, find: repeatedRefusals},

	{problem: "inherited-keys", in: Audit, needs: declarations, find: inheritedKeys},
	{problem: "idle-opt-out", in: Audit, needs: hierarchies, find: idleOptOuts},
	{problem: "excluded-keys", in: Audit, needs: copies, each: keysOnCopy},
	{problem: "copier-setup", in: Audit, needs: copies, find: wrongCopiers},

	{problem: "missing-work-crd", in: both, needs: controlPlane, find: missingWorkCRD},
	{problem: "missing-cluster-api", in: both, needs: controlPlane, find: missingClusterAPI},
	{problem: "cluster-api-unavailable", in: Status, needs: controlPlane, find: unavailableClusterAPI},
	{problem: "held-member", in: both | Pause, needs: holds, find: heldMembers},
	{problem: "missing-execution-space", in: both, needs: clusters, find: missingExecutionSpaces},
	{problem: "missing-join-secret", in: both, needs: joinSecrets, find: missingJoinSecrets},
	{problem: "missing-owner", in: both, needs: joinSecrets, find: ownerlessJoinSecrets},
	{problem: "unlocked", in: both, needs: joinSecrets, find: unlockedJoinSecrets},
	{problem: "unlocked", in: both, needs: apis, find: unlockedAPIs},
	{problem: "unlocked", in: both, needs: namespaces, find: unlockedNamespaces},
	{problem: "objects-setup", in: both, needs: listedResources, find: unmatchableResources},
	{problem: "unlocked", in: both, needs: listedObjects, find: unlockedListedObjects},

	{problem: "unlocked", in: Audit, needs: works, each: unlockedWork},
	{problem: "join-credentials", in: Audit, needs: works, each: deliveredCredentials},
	{problem: "excluded-keys", in: both, needs: works, each: keysInWork},
	{problem: "missing-owner", in: both, needs: works, each: ownerlessWork},
	{problem: "propagated-namespace", in: both, needs: works, find: propagatedNamespaces},

	{problem: "propagated-namespace", in: Status, needs: bindings, find: namespacesPlacedByPolicy},
	// The refusals have been read by now, for their own row.
	{problem: "repeated-refusals", in: Status, needs: bindings, find: repeatedlyRefusedPlacements},
	{problem: "runs-nowhere", in: both, needs: bindings, find: runsNowhere},
	{problem: "missing-policy", in: both, needs: bindings, find: missingPolicies},
	{in: both, needs: bindings, find: unlockedBindings},
	{in: Pause, needs: bindings, find: refusedPlacements},
	{problem: "missing-binding", in: Audit, needs: templates, each: missingBinding},
	{problem: "tracking-label", in: Audit, needs: templates, each: lookForTrackingLabel, find: trackingLabel},
	{problem: "member-keys", in: Audit, needs: memberCopies, find: keysOnMembers},

	{in: Audit, needs: controlPlane, find: notesOnExclusions},
	{in: Audit, needs: overridePolicies, find: notesOnOverridePolicies},
	{in: Audit, needs: namespaces, find: notesOnPresets},
}

func problem(detail, remedy string) findings { return findings{{Detail: detail, Remedy: remedy}} }

func about(o *policy.Object, detail, remedy string) finding.Finding {
	return finding.Finding{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Detail: detail, Remedy: remedy}
}

func notes(texts ...string) (all findings) {
	for _, text := range texts {
		all = append(all, finding.Finding{Note: true, Detail: text})
	}
	return all
}

// firstOf is policy.Enumerate for texts that are escaped already.
func firstOf(texts []string) string {
	const shown = 5
	if len(texts) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(texts[:shown], ", "), len(texts)-shown)
	}
	return strings.Join(texts, ", ")
}
