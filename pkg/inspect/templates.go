package inspect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var _ = register(topic[[]*policy.Object]{
	order:      190,
	what:       "the templates that policies claim",
	applies:    onControlPlane,
	after:      bindings.source,
	read:       readTemplates,
	itemChecks: templateChecks,
	checks:     checks[[]*policy.Object]{{"tracking-label", inAudit, trackingLabel}},
})

var templateChecks = checks[*template]{{"missing-binding", inAudit, missingBinding}}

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

// readTemplates keeps only the names of those that Argo CD tracks by its stock label.
func readTemplates(ctx context.Context, s *Snapshot) (labelTracked []*policy.Object, _ error) {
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
			return nil, err
		}
	}
	resources, err := s.client.ResolveKinds(ctx, slices.Collect(maps.Keys(kinds)))
	errs := []error{err}
	for _, kind := range slices.SortedFunc(maps.Keys(resources), compareKinds) {
		for _, label := range []string{karmada.PolicyIDLabel, karmada.ClusterPolicyIDLabel} {
			errs = append(errs, eachAs(ctx, s.client.ObjectsOf(resources[kind]).MetadataOnly(), label, func(t *template) {
				t.kind, t.resource, t.isDue = kind, resources[kind].Resource, claims[t.Metadata.Labels[label]]
				t.isDue = t.isDue && t.Metadata.Labels[karmada.ClaimedByLabel] == ""
				templateChecks.run(s, t)
				if t.isTrackedByLabel() {
					labelTracked = append(labelTracked, &policy.Object{Kind: kind.Kind, Namespace: t.Metadata.Namespace, Name: t.Metadata.Name})
				}
			}))
		}
	}
	return labelTracked, errors.Join(errs...)
}

func compareKinds(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }

func missingBinding(s *Snapshot, t *template) findings {
	at := karmada.Reference{Namespace: t.Metadata.Namespace, Name: t.Metadata.Name}
	boundGroup, isNameTaken := bindings.data(s).groups[objectKey{t.kind, at}.withoutGroup()]
	if !t.isDue || isNameTaken && boundGroup == t.kind.Group || t.Metadata.DeletionTimestamp != "" || s.IsTerminating(at.Namespace) {
		return nil
	}
	touch := fmt.Sprintf("annotate --overwrite %s karmada-guard.io/rebind=%d", kubectlName(t.resource, at), s.now.Unix())
	f := about(&policy.Object{Kind: t.kind.Kind, Namespace: at.Namespace, Name: at.Name},
		"is claimed by a propagation policy but has no binding, so it is on no member",
		"Karmada makes the binding again at any change to the template; run: kubectl "+touch)
	if isNameTaken {
		f.Remedy = fmt.Sprintf("Karmada names a binding after the kind alone, and the %s of that name in API group %q has it; "+
			"give one of the two another name", t.kind.Kind, boundGroup)
	}
	f.since = t.Metadata.written()
	return findings{f}
}

// isTrackedByLabel tells Argo CD's label from a Helm chart's by what else is there.
// Under either of its other tracking methods, Argo CD annotates all that it applies, except CRDs.
func (t *template) isTrackedByLabel() bool {
	m := &t.Metadata
	if m.Labels[rules.ArgoStockLabel] == "" || m.Annotations[rules.ArgoTrackingID] != "" || t.kind.Kind == "CustomResourceDefinition" {
		return false
	}
	for _, entry := range m.ManagedFields {
		if strings.HasPrefix(entry.Manager, "argocd") {
			return true
		}
	}
	return false
}

// trackingLabel makes one finding, since one setting is the remedy for them all.
func trackingLabel(s *Snapshot, labelTracked []*policy.Object) findings {
	x := &s.Policy.Exclusions
	if _, excluded := x.Excludes(policy.Labels, rules.ArgoStockLabel); excluded || len(labelTracked) == 0 {
		return nil
	}
	detail := fmt.Sprintf("is one of %d templates that Argo CD tracks by the label %s, which reaches the members; "+
		"an Application of the same name that targets a member would prune the copies", len(labelTracked), rules.ArgoStockLabel)
	if x.Keep.Labels.Matches(rules.ArgoStockLabel) {
		return notes(labelTracked[0].String() + " " + detail)
	}
	return findings{about(labelTracked[0], detail,
		"have Argo CD track by annotation, or add argocd-instance-label to exclusions.presets; if the members need the label, list it in exclusions.keep")}
}
