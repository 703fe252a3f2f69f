package policy

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// Owner is one of an object's ownerReferences.
type Owner struct {
	APIVersion, Kind, Name, UID string
}

// is tells the owner from a later object of the same name.
func (o Owner) is(uid string) bool { return uid == "" || uid == o.UID }

type ownerKind struct{ apiVersion, kind string }

func (k ownerKind) ownerOf(o *Object) (Owner, bool) {
	for _, owner := range o.Owners {
		if owner.APIVersion == k.apiVersion && owner.Kind == k.kind {
			return owner, true
		}
	}
	return Owner{}, false
}

// owns is ownerOf in CEL, for the object being deleted. A long list is left to the guard, for the cost limit's sake.
func (k ownerKind) owns() string {
	const owners = "oldObject.metadata.ownerReferences"
	return cel.All("has("+owners+")", cel.Any("size("+owners+") > 1000",
		fmt.Sprintf("%s.exists(o, o.kind == %s && o.apiVersion == %s)", owners, cel.Quote(k.kind), cel.Quote(k.apiVersion))))
}

const hasOwner = "size(oldObject.metadata.?ownerReferences.orValue([])) > 0"
