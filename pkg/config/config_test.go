package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const header = "apiVersion: karmada-guard.io/v1alpha1\nkind: GuardConfiguration\n"

func mustParse(t *testing.T, content string) *policy.Policy {
	t.Helper()
	p, err := parse("config.yaml", []byte(content))
	require.NoError(t, err)
	return p
}

func problems(t *testing.T, content string) []string {
	t.Helper()
	_, err := parse("config.yaml", []byte(content))
	var invalid *InvalidError
	require.ErrorAs(t, err, &invalid)
	return invalid.problems
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = header + "namespaces:\n  install: [demo]\n  labels: {tier: \"1.10\"}\n"
	want := mustParse(t, clean)
	for name, content := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"mark and dashes": "\ufeff---\n" + clean,
		"comments":        "# ours\n" + clean + "  # more to come\n",
		"empty documents": "---\n---\n# note\n---\n" + clean + "---\n",
		"no last newline": strings.TrimSpace(clean),
		"empty lists":     clean + "  cluster: []\n  ignore:\nexclusions:\n",
		"defaults spelt":  clean + "  deletion: Deny\nexclusions: {action: Strip, presets: [argocd], failurePolicy: Fail, keep: {}}\n",
		"unquoted number": strings.ReplaceAll(clean, `"`, ""),
		"JSON":            `{"kind":"GuardConfiguration","apiVersion":"karmada-guard.io/v1alpha1","namespaces":{"labels":{"tier":"1.10"},"install":["demo"]}}`,
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, want, mustParse(t, content)) })
	}
	assert.NotEqual(t, want.Hash, mustParse(t, header).Hash)
}

func TestTheHashFollowsTheEffect(t *testing.T) {
	byDefault := mustParse(t, header).Hash
	for settings, isSame := range map[string]bool{
		"exclusions: {overridePolicy: true, conflicts: Deny}": true,
		"accurate: {enabled: false, resources: [secrets]}":    true,
		"exclusions: {overridePolicy: false}":                 false,
		"accurate: {enabled: true}":                           false,
	} {
		assert.Equal(t, isSame, mustParse(t, header+settings).Hash == byDefault, settings)
	}
}

// A later release may have other defaults, and reads this one's published config during an upgrade.
func TestPublishedSettingsLeaveNothingToADefault(t *testing.T) {
	for _, settings := range []string{"", "site: Cluster", "namespaces: {deletion: Warn}", "accurate: {enabled: true}"} {
		p := mustParse(t, header+settings)
		for _, name := range []string{"overridePolicy", "conflicts", "crds", "clusterAPI", "joinSecrets", "works", "members", "bindings", "placement", "keepData", "fixExisting"} {
			assert.Regexp(t, `"`+name+`":(true|false|"[A-Z])`, p.Settings, settings)
		}
		published, err := FromSettings(p.Settings)
		require.NoError(t, err)
		assert.Equal(t, p.Hash, published.Hash, "or the leader would publish it for ever")
	}
}

func TestAllProblemsAtOnce(t *testing.T) {
	assert.Equal(t, []string{
		`namespace: Forbidden: unknown field; did you mean "namespaces"?`,
		`namespaces.install: Invalid value: "demo": must be a list, such as [a, b]`,
		`namespaces.deletion: Invalid value: "deny": did you mean "Deny"?`,
		`namespaces.install: Forbidden: set twice, on lines 4 and 6`,
		`exclusions.presets[1]: Invalid value: "argo-cd": did you mean "argocd"?`,
		`exclusions.labels[1]: Invalid value: is blank`,
		`exclusions.colour: Forbidden: unknown field; expected one of ` + strings.Join(fieldNames(reflect.TypeFor[exclusions]()), ", "),
		`kind: Required value: write GuardConfiguration`,
		`exclusions.labels[2]: Invalid value: "team/.*": looks like a regular expression; write "team/*"`,
	}, problems(t, `apiVersion: karmada-guard.io/v1alpha1
namespace: {}
namespaces:
  install: demo
  deletion: deny
  install: [other]
exclusions:
  presets: [flux, argo-cd]
  labels: [fine, ~, team/.*]
  colour: red
`))
}

