package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSuggestedCommandQuotesTheName(t *testing.T) {
	p := &Policy{Namespaces: Namespaces{Install: builtInPatterns("*"), Deletion: Deny}}
	refusal := p.Validate(Request{Operation: Delete, Resource: NamespaceResource, Old: &Object{Name: "a'; reboot"}}).Refusal
	assert.Contains(t, refusal, `kubectl annotate namespace 'a'\''; reboot' 'karmada-guard.io/allow-deletion=a'\''; reboot'`)
}

func TestWarningsAreFewShortAndPrintable(t *testing.T) {
	labels := map[string]string{"\n" + strings.Repeat("x", 10_000): ""}
	for i := range 99 {
		labels[fmt.Sprint("key", i)] = ""
	}
	p := &Policy{Site: ControlPlane, Exclusions: Exclusions{Action: Strip, Exclude: KeyPatterns{Labels: builtInPatterns("*")}}}
	decision := p.Mutate(Request{Operation: Create, Resource: WorkResource, Object: &Object{Manifests: []Object{{Kind: "a\rb", Labels: labels}}}})

	assert.Len(t, decision.Edits, 100)
	assert.Len(t, decision.Warnings, 11)
	assert.Equal(t, `removed label "\n`+strings.Repeat("x", 316)+`..." from a\rb ""`, decision.Warnings[0])
	assert.Equal(t, "and 90 more", decision.Warnings[10])
}
