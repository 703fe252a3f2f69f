package health

import (
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// sighting is how often a preset's keys were on a copy, and the first time.
type sighting struct {
	copies  int
	example string
}

// presetAdvice is for a preset that needs a word more.
var presetAdvice = map[string]string{
	"argocd-instance-label": "; Argo CD 2.x tracks by this label unless told otherwise, but selectors often rely on it",
}

func (s *Snapshot) lookForPresets(copied *policy.Object) {
	x, counted := &s.Policy.Exclusions, map[string]bool{}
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
			if counted[preset] = true; s.presets[preset] == nil {
				s.presets[preset] = &sighting{example: fmt.Sprintf("the %s of %s", key, copied)}
			}
			s.presets[preset].copies++
		}
	}
}

func notesOnPresets(s *Snapshot) (found findings) {
	for _, preset := range slices.Sorted(maps.Keys(s.presets)) {
		found = append(found, notes(fmt.Sprintf(
			"preset %s is not enabled, and its keys are on %d of the copies, such as %s%s; "+
				"add it to exclusions.presets, or the keys to exclusions.keep",
			preset, s.presets[preset].copies, s.presets[preset].example, presetAdvice[preset]))...)
	}
	return found
}
