package policy

import (
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// Operation is an admission request's verb.
type Operation string

// The operations that the guard registers for.
const (
	Create Operation = "CREATE"
	Update Operation = "UPDATE"
	Delete Operation = "DELETE"
)

// Request is one write. Object is nil on Delete, and Old is nil on Create.
type Request struct {
	Operation   Operation
	Resource    karmada.Resource
	Subresource string
	User        string
	Object, Old *Object
	// SameManifests is true if an update leaves a Work's manifests as they were, labels and annotations aside.
	// It is worked out only for a Work that holds a Secret.
	SameManifests bool
	// These give the shape of a deletion. One of a whole collection is not Named.
	Named, SetsPropagation, SetsPreconditions bool
	Lookups                                   Lookups
}

// Subject returns the object that the request is about.
func (r Request) Subject() *Object {
	if r.Operation == Delete {
		return r.Old
	}
	return r.Object
}

// WasStored is true if the previous version had the key already.
func (r Request) WasStored(e Edit) bool { return r.Old != nil && r.Old.Has(e.Field, e.Key) }

// Terminating requests pass every rule. Refusing any step of a deletion that has begun would leave it hanging.
func (r Request) Terminating() bool {
	return r.Object != nil && r.Object.Terminating || r.Old != nil && r.Old.Terminating
}
