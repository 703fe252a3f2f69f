package health

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// templates are those that a policy claims.
var templates = &source{what: "the templates that policies claim", applies: onControlPlane, after: bindings, stream: streamTemplates}

type propagationPolicy struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		ActivationPreference string `json:"activationPreference"`
		ResourceSelectors    []struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
		} `json:"resourceSelectors"`
	} `json:"spec"`
}

// template is one that a policy claims.
type template struct {
	Metadata metadata `json:"metadata"`

	kind     schema.GroupKind
	resource karmada.Resource
	// isDue is true if the policy should have made a binding for it by now.
	isDue bool
}

func streamTemplates(ctx context.Context, s *Snapshot, v visitor) error {
	claims, kinds := map[string]bool{}, map[schema.GroupKind]bool{}
	for _, resource := range karmada.Policies {
		err := eachAs(ctx, s.client.Objects(resource), "", func(p *propagationPolicy) {
			// Under Lazy, a claimed template gets its binding only at its next change.
			claims[p.Metadata.claim()] = p.Spec.ActivationPreference != "Lazy" && p.Metadata.DeletionTimestamp == ""
			for _, selector := range p.Spec.ResourceSelectors {
				kinds[schema.FromAPIVersionAndKind(selector.APIVersion, selector.Kind).GroupKind()] = true
			}
		})
		if err != nil {
			return err
		}
	}
	resources, err := s.client.ResolveKinds(ctx, slices.Collect(maps.Keys(kinds)))
	errs := []error{err}
	for _, kind := range slices.SortedFunc(maps.Keys(resources), compareKinds) {
		for _, label := range []string{karmada.PolicyIDLabel, karmada.ClusterPolicyIDLabel} {
			errs = append(errs, eachAs(ctx, s.client.ObjectsOf(resources[kind]).MetadataOnly(), label, func(t *template) {
				t.kind, t.resource, t.isDue = kind, resources[kind].Resource, claims[t.Metadata.Labels[label]]
				v.visit(item{template: t})
			}))
		}
	}
	return errors.Join(errs...)
}

func compareKinds(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }

func missingBinding(s *Snapshot, claimed item) findings {
	t := claimed.template
	at := karmada.Reference{Namespace: t.Metadata.Namespace, Name: t.Metadata.Name}
	if !t.isDue || s.bound.all[objectKey{t.kind, at}] || t.Metadata.DeletionTimestamp != "" || s.IsTerminating(at.Namespace) {
		return nil
	}
	touch := fmt.Sprintf("annotate --overwrite %s karmada-guard.io/rebind=%d", kubectlName(t.resource, at), s.now.Unix())
	f := about(&policy.Object{Kind: t.kind.Kind, Namespace: at.Namespace, Name: at.Name},
		"is claimed by a propagation policy but has no binding, so it is on no member",
		"Karmada makes the binding again at any change to the template; run: kubectl "+touch)
	f.Since = t.Metadata.written()
	return findings{f}
}

// kubectlName names an object in a kubectl command.
func kubectlName(resource karmada.Resource, at karmada.Reference) string {
	name := message.ShellWord(resource.String() + "/" + at.Name)
	if at.Namespace == "" {
		return name
	}
	return "--namespace " + message.ShellWord(at.Namespace) + " " + name
}