func TestOneProblem(t *testing.T) {
	const empty = "the file is empty; it needs at least apiVersion: karmada-guard.io/v1alpha1 and kind: GuardConfiguration"
	label := func(pattern string) string { return header + "exclusions: {labels: ['" + pattern + "']}" }
	for content, want := range map[string]string{
		"":                        empty,
		"# nothing\n---\n":        empty,
		"- a\n":                   "line 1: expected fields such as apiVersion: karmada-guard.io/v1alpha1",
		header + "---\n" + header: "line 4: a second YAML document; the file holds one",
		strings.Replace(header, "v1alpha1", "v2", 1): `apiVersion: Invalid value: "karmada-guard.io/v2": must be "karmada-guard.io/v1alpha1"`,

		header + "exclusions:\n  labels:\n  - *.example.com/*\n": "yaml: line 5: did not find expected alphabetic or numeric character; a pattern that begins with * needs quotes",
		header + "exclusions:\n  presets:\n":                     "exclusions.presets: Invalid value: is blank; write [] for none, or remove it for the default, [argocd]",
		header + "Exclusions: {}":                                `Exclusions: Forbidden: unknown field; did you mean "exclusions"?`,
		header + "exclusions: {action: Warn, fixExisting: true}": "exclusions.fixExisting: Forbidden: repairs Karmada's Works, so it needs action: Strip and site: ControlPlane",
		header + "namespaces: {discover: maybe}":                 `namespaces.discover: Invalid value: "maybe": must be true or false`,
		header + "notInherited: {labels: [a]}":                   "notInherited: Forbidden: does nothing unless accurate.enabled or hnc.enabled is true",
		header + "hnc: {resources: [roles]}":                     `hnc.resources[0]: Invalid value: "roles": needs its group: roles.rbac.authorization.k8s.io`,
		header + "hnc: {resources: [deployments.v1.apps]}":       `hnc.resources[0]: Invalid value: "deployments.v1.apps": must not hold a version; every version is covered`,
		header + "accurate: {user: ''}":                          "accurate.user: Required value: the controller's user, such as system:serviceaccount:NAMESPACE:NAME",
		header + "site:\u00a0Cluster\nhnc: {}":                   `yaml: line 3: could not find expected ':'; near "site:\u00a0Cluster"`,
		header + "exclusions: [a]":                               "exclusions: Invalid value: must hold name: value pairs",
		header + "exclusions: {labels: [{a: b}]}":                "exclusions.labels[0]: Invalid value: must be a single value",

		label("app=shop"):           `exclusions.labels[0]: Invalid value: "app=shop": looks like key=value, but values are not matched; write "app"`,
		label(`^a\.io/.+$`):         `exclusions.labels[0]: Invalid value: "^a\\.io/.+$": looks like a regular expression; write "a.io/*"`,
		label("(a|b)"):              `exclusions.labels[0]: Invalid value: "(a|b)": looks like a regular expression; only * is special here, and matches any run of characters`,
		label("a, b"):               `exclusions.labels[0]: Invalid value: "a, b": holds a comma or a space; give each pattern its own list item`,
		label("example.com/"):       `exclusions.labels[0]: Invalid value: "example.com/": can match no label key; for a prefix, write "example.com/*"`,
		label(""):                   `exclusions.labels[0]: Invalid value: "": can match no label key: name part must be non-empty`,
		label("karmada.io/managed"): `exclusions.labels[0]: Invalid value: "karmada.io/managed": Kubernetes or a propagator needs this key on a copy, so it is never excluded`,
		label("work.karmada.io/*"):  `exclusions.labels[0]: Invalid value: "work.karmada.io/*": Kubernetes or a propagator needs this key on a copy, so it is never excluded`,

		header + "namespaces: {install: [kube-.*]}":                   `namespaces.install[0]: Invalid value: "kube-.*": looks like a regular expression; write "kube-*"`,
		header + "namespaces: {cluster: [kube-system]}":               `namespaces.cluster[0]: Invalid value: "kube-system": Kubernetes' own namespaces are never managed`,
		header + "namespaces: {cluster: [karmada-es-*]}":              `namespaces.cluster[0]: Invalid value: "karmada-es-*": an execution space cannot have this role`,
		header + "namespaces: {labels: {karmada.io/managed: 'true'}}": "namespaces.labels[karmada.io/managed]: Forbidden: Karmada would take the namespace for its own copy, and later delete it",
		header + "namespaces: {labels: {a: b, a: c}}":                 "namespaces.labels[a]: Forbidden: set twice, on lines 3 and 3",

		header + "exclusions: {labels: [" + strings.Repeat("a,", 2001) + "]}": "exclusions: Forbidden: holds 2001 entries of 2001 bytes in all, " +
			"and the most is 2000 entries and 48000 bytes; a pattern with * can replace many",
		header + strings.Repeat("#", maxFileBytes): "the file is larger than 1 MiB",
	} {
		t.Run(fmt.Sprintf("%.60s", want), func(t *testing.T) { assert.Equal(t, []string{want}, problems(t, content)) })
	}
}

func TestPossiblePatternsAreAccepted(t *testing.T) {
	for _, pattern := range []string{"*", "*/*", "*.fluxcd.io/name", "argocd.*", "app.kubernetes.io/*", "*kubernetes.io/*", "a*b*c", strings.Repeat("long.", 20) + "*"} {
		assert.Empty(t, labelFault(pattern)+excludableFault(pattern), pattern)
	}
	assert.Empty(t, annotationFault("Example.com/Key"))
	assert.NotEmpty(t, labelFault("Example.com/Key"))
}

func TestPresetsAreOfferedAndHoldExactKeys(t *testing.T) {
	offered, _ := reflect.TypeFor[exclusions]().FieldByName("Presets")
	assert.ElementsMatch(t, enumOf(offered), slices.Collect(maps.Keys(presets)))
	for name, preset := range presets {
		for _, key := range slices.Concat(preset.Labels, preset.Annotations) {
			assert.NotContains(t, key, "*", name)
			assert.Empty(t, labelFault(key)+excludableFault(key), key)
		}
	}
}

func TestShippedExamples(t *testing.T) {
	paths, err := filepath.Glob("../../deploy/configs/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		p, err := Load(path)
		require.NoError(t, err)
		assert.Equal(t, filepath.Base(path) == "defaults.yaml", p.Hash == mustParse(t, header).Hash, path)
	}
}

func TestProtectionFollowsNamespaceDeletion(t *testing.T) {
	const warn, deny, allow = policy.Warn, policy.Deny, policy.Allow
	assert.Equal(t, policy.Protection{CRDs: deny, ClusterAPI: warn, JoinSecrets: warn, Works: allow, Members: allow, Bindings: warn, Placement: warn},
		mustParse(t, header+"namespaces: {deletion: Warn}\nprotection: {crds: Deny, works: Allow}").Protection)
	assert.Equal(t, mustParse(t, header).Hash, mustParse(t, header+"namespaces: {protect: []}\nprotection: {crds: Deny, members: Allow}").Hash)
	assert.Equal(t, []string{"protection: Forbidden: guards Karmada's own objects, so it needs site: ControlPlane; only protection.objects does not"},
		problems(t, header+"site: Cluster\nprotection: {crds: Deny}"))
}
