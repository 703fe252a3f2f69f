package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestSuggestedCommandQuotesTheName(t *testing.T) {
	p := &policy.Policy{Namespaces: policy.Namespaces{Install: match.BuiltIn("*"), Deletion: policy.Deny}}
	refusal := Validate(p, policy.Request{Operation: policy.Delete, Resource: karmada.Namespaces, Old: &policy.Object{Name: "a'; reboot"}}).Refusal
	assert.Contains(t, refusal, `kubectl annotate namespace 'a'\''; reboot' 'karmada-guard.io/allow-deletion=a'\''; reboot'`)
}

func TestWarningsAreFewShortAndPrintable(t *testing.T) {
	labels := map[string]string{"\n" + strings.Repeat("x", 10_000): ""}
	for i := range 99 {
		labels[fmt.Sprint("key", i)] = ""
	}
	p := &policy.Policy{Site: policy.SiteControlPlane, Exclusions: policy.Exclusions{Action: policy.Strip, Exclude: policy.KeyPatterns{Labels: match.BuiltIn("*")}}}
	decision := Mutate(p, policy.Request{Operation: policy.Create, Resource: karmada.Works, Object: &policy.Object{Manifests: []policy.Object{{Kind: "a\rb", Labels: labels}}}})

	assert.Len(t, decision.Edits, 100)
	assert.Len(t, decision.Warnings, 11)
	assert.Equal(t, `removed label "\n`+strings.Repeat("x", 316)+`..." from a\rb ""`, decision.Warnings[0])
	assert.Equal(t, "and 90 more", decision.Warnings[10])
}
