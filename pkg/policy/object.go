package policy

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

const (
	// AccurateManager is Accurate's field manager.
	AccurateManager = "accurate-controller"
	// SharedField is a value of Object.Applied.
	SharedField = "shared"
)

// Object is the little that the rules read of an API object.
type Object struct {
	APIVersion           string
	Group, Kind          string
	UID, ResourceVersion string
	Namespace, Name      string
	GenerateName         string
	Generation           int64
	Labels, Annotations  map[string]string
	// Applied holds the keys of Accurate's last server-side apply. It is nil if there was none.
	// The value is SharedField for a key that another field manager owns too.
	Applied     *Declaration
	Terminating bool
	// Created is in RFC 3339 and UTC, so that later is greater.
	Created string
	// Owners holds only Clusters and Namespaces. OwnerCount counts those of any kind.
	Owners     []Owner
	OwnerCount int
	// HasService is set for an APIService, and HasStorageClass for a claim.
	HasService, HasStorageClass bool
	// Binding is set for a binding of either kind.
	Binding *karmada.Binding
	// ClusterNames is set for a propagation policy, and so is Preserved. It is by the name of the affinity group.
	// A policy with no groups has one, whose name is empty.
	ClusterNames map[string][]string
	// Override is set for an override policy.
	Override *Override

	// These are set for a Work.
	Suspended, Preserved bool
	// ExecutionFinalizer is one more than the index of karmada.ExecutionFinalizer, and 0 without it.
	ExecutionFinalizer int
	// Conflicted is true if the member has its own object of that name, which Karmada leaves alone.
	Conflicted bool
	// Unapplied is true if Karmada says that it failed to write to the member, and OnMember if it says that it did.
	Unapplied, OnMember bool
	Manifests           []Object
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
	return message.Printable(kind) + " " + message.Quote(name)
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

// Owner is one of an object's ownerReferences.
type Owner struct {
	APIVersion, Kind, Name, UID string
	// Index is its place in the list.
	Index int
}

// Is tells the owner from a later object of the same name.
func (o Owner) Is(uid string) bool { return uid == "" || uid == o.UID }

// Skipped is true for one of the SkippedNamespaces, and for what is in one.
func (o *Object) Skipped() bool {
	return slices.Contains(SkippedNamespaces, o.Namespace) || o.Kind == "Namespace" && slices.Contains(SkippedNamespaces, o.Name)
}

// IsSecret is true for a core Secret.
func (o *Object) IsSecret() bool { return o.Group == "" && o.Kind == "Secret" }

// IsClaim is true for a PersistentVolumeClaim.
func (o *Object) IsClaim() bool { return o.Group == "" && o.Kind == "PersistentVolumeClaim" }

// IsSystemSecret is true for a Secret that Karmada made, as it does for each join.
func (o *Object) IsSystemSecret() bool {
	return o.IsSecret() && o.Labels[karmada.SystemLabel] == "true"
}

// NameOrPrefix ends in UnknownSuffix for an object whose name is yet to be generated.
func (o *Object) NameOrPrefix() string {
	if o.Name == "" {
		return o.GenerateName + UnknownSuffix
	}
	return o.Name
}

// Reference is where the object is.
func (o *Object) Reference() karmada.Reference {
	return karmada.Reference{Namespace: o.Namespace, Name: o.Name}
}
