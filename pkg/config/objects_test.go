package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestProtectionsAtTheirDefaultsKeepTheHash(t *testing.T) {
	assert.Equal(t, mustParse(t, header), mustParse(t, header+"protection: {bindings: Deny, placement: Deny, objects: []}"))
	assert.NotEqual(t, mustParse(t, header).Hash, mustParse(t, header+"protection: {placement: Warn}").Hash)
}

func TestListedObjectsSurvivePublishing(t *testing.T) {
	p := mustParse(t, header+`site: Cluster
protection: {objects: [{resources: [secrets, clusterroles.rbac.authorization.k8s.io], names: ["system:*", Admin], namespaces: []},
  {resources: ["*"], selector: "env=prod,!scratch"}]}`)
	published, err := FromSettings(p.Settings)
	assert.NoError(t, err)
	assert.Equal(t, p, published)
}

func TestWrongEntriesOfObjects(t *testing.T) {
	for entry, want := range map[string]string{
		`{names: [web]}`:                        "[0].resources: Required value: what to protect, such as statefulsets.apps",
		`{resources: ["*.apps"]}`:               `[0].resources[0]: Invalid value: "*.apps": must name one resource, or be "*" for every namespaced one`,
		`{resources: ["*"], names: [web]}`:      `[0].namespaces: Required value: an entry with the resource "*" needs namespaces or a selector`,
		`{resources: ["*"], selector: " "}`:     `[0].namespaces: Required value: an entry with the resource "*" needs`,
		`{resources: [pods], selector: "a: b"}`: `[0].selector: Invalid value: "a: b": must be a label selector as kubectl's -l takes it`,
		`{resources: [pods], selector: {a: b}}`: `[0].selector: Invalid value`,
		`{resources: [StatefulSet]}`:            `[0].resources[0]: Invalid value: "StatefulSet": must be a resource's lower-case plural`,
		`{resources: [namespaces]}`:             `[0].resources[0]: Invalid value: "namespaces": use namespaces.protect`,
		`{resources: [works.work.karmada.io]}`:  `[0].resources[0]: Invalid value: "works.work.karmada.io": Karmada deletes Works in every move`,
		`{resources: [pods], names: ["db-.*"]}`: `[0].names[0]: Invalid value: "db-.*": looks like a regular expression; write "db-*"`,

		`{resources: [pods], namespaces: [kube-system]}`: `[0].namespaces[0]: Invalid value: "kube-system": the guard's webhooks skip this namespace`,
		strings.Repeat(`{resources: [pods]},`, 21):       ": Too many: 21: must have at most 20 items",
	} {
		if found := problems(t, header+"protection: {objects: ["+entry+"]}"); assert.Len(t, found, 1, entry) {
			assert.Contains(t, found[0], "protection.objects"+want)
		}
	}
}

func TestKeepDataFollowsNamespaceDeletion(t *testing.T) {
	for settings, want := range map[string]bool{
		"":                              true,
		"protection: {keepData: false}": false,
		"namespaces: {deletion: Warn}":  false,
		"site: Cluster":                 false,
		"namespaces: {deletion: Warn}\nprotection: {keepData: true}": true,
	} {
		assert.Equal(t, want, mustParse(t, header+settings).Protection.KeepData, settings)
	}
	assert.Equal(t, []string{"protection.keepData: Forbidden: works on Karmada's bindings, so it needs site: ControlPlane"},
		problems(t, header+"site: Cluster\nprotection: {keepData: true}"))
	assert.Equal(t, []string{"protection.keepData: Invalid value: must be true or false"}, problems(t, header+"protection: {keepData: }"))
}

func TestSafeDefaultsAreOffInATrial(t *testing.T) {
	type settings struct {
		placement, conflicts policy.Action
		fixExisting          bool
	}
	for config, want := range map[string]settings{
		"":                           {policy.Deny, policy.Deny, true},
		"exclusions: {action: Deny}": {policy.Deny, policy.Deny, false},
		"site: Cluster":              {policy.Allow, policy.Deny, false},
		"namespaces: {deletion: Warn}\nexclusions: {action: Warn}":                         {policy.Warn, policy.Warn, false},
		"protection: {placement: Warn}\nexclusions: {conflicts: Warn, fixExisting: false}": {policy.Warn, policy.Warn, false},
	} {
		p := mustParse(t, header+config)
		assert.Equal(t, want, settings{p.Protection.Placement, p.Exclusions.Conflicts, p.Exclusions.FixExisting}, config)
	}
}

func TestPresetsDoNotCountAsExcludedKeys(t *testing.T) {
	mustParse(t, header+"exclusions: {labels: ["+strings.Repeat("a,", 2000)+"]}")
}
