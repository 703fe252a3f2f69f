package policy

import (
	"regexp"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// CRDDeletion refuses to delete Karmada's CRDs. Admission never sees the objects that go with one.
const CRDDeletion Rule = "crd-deletion"

// CRDResource is the CustomResourceDefinition.
var CRDResource = Resource{Group: "apiextensions.k8s.io", Name: "customresourcedefinitions"}

// WorkCRD is the name of the one whose loss empties the members.
const WorkCRD = "works.work.karmada.io"

var (
	protectCRDs = setting{"protection.crds", func(p *Policy) Action { return p.Protection.CRDs }}
	// A CRD's name is its plural, then its group.
	karmadaCRD   = regexp.MustCompile(`^[^.]+\..+\.karmada\.io$`)
	isKarmadaCRD = "oldObject.metadata.name.matches(" + cel.Quote(karmadaCRD.String()) + ")"
)

var crdDeletion = rule{
	name:       CRDDeletion,
	setting:    protectCRDs,
	requests:   protectCRDs.covers(CRDResource, "v1"),
	validating: whileLocked(fixed(isKarmadaCRD), protectCRDs.denies, judgeCRDDeletion),
	verifyRights: func(*Policy) []Right {
		return []Right{{Resource: CRDResource, Name: WorkCRD, Verbs: []string{"get", "delete"}}}
	},
}

func judgeCRDDeletion(p *Policy, r Request) Decision {
	if !karmadaCRD.MatchString(r.Old.Name) {
		return Decision{}
	}
	loss := "is Karmada's, and deleting it deletes every object of that kind"
	if r.Old.Name == WorkCRD {
		loss += ", which removes every propagated object and namespace from every member"
	}
	return protectCRDs.protect(p, r, risk{loss: loss, wayOut: "to upgrade it, apply the new version over it; " + onPurpose})
}
