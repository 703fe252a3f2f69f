package policy

import (
	"maps"
	"slices"
)

// Operation is an admission request's verb.
type Operation string

// The operations that the guard registers for.
const (
	Create Operation = "CREATE"
	Update Operation = "UPDATE"
	Delete Operation = "DELETE"
)

// Resource names a kind of API object, whatever its version.
type Resource struct {
	Group, Name string
}

// NamespaceResource is the core Namespace.
var NamespaceResource = Resource{Name: "namespaces"}

// Request is one write. Object is nil on Delete, and Old is nil on Create.
type Request struct {
	Operation   Operation
	Resource    Resource
	Subresource string
	User        string
	Object, Old *Object
	// SameManifests is true if an update leaves a Work's manifests as they were, labels and annotations aside.
	// It is worked out only for a Work that holds a Secret.
	SameManifests bool
	// These give the shape of a deletion. One of a whole collection is not Named.
	Named, SetsPropagation, SetsPreconditions bool
	Live                                      Live
}

// Subject returns the object that the request is about.
func (r Request) Subject() *Object {
	if r.Operation == Delete {
		return r.Old
	}
	return r.Object
}

// stored is true if the previous version had the key already.
func (r Request) stored(e Edit) bool { return r.Old != nil && r.Old.Has(e.Field, e.Key) }

// Refusing any step of a deletion that has begun would leave it hanging.
func (r Request) terminating() bool {
	return r.Object != nil && r.Object.Terminating || r.Old != nil && r.Old.Terminating
}

// Object is the little that the rules read of an API object.
type Object struct {
	APIVersion           string
	Group, Kind          string
	UID, ResourceVersion string
	Namespace, Name      string
	GenerateName         string
	Labels, Annotations  map[string]string
	// Applied holds the keys of Accurate's last server-side apply. It is nil if there was none.
	// The value is SharedField for a key that another field manager owns too.
	Applied     *Declaration
	Terminating bool
	// Created is in RFC 3339 and UTC, so that later is greater.
	Created string
	// Owners holds only Clusters and Namespaces. HasOwner is true for an owner of any kind.
	Owners   []Owner
	HasOwner bool
	// HasService is set for an APIService.
	HasService bool
	// Binding is set for a binding of either kind.
	Binding *Binding
	// ClusterNames is set for a propagation policy, and so is Preserved. It is by the name of the affinity group.
	// A policy with no groups has one, whose name is empty.
	ClusterNames map[string][]string
	// Override is set for an override policy.
	Override *Override

	// These are set for a Work.
	Suspended, Preserved bool
	// Conflicted is true if the member has its own object of that name, which Karmada leaves alone.
	Conflicted bool
	// Unapplied is true if Karmada says that it failed to write to the member.
	Unapplied bool
	Manifests []Object
}

// String names the object in a message.
func (o *Object) String() string {
	name := o.Name
	if name == "" && o.GenerateName != "" {
		name = o.GenerateName + "..."
	}
	if o.Namespace != "" {
		name = o.Namespace + "/" + name
	}
	kind := o.Kind
	if kind == "" {
		kind = "object"
	}
	return printable(kind) + " " + quoted(name)
}

// Field is one of the two metadata maps, by its JSON name.
type Field string

// The metadata maps.
const (
	Labels      Field = "labels"
	Annotations Field = "annotations"
)

// Fields lists both maps in the order in which edits are made.
var Fields = [...]Field{Labels, Annotations}

// Singular names one entry of the map.
func (f Field) Singular() string { return string(f[:len(f)-1]) }

// Key is a label's or an annotation's.
type Key struct {
	Field Field
	Name  string
}

func (k Key) String() string { return k.Field.Singular() + " " + quoted(k.Name) }

func sortedKeys[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}

// Keys returns one of the object's metadata maps.
func (o *Object) Keys(f Field) map[string]string {
	if f == Labels {
		return o.Labels
	}
	return o.Annotations
}

// Has reports whether the object has a key, whatever its value.
func (o *Object) Has(f Field, key string) bool {
	_, found := o.Keys(f)[key]
	return found
}
