package override

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestMentions(t *testing.T) {
	instance, team := policy.Key{Field: policy.Labels, Name: "argocd.argoproj.io/instance"}, policy.Key{Field: policy.Annotations, Name: "team"}
	mentions := Mentions([]policy.Key{instance, team})
	parse := func(kind, name, spec string) *unstructured.Unstructured {
		var object unstructured.Unstructured
		require.NoError(t, yaml.Unmarshal([]byte("{kind: "+kind+", metadata: {name: "+name+", labels: {team: a}}, spec: "+spec+"}"), &object))
		return &object
	}
	for spec, want := range map[string][]policy.Key{
		"{selector: {matchLabels: {argocd.argoproj.io/instance: a}}}":                 {instance},
		"{selector: {matchExpressions: [{key: team, operator: Exists}]}}":             {team},
		"{plaintext: [{path: /metadata/labels/argocd.argoproj.io~1instance}]}":        {instance},
		"{fieldOverrider: [{fieldPath: /metadata/annotations/team}]}":                 {team},
		"{plaintext: [{path: /metadata/labels, value: {team: a}}]}":                   {team},
		"{argsOverrider: [{value: ['--selector=argocd.argoproj.io/instance,team']}]}": {instance, team},

		"{selector: {matchLabels: {argocd.argoproj.io/instance-2: a, my.argocd.argoproj.io/instance: a}}}": nil,
		"{selector: {matchLabels: {example.com/team: teams}}}":                                             nil,
		"{plaintext: [{path: /metadata/labels/example.com~1team, value: 7}]}":                              nil,
		"null": nil,
	} {
		assert.Equal(t, want, mentions(parse("OverridePolicy", "other", spec)), spec)
	}
	assert.Empty(t, mentions(parse(Kind, Name, "{team: a}")), "the guard's own policy is not in its way")
	assert.NotEmpty(t, mentions(parse("OverridePolicy", Name, "{team: a}")), "but a namespaced one of that name is")
}
