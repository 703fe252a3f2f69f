package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// defaultEvictionTimeout is that of karmada-controller-manager. No object shows which one it was started with.
const defaultEvictionTimeout = 10 * time.Minute

// pendingEvictions puts the nearest deadline first.
func pendingEvictions(s *Snapshot, bound boundTemplates) (found findings) {
	slices.SortFunc(bound.evicted, func(a, b writtenBinding) int { return byWhatMatters(a.Object, b.Object) })
	for _, binding := range bound.evicted {
		found = append(found, s.aboutEviction(binding))
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return a.Deadline.Compare(b.Deadline) })
	return found
}

func (s *Snapshot) aboutEviction(binding writtenBinding) Finding {
	pending := rules.PendingEvictions(binding.Object)
	first := slices.MinFunc(pending, func(a, b karmada.Eviction) int { return binding.deadline(a).Compare(binding.deadline(b)) })
	deadline := binding.deadline(first)
	when := fmt.Sprintf("in %s, at %s", max(0, deadline.Sub(s.now)).Round(time.Second), deadline.Format(time.RFC3339))
	if first.GracePeriodSeconds == nil {
		when += " (if Karmada's --graceful-eviction-timeout is the default)"
	}
	var members []string
	for _, eviction := range pending {
		members = append(members, eviction.FromCluster)
	}
	failure := binding.Binding.Status.SchedulingFailure()
	f := about(binding.Object,
		fmt.Sprintf("%s is being evicted from %s with nowhere to go, and is deleted there %s; Karmada's scheduler says: %.300s",
			binding.Template(), message.Enumerate(members), when, cmp.Or(failure, "nothing yet")),
		"make another member fit in time, or cancel the eviction. Taking the taint off does not cancel it, "+
			"but do that first, or Karmada evicts it again; then run: "+cancelEvictions(binding.Object))
	f.Members, f.Deadline = members, deadline
	if failure == "" {
		f.since = binding.written
	}
	return f
}

func (b writtenBinding) deadline(eviction karmada.Eviction) time.Time {
	timeout := defaultEvictionTimeout
	if seconds := eviction.GracePeriodSeconds; seconds != nil {
		timeout = time.Duration(*seconds) * time.Second
	}
	return cmp.Or(parseTime(eviction.Created), b.written).Add(timeout).UTC()
}

// cancelEvictions puts the members back. The scheduler never chooses one that has an eviction, and the end of
// an eviction deletes the copy. The patch fails if the binding has changed since, as when it has found a member.
func cancelEvictions(binding *policy.Object) string {
	b := binding.Binding
	members := slices.Clone(b.Clusters)
	for _, eviction := range b.Evictions {
		if !slices.Contains(b.Scheduled(), eviction.FromCluster) {
			members = append(members, karmada.TargetCluster{Name: eviction.FromCluster, Replicas: eviction.Replicas})
		}
	}
	patch, _ := json.Marshal([]policy.PatchOperation{ // Strings and numbers always encode.
		policy.NewPatchOperation("test", "/metadata/generation", binding.Generation),
		policy.NewPatchOperation("add", "/spec/clusters", members),
		{Op: "remove", Path: "/spec/gracefulEvictionTasks"},
	})
	return jsonPatchCommand(karmada.Bindings.For(binding.Namespace), binding.Reference(), string(patch))
}
