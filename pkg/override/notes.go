package override

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// Notes says which of Karmada's Works depend on the guard, as far as the config alone tells.
func Notes(p *policy.Policy) []string {
	x := &p.Exclusions
	switch {
	case !p.OnControlPlane() || x.Action == policy.Warn || x.Exclude.Empty():
		return nil
	case x.Action == policy.Deny:
		return []string{"exclusions.action is Deny, so a workload with an excluded key cannot be moved; " +
			"if it got the key in an edit that was refused, a move leaves it on neither member until someone removes the key; prefer Strip"}
	case !x.OverridePolicy:
		return []string{"exclusions.overridePolicy is false, so only the guard removes excluded keys; " + x.WhileDown()}
	}
	var patterns []string
	for _, pattern := range Patterns(p) {
		patterns = append(patterns, fmt.Sprintf("%s (%s)", pattern.Text, pattern.Source))
	}
	if patterns == nil {
		return nil
	}
	return []string{"Karmada removes exact keys only, so only the guard removes what matches " + message.Enumerate(patterns) + "; " + x.WhileDown()}
}

// Remark is something worth knowing of another override policy. Key is empty if it is about the whole policy.
type Remark struct {
	Key  policy.Key
	Text string
}

// Remarks says whether the policy is needless, and which excluded keys it sets in vain.
func Remarks(p *policy.Policy, other *policy.Object) (remarks []Remark) {
	if other.Override == nil || !p.OnControlPlane() {
		return nil
	}
	if p.IsRedundant(other) {
		remarks = append(remarks, Remark{Text: "only removes keys that the guard's own override policy removes anyway, so it can be deleted"})
	}
	fate := map[policy.Action]string{
		policy.Strip: "the guard strips it, and it never reaches a member",
		policy.Deny:  "the guard refuses those Works",
		policy.Warn:  "under Strip it would never reach a member",
	}[p.Exclusions.Action]
	for _, key := range slices.Compact(slices.SortedFunc(slices.Values(other.Override.Sets), policy.CompareKeys)) {
		if _, excluded := p.Exclusions.Excludes(key.Field, key.Name); excluded {
			remarks = append(remarks, Remark{key, fmt.Sprintf("sets the excluded %s, so %s; to deliver it, list it in exclusions.keep", key, fate)})
		}
	}
	return remarks
}

// Notes says what the cluster adds to the config's Notes.
func (r Report) Notes(p *policy.Policy) []string {
	var notes []string
	for _, key := range r.Contested.Keys() {
		for _, other := range r.Contested[key] {
			problem, remedy := rules.ExplainConflict(p, other, key)
			notes = append(notes, nameOf(other)+": "+problem+"; "+remedy)
		}
	}
	notes = append(notes, r.remarks...)
	switch {
	case r.Missing:
		notes = append(notes, MissingNote)
	case r.Outdated:
		notes = append(notes, OutdatedNote)
	case r.NamespacesMissing:
		notes = append(notes, NamespacesMissingNote)
	}
	return notes
}
