package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var _ = register(topic[none]{
	order: 210,
	checks: checks[none]{
		{"", inAudit, notesOnPresets},
	},
})

// presetUses holds, by preset, the tracking keys that the config leaves on copies.
type presetUses map[string]presetUse

// presetUse is how often a preset's keys were on a copy, and the first time.
type presetUse struct {
	copies  int
	example string
}

func (uses presetUses) add(preset string, more presetUse) {
	uses[preset] = presetUse{uses[preset].copies + more.copies, cmp.Or(uses[preset].example, more.example)}
}

// presetAdvice is for a preset that needs a word more.
var presetAdvice = map[string]string{
	"argocd-instance-label": "; Argo CD 2.x tracks by this label unless told otherwise, but selectors often rely on it",
}

func (uses presetUses) count(p *policy.Policy, copied *policy.Object) {
	x, counted := &p.Exclusions, map[string]bool{}
	for _, field := range policy.Fields {
		for _, name := range slices.Sorted(maps.Keys(copied.Keys(field))) {
			key := policy.Key{Field: field, Name: name}
			preset := config.PresetOf(key)
			// No tool tracks by kubectl's annotation.
			if preset == "" || preset == "kubectl" || counted[preset] {
				continue
			}
			if x.Exclude.For(field).Matches(name) || x.Keep.For(field).Matches(name) {
				continue
			}
			counted[preset] = true
			uses.add(preset, presetUse{1, fmt.Sprintf("the %s of %s", key, copied)})
		}
	}
}

func notesOnPresets(s *Snapshot, _ none) (found findings) {
	uses := presetUses{}
	maps.Copy(uses, copies.data(s).presets)
	for preset, use := range works.data(s).presets {
		uses.add(preset, use)
	}
	for _, preset := range slices.Sorted(maps.Keys(uses)) {
		found = append(found, notes(fmt.Sprintf(
			"preset %s is not enabled, and its keys are on %d of the copies, such as %s%s; "+
				"add it to exclusions.presets, or the keys to exclusions.keep",
			preset, uses[preset].copies, uses[preset].example, presetAdvice[preset]))...)
	}
	return found
}
