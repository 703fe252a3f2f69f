package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestARefusalTellsAPruneFromADeletion(t *testing.T) {
	const advice = "if that tool is pruning it by mistake, restore its manifest"
	for name, c := range map[string]struct {
		config, metadata string
		tracked          bool
	}{
		"no key":                  {"", "labels: {team: shop}", false},
		"Argo CD's annotation":    {"", "annotations: {argocd.argoproj.io/tracking-id: a}", true},
		"Flux's label":            {"", "labels: {kustomize.toolkit.fluxcd.io/name: a}", true},
		"a Helm chart's label":    {"", "labels: {app.kubernetes.io/instance: a}", false},
		"that label, as the tool": {"exclusions: {presets: [argocd-instance-label]}", "labels: {app.kubernetes.io/instance: a}", true},
	} {
		t.Run(name, func(t *testing.T) {
			p := load(t, "namespaces: {protect: [shop]}\n"+c.config)
			shop := parse(t, namespace("shop", c.metadata))
			refusal := rules.Validate(p, policy.Request{Operation: policy.Delete, Resource: karmada.Namespaces, Old: shop, Lookups: policy.State{}}).Refusal
			assert.Equal(t, c.tracked, strings.Contains(refusal, advice), refusal)
			assert.True(t, strings.HasSuffix(refusal, "run:\n"+unlockNamespace("shop")), refusal)
		})
	}
}
