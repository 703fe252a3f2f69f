package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestCopierMistakes(t *testing.T) {
	const everyone = "matches every user or every ServiceAccount, and anyone can forge a marker; name the controller's account"
	for copiers, want := range map[string]string{
		"{name: a, users: [u], resources: [secrets]}":               "copiers[0].marker: Required value: the label or annotation that is on every copy, and on no source",
		"{preset: kyverno, users: []}":                              "copiers[0].users: Required value: the controller's user, such as system:serviceaccount:NAMESPACE:NAME",
		"{preset: kyverno, resources: []}":                          "copiers[0].resources: Required value: what the controller copies, such as secrets",
		"{users: [u], resources: [secrets], marker: {label: m}}":    "copiers[0].name: Required value: a name for messages and metrics, or a preset",
		"{preset: kyverno, users: ['**']}":                          `copiers[0].users[0]: Invalid value: "**": ` + everyone,
		"{preset: kyverno, users: [u, 'system:*']}":                 `copiers[0].users[1]: Invalid value: "system:*": ` + everyone,
		"{preset: kyverno, resources: ['*']}":                       `copiers[0].resources[0]: Invalid value: "*": must name one resource; with a wildcard, the API server would test every write for a copy`,
		"{preset: kyverno}, {preset: replicator, name: kyverno}":    `copiers[1].name: Invalid value: "kyverno": is the name of an earlier copier; give each its own`,
		"{preset: kyverno, name: hnc}":                              `copiers[0].name: Invalid value: "hnc": is taken by one of the guard's own rules`,
		"{preset: kyverno, marker: {label: a, annotation: b}}":      "copiers[0].marker: Forbidden: takes a label or an annotation, not both",
		"{preset: kyverno, marker: {label: 'a/*'}}":                 `copiers[0].marker.label: Invalid value: "a/*": must be one exact key`,
		"{preset: kyverno, marker: {label: a}, unless: {label: a}}": "copiers[0].unless: Forbidden: is the marker, so nothing would be a copy",
		strings.Repeat("{preset: kyverno},", 21):                    "copiers: Too many: 21: must have at most 20 items",
	} {
		assert.Equal(t, []string{want}, problems(t, header+"copiers: ["+copiers+"]"), copiers)
	}
}

func TestEveryCopierPresetIsWhole(t *testing.T) {
	for name := range copierPresets {
		assert.Len(t, mustParse(t, header+"copiers: [{preset: "+name+"}]").Copiers, 1)
	}
}

func TestFieldsReplaceThoseOfAPreset(t *testing.T) {
	copiers := mustParse(t, header+"copiers: [{preset: replicator, users: [bot], marker: {label: copied}}]").Copiers
	require.Len(t, copiers, 1)
	assert.Equal(t, []match.Pattern{{Text: "bot", Source: "copiers[0].users[0]"}}, copiers[0].Users.List())
	assert.Equal(t, policy.Key{Field: policy.Labels, Name: "copied"}, copiers[0].Marker)
	assert.Len(t, copiers[0].Resources, 5)
}

func TestOnlyAnEnabledAccurateGainsResourceQuotas(t *testing.T) {
	quotas := karmada.Resource{Name: "resourcequotas"}
	p := mustParse(t, header+"accurate: {enabled: true}\nhnc: {enabled: true}")
	assert.Contains(t, p.Copier(rules.AccurateExclusions).Resources, quotas)
	assert.NotContains(t, p.Copier(rules.HNCExclusions).Resources, quotas)
	assert.NotContains(t, mustParse(t, header+"accurate: {enabled: true, resources: [secrets]}").Copier(rules.AccurateExclusions).Resources, quotas)
}

func TestIdleExclusions(t *testing.T) {
	for settings, idle := range map[string]bool{
		"site: Cluster\nexclusions: {presets: [argocd]}":                            true,
		"site: Cluster\nexclusions: {presets: []}":                                  false,
		"site: Cluster\nexclusions:":                                                false,
		"site: Cluster\nexclusions: {labels: [team]}\ncopiers: [{preset: kyverno}]": false,
		"exclusions: {labels: [team]}":                                              false,
	} {
		assert.Equal(t, idle, mustParse(t, header+settings).Exclusions.Idle, settings)
	}
}
