package rules

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

type ownerKind struct{ apiVersion, kind string }

func (k ownerKind) ownerOf(o *policy.Object) (policy.Owner, bool) {
	for _, owner := range o.Owners {
		if owner.APIVersion == k.apiVersion && owner.Kind == k.kind {
			return owner, true
		}
	}
	return policy.Owner{}, false
}

// ownsCEL is ownerOf in CEL, for the object being deleted. A long list is left to the guard, for the cost limit's sake.
func (k ownerKind) ownsCEL() string {
	const owners = "oldObject.metadata.ownerReferences"
	return match.All("has("+owners+")", match.Any("size("+owners+") > 1000",
		fmt.Sprintf("%s.exists(o, o.kind == %s && o.apiVersion == %s)", owners, match.Quote(k.kind), match.Quote(k.apiVersion))))
}
