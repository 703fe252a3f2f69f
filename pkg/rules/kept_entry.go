package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// KeptSinceAnnotation is on a binding. It says, by member and in RFC 3339, when the leader first saw each kept copy.
const KeptSinceAnnotation = "karmada-guard.io/kept-since"

var (
	// dataKinds hold data, or take it with them when they are deleted. None of them runs.
	dataKinds = []schema.GroupKind{
		{Kind: "PersistentVolumeClaim"},
		{Kind: "Namespace"},
		{Group: karmada.CRDs.Group, Kind: "CustomResourceDefinition"},
	}
	// A StatefulSet can own its claims. It is data only at zero replicas, since a kept one would otherwise go on running.
	statefulSet = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
)

// MayBeData is true for each kind whose binding can have the guard's entry.
func MayBeData(kind schema.GroupKind) bool {
	return kind == statefulSet || slices.Contains(dataKinds, kind)
}

// HoldsData is true for a binding that should have the guard's entry.
func HoldsData(b *karmada.Binding) bool {
	isIdle := b.Placement != nil && !b.HasReplicas()
	return slices.Contains(dataKinds, b.TemplateKind()) || b.TemplateKind() == statefulSet && isIdle
}

// KeptCopies returns the members that have the object only because the guard's entry lists them.
func KeptCopies(b *karmada.Binding) []string { return keptAmong(b.Listed(), b) }

func keptAmong(listed []string, b *karmada.Binding) []string {
	return without(listed, b.Members(), b.Evicting())
}

// EntryFor returns the members that the guard's entry in the binding should list.
// If data is not to be kept, those are only the copies that are kept already.
func EntryFor(binding *policy.Object, keepsData bool) []string {
	b := bindingOf(binding)
	switch isStarting := b.TemplateKind() == statefulSet && b.HasReplicas(); {
	case binding.Unlocked(), isStarting && len(b.Clusters) > 0:
		return nil
	// Until the scheduler has placed it, nothing else holds it on its members.
	case isStarting:
		return lastPlacement(binding)
	case keepsData && HoldsData(b):
		return sortedSet(b.Listed(), b.Members())
	}
	return KeptCopies(b)
}

// IsUnkept is true if a move would delete the binding's data.
func IsUnkept(binding *policy.Object) bool {
	return !binding.Terminating && len(without(EntryFor(binding, true), bindingOf(binding).Listed())) > 0
}

// lastPlacement returns the kept copies that the object left last. Karmada 1.12 and 1.13 would start
// a Duplicated StatefulSet on every listed member, so those of an earlier placement cannot stay.
func lastPlacement(binding *policy.Object) []string {
	kept, since := KeptCopies(bindingOf(binding)), KeptSince(binding)
	// A copy that the leader has yet to see is the latest of all.
	leftAt := func(member string) string { return cmp.Or(since[member], "now") }
	var last string
	for _, member := range kept {
		last = max(last, leftAt(member))
	}
	return slices.DeleteFunc(kept, func(member string) bool { return leftAt(member) != last })
}

// KeptSince takes a damaged annotation for an empty one.
func KeptSince(binding *policy.Object) (since map[string]string) {
	if json.Unmarshal([]byte(binding.Annotations[KeptSinceAnnotation]), &since) != nil {
		return nil
	}
	return since
}

// EntryPatch returns what it takes for the guard's entry to list those members. It is empty if nothing does.
// now is the time to note for a copy that is newly kept. If it is empty, none is noted.
func EntryPatch(binding *policy.Object, members []string, now string) []policy.PatchOperation {
	b := bindingOf(binding)
	return slices.Concat(listPatch(binding, members), evictionPatch(b, members), sincePatch(binding, keptAmong(members, b), now))
}

func listPatch(binding *policy.Object, members []string) []policy.PatchOperation {
	b := bindingOf(binding)
	// From Karmada 1.16, an entry must name a binding that exists.
	entry := karmada.Requirement{Namespace: binding.Namespace, Name: binding.Name}
	for _, member := range members {
		entry.Clusters = append(entry.Clusters, karmada.TargetCluster{Name: member})
	}
	const list = "/spec/requiredBy"
	var op policy.PatchOperation
	switch {
	case b.Own != nil && len(members) == 0:
		op = policy.PatchOperation{Op: "remove", Path: fmt.Sprint(list, "/", b.Own.Index)}
	case slices.Equal(sortedSet(b.Listed()), sortedSet(members)):
		return nil
	case b.Own != nil:
		op = policy.NewPatchOperation("replace", fmt.Sprint(list, "/", b.Own.Index), entry)
	case len(b.RequiredBy) > 0:
		op = policy.NewPatchOperation("add", list+"/-", entry)
	default:
		op = policy.NewPatchOperation("add", list, []karmada.Requirement{entry})
	}
	return []policy.PatchOperation{op}
}

// evictionPatch lets a failover go on. Under Directly, Karmada delivers to no new member until the old one's Work has gone.
func evictionPatch(b *karmada.Binding, members []string) (patch []policy.PatchOperation) {
	for i, eviction := range b.Evictions {
		if eviction.PurgeMode == karmada.PurgeDirectly && slices.Contains(members, eviction.FromCluster) {
			path := fmt.Sprintf("/spec/gracefulEvictionTasks/%d/purgeMode", i)
			patch = append(patch, policy.NewPatchOperation("replace", path, karmada.PurgeGracefully))
		}
	}
	return patch
}

func sincePatch(binding *policy.Object, kept []string, now string) []policy.PatchOperation {
	before, since := KeptSince(binding), map[string]string{}
	for _, member := range kept {
		if at := cmp.Or(before[member], now); at != "" {
			since[member] = at
		}
	}
	text, _ := json.Marshal(since) // Strings always encode.
	path := "/metadata/annotations/" + strings.ReplaceAll(KeptSinceAnnotation, "/", "~1")
	var op policy.PatchOperation
	switch {
	case maps.Equal(before, since):
		return nil
	case len(since) == 0:
		op = policy.PatchOperation{Op: "remove", Path: path}
	case len(binding.Annotations) == 0:
		op = policy.NewPatchOperation("add", "/metadata/annotations", map[string]string{KeptSinceAnnotation: string(text)})
	default:
		op = policy.NewPatchOperation("add", path, string(text))
	}
	return []policy.PatchOperation{op}
}

// deleteKeptCommand is how a kept copy is deleted on purpose.
func deleteKeptCommand(template *policy.Object) string {
	command := "karmada-guard kept --delete " + message.ShellWord(template.Name)
	if template.Namespace != "" {
		command += " --namespace " + message.ShellWord(template.Namespace)
	}
	return command
}
