package override

import (
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Notes says which of Karmada's Works depend on the guard, as far as the config alone tells.
func Notes(p *policy.Policy) []string {
	x := &p.Exclusions
	switch {
	case p.Site != policy.ControlPlane || x.Action == policy.Warn || x.Exclude.Empty():
		return nil
	case x.Action == policy.Deny:
		return []string{"exclusions.action is Deny, and Karmada deletes a workload's old Work before it creates the new one: " +
			"if it moves one that has an excluded key, that runs on neither member until someone removes the key or keeps it; prefer Strip"}
	case !x.OverridePolicy:
		return []string{"exclusions.overridePolicy is false, so only the guard removes excluded keys; " + inOutage(p)}
	}
	var patterns []string
	for _, pattern := range Patterns(p) {
		patterns = append(patterns, fmt.Sprintf("%s (%s)", pattern.Text, pattern.Source))
	}
	if patterns == nil {
		return nil
	}
	return []string{"Karmada removes exact keys only, so only the guard removes what matches " + policy.Enumerate(patterns) + "; " + inOutage(p)}
}

// ContestedNote says what follows from a mention of the key.
func ContestedNote(p *policy.Policy, key policy.Key) string {
	return fmt.Sprintf("mentions the %s, so only the guard removes it; %s", key, inOutage(p))
}

// Notes says what the cluster adds to the config's Notes.
func (r Report) Notes(p *policy.Policy) []string {
	var notes []string
	for _, key := range slices.SortedFunc(maps.Keys(r.contested), compareKeys) {
		notes = append(notes, r.contested.Policies(key)+": "+ContestedNote(p, key))
	}
	for _, key := range slices.SortedFunc(maps.Keys(r.added), compareKeys) {
		notes = append(notes, r.added.Policies(key)+": "+AddedNote(p, key))
	}
	if r.Missing {
		notes = append(notes, MissingNote)
	}
	if r.Outdated {
		notes = append(notes, OutdatedNote)
	}
	return notes
}

// Mention is another policy's, of a key that the guard's own would otherwise remove.
type Mention struct {
	Policy policy.Object
	Key    policy.Key
}

// Mentions returns those of each contested key.
func (r Report) Mentions() (all []Mention) {
	for _, key := range slices.SortedFunc(maps.Keys(r.contested), compareKeys) {
		for _, other := range r.contested[key] {
			all = append(all, Mention{other, key})
		}
	}
	return all
}

func inOutage(p *policy.Policy) string {
	if p.Exclusions.FailOpen {
		return "while it is down, such a key reaches the members"
	}
	return "while it is down, an object with such a key is not delivered, and one that is moved runs on neither member"
}

// Contest names the other policies that mention the key.
func (r Report) Contest(key policy.Key) string { return r.contested.Policies(key) }
