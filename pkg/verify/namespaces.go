package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const trialName = "karmada-guard-verify"

var labelsProbe = probe{
	rule:   rules.NamespaceLabels,
	run:    (*verifier).labels,
	rights: rules.May(karmada.Namespaces, "get", "list", "create", "patch"),
}

var namespaceProbe = probe{
	rule:    rules.NamespaceDeletion,
	run:     (*verifier).deletion,
	rights:  rules.May(karmada.Namespaces, "delete"),
	looksUp: true,
}

// examples returns a text that each pattern matches.
func examples(patterns ...match.Pattern) []string {
	texts := make([]string, len(patterns))
	for i, pattern := range patterns {
		texts[i] = strings.ReplaceAll(pattern.Text, "*", "verify")
	}
	return texts
}

// managedName returns a name that the config alone makes managed, or "".
func (v *verifier) managedName() string {
	n := &v.policy.Namespaces
	for _, name := range append(examples(slices.Concat(n.Install.List(), n.Cluster.List())...), karmada.ExecutionPrefix+trialName) {
		if role, _ := v.policy.Role(&policy.Object{Name: name}); role != "" {
			return name
		}
	}
	return ""
}

func (v *verifier) labels(ctx context.Context) error {
	namespaces := v.client.Objects(karmada.Namespaces).DryRun()
	want := expectation{rule: rules.NamespaceLabels, action: policy.Strip, edited: func(namespace *policy.Object) bool {
		return len(rules.LabelEdits(v.policy, namespace)) == 0
	}}
	if len(v.managed) > 0 {
		name := v.managed[0].Name
		want.attempt = fmt.Sprintf("removing a label from namespace %q", name)
		outcome, err := namespaces.Patch(ctx, "", name, fmt.Sprintf(`{"metadata":{"labels":{%q:null}}}`, policy.RoleLabel))
		return v.judge(want, outcome, err)
	}
	name := v.managedName()
	if name == "" {
		v.skip(want.rule, "the config manages no namespace by name")
		return nil
	}
	want.attempt = fmt.Sprintf("creating namespace %q without labels", name)
	outcome, err := namespaces.Create(ctx, "", manifest{APIVersion: "v1", Kind: "Namespace", Metadata: metadata{Name: name}}.json())
	return v.judge(want, outcome, err)
}

// deletion tries one protected namespace of each role, and one with none.
func (v *verifier) deletion(ctx context.Context) error {
	tried := map[policy.Role]bool{}
	for _, namespace := range v.listed {
		role, _ := v.policy.Role(namespace)
		if tried[role] || !v.protected(ctx, namespace) {
			continue
		}
		tried[role] = true
		outcome, err := v.client.Objects(karmada.Namespaces).DryRun().Delete(ctx, namespace)
		want := expectation{rule: rules.NamespaceDeletion, attempt: fmt.Sprintf("deleting namespace %q", namespace.Name), action: v.policy.Namespaces.Deletion}
		if err := v.judge(want, outcome, err); err != nil {
			return err
		}
	}
	if len(tried) == 0 && v.lookupErr != nil {
		v.unknown(rules.NamespaceDeletion, "a lookup failed", v.lookupErr)
	} else if len(tried) == 0 {
		v.skip(rules.NamespaceDeletion, "no namespace here is protected at present")
	}
	return nil
}

func (v *verifier) protected(ctx context.Context, namespace *policy.Object) bool {
	return v.protects(ctx, rules.NamespaceDeletion, karmada.Namespaces, namespace)
}
