package inspect

import (
	"fmt"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var _ = register(topic[none]{
	order:   115,
	applies: func(s *Snapshot) bool { return rules.Enabled(s.Policy, rules.KeepDataOnUnjoin) },
	checks:  checks[none]{{"unjoin", inPause, unjoinsInProgress}},
})

// unjoinsInProgress matters since an unjoin waits for a dead guard, which is when people pause it.
func unjoinsInProgress(s *Snapshot, _ none) (found findings) {
	for _, member := range sorted(s.Clusters) {
		if space := s.State.Namespaces[karmada.ExecutionPrefix+member.Name]; member.Terminating && space != nil && !space.Unlocked() {
			found = append(found, aboutMember(member, "is being unjoined, which then deletes its volume claims and namespaces too", ""))
		}
	}
	return found
}

// dataBindings is what the topic of the bindings keeps of those that hold data.
type dataBindings struct {
	keptCopies int
	// unkept names the templates that a move would delete. unkeptSince is when the oldest of their bindings was written.
	unkept      []string
	unkeptSince time.Time
}

func (d *dataBindings) add(binding *policy.Object, written time.Time) {
	if !binding.Terminating {
		d.keptCopies += len(rules.KeptCopies(binding.Binding))
	}
	if rules.IsUnkept(binding) {
		if len(d.unkept) == 0 || written.Before(d.unkeptSince) {
			d.unkeptSince = written
		}
		d.unkept = append(d.unkept, binding.Template().String())
	}
}

func unkeptData(s *Snapshot, bound boundTemplates) findings {
	if len(bound.data.unkept) == 0 || !rules.Enabled(s.Policy, rules.KeepData) {
		return nil
	}
	return findings{{
		Detail: "these are not kept yet, so a move or a scale to zero would delete them on their members: " + firstOf(bound.data.unkept),
		Remedy: "a running guard sees to 2,000 of them a minute, unless it is paused or lacks a right; if this lasts, " + seeLog,
		since:  bound.data.unkeptSince,
	}}
}

// keptData is only a note, but kept volumes cost money.
func keptData(_ *Snapshot, bound boundTemplates) findings {
	if bound.data.keptCopies == 0 {
		return nil
	}
	return notes(fmt.Sprintf("kept-data: copies that are on a member only because the guard keeps them: %d; "+
		"to list them, run: karmada-guard kept", bound.data.keptCopies))
}
