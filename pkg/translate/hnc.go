package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// HNC returns flags for HNC's manager.
func HNC(p *policy.Policy) (flags, notes []string) {
	for _, field := range policy.Fields {
		for _, pattern := range p.Exclusions.Exclude.For(field).List() {
			flag := "--unpropagated-" + field.Singular() + "=" + pattern.Text
			if _, excluded := p.Exclusions.Excludes(field, pattern.Text); strings.Contains(pattern.Text, "*") {
				notes = append(notes, fmt.Sprintf("%s: left out %q, since HNC takes exact keys only; the guard still handles it", pattern.Source, pattern.Text))
			} else if excluded && !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
		if field == policy.Labels && len(flags) > 0 {
			notes = append(notes, "HNC v1.1.0 does not start with --unpropagated-label, which was added after it; on that version, drop those flags")
		}
		// Not printed as a flag: HNC removes a managed key wherever it was set by hand.
		for _, pattern := range p.NotInherited.For(field).List() {
			notes = append(notes, fmt.Sprintf("%s: an anchor can declare these keys only if HNC manages them, as with --managed-namespace-%s='%s'",
				pattern.Source, field.Singular(), pattern.Regex()))
		}
	}
	return append(flags, "--managed-namespace-annotation="+match.Pattern{Text: rules.PropagateNonePrefix + "*"}.Regex()), notes
}
