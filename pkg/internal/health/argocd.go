package health

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// lookForTrackingLabel tells Argo CD's label from a Helm chart's by what else is there.
// Under either of its other tracking methods, Argo CD annotates all that it applies, except CRDs.
func lookForTrackingLabel(s *Snapshot, claimed item) findings {
	m, kind := &claimed.template.Metadata, claimed.template.kind.Kind
	if m.Labels[rules.ArgoStockLabel] == "" || m.Annotations[rules.ArgoTrackingID] != "" || kind == "CustomResourceDefinition" {
		return nil
	}
	for _, entry := range m.ManagedFields {
		if strings.HasPrefix(entry.Manager, "argocd") {
			s.labelTracked = append(s.labelTracked, &policy.Object{Kind: kind, Namespace: m.Namespace, Name: m.Name})
			break
		}
	}
	return nil
}

// trackingLabel makes one finding, since one setting is the remedy for them all.
func trackingLabel(s *Snapshot) findings {
	x := &s.Policy.Exclusions
	if _, excluded := x.Excludes(policy.Labels, rules.ArgoStockLabel); excluded || len(s.labelTracked) == 0 {
		return nil
	}
	detail := fmt.Sprintf("is one of %d templates that Argo CD tracks by the label %s, which reaches the members; "+
		"an Application of the same name that targets a member would prune the copies", len(s.labelTracked), rules.ArgoStockLabel)
	if x.Keep.Labels.Matches(rules.ArgoStockLabel) {
		return notes(s.labelTracked[0].String() + " " + detail)
	}
	return findings{about(s.labelTracked[0], detail,
		"have Argo CD track by annotation, or add argocd-instance-label to exclusions.presets; if the members need the label, list it in exclusions.keep")}
}
