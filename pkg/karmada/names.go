package karmada

const (
	// InstallNamespace is the name that Karmada reserves for its install namespace.
	InstallNamespace = "karmada-system"
	// ClusterNamespace holds the heartbeats of pull members even where the credentials are elsewhere.
	ClusterNamespace = "karmada-cluster"
	// ExecutionPrefix and a cluster's name make the name of its execution space.
	ExecutionPrefix = "karmada-es-"

	// ExecutionFinalizer is on a Work. When Karmada handles it, it deletes the member's copy.
	ExecutionFinalizer = "karmada.io/execution-controller"
	// DependenciesFinalizer is on a workload's binding, until Karmada has taken it out of its dependencies' requiredBy.
	DependenciesFinalizer = "karmada.io/binding-dependencies-distributor"

	// WorkCRD is the one whose loss empties the members.
	WorkCRD = "works.work.karmada.io"
	// ClusterAPIService is registered by every installer, for a Service in the install namespace.
	ClusterAPIService = "v1alpha1.cluster.karmada.io"
)

const (
	// SystemLabel marks what Karmada creates for its own use.
	SystemLabel = "karmada.io/system"
	// CopyLabel marks a copy, which Karmada may overwrite and delete.
	CopyLabel = "karmada.io/managed"
	// SkipLabel keeps a namespace from being copied to every member.
	SkipLabel = "namespace.karmada.io/skip-auto-propagation"

	// ClaimedByLabel keeps every propagation policy from selecting an object, whatever its value.
	ClaimedByLabel = "resourcetemplate.karmada.io/claimed-by"

	// AppliedPlacementAnnotation is on a binding. While it is empty, the scheduler takes the placement for a new one.
	AppliedPlacementAnnotation = "policy.karmada.io/applied-placement"
	// ConflictResolutionAnnotation is on a manifest. With the value "overwrite", Karmada takes over a member's own object.
	ConflictResolutionAnnotation = "work.karmada.io/conflict-resolution"

	// ServiceIDLabel is on the binding of a Service that a MultiClusterService places, without a policy.
	ServiceIDLabel = "multiclusterservice.karmada.io/permanent-id"

	// InstructionLabel has the value Suppressed on a Work with which Karmada 1.12 or 1.13 collects objects from a member.
	// Later releases suspend such a Work.
	InstructionLabel = "propagation.karmada.io/instruction"
	// Suppressed is that value.
	Suppressed = "suppressed"

	// KeyListPrefix and "labels" or "annotations" make the annotation that lists a manifest's keys.
	KeyListPrefix = "resourcetemplate.karmada.io/managed-"
)

// The labels by which a policy claims a template and its binding, and the annotations that name the policy.
const (
	PolicyIDLabel               = "propagationpolicy.karmada.io/permanent-id"
	ClusterPolicyIDLabel        = "clusterpropagationpolicy.karmada.io/permanent-id"
	PolicyNameAnnotation        = "propagationpolicy.karmada.io/name"
	ClusterPolicyNameAnnotation = "clusterpropagationpolicy.karmada.io/name"
)

// The annotations in which a Work names its binding.
const (
	BindingNamespaceAnnotation   = "resourcebinding.karmada.io/namespace"
	BindingNameAnnotation        = "resourcebinding.karmada.io/name"
	ClusterBindingNameAnnotation = "clusterresourcebinding.karmada.io/name"
)

// BindingLabels mark a Work that a propagation policy made.
var BindingLabels = [...]string{
	"resourcebinding.karmada.io/permanent-id",
	"clusterresourcebinding.karmada.io/permanent-id",
}
