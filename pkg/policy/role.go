package policy

import (
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
)

// Role is what a managed namespace is to Karmada. It is empty for any other.
type Role string

// The labels that the guard keeps on a managed namespace, besides karmada.SkipLabel.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	RoleLabel      = "karmada-guard.io/role"
)

// The roles, which are also the values of RoleLabel.
const (
	InstallRole   Role = "install"
	ClusterRole   Role = "cluster"
	ExecutionRole Role = "execution"
)

const (
	causeAPIService = "discovered from Karmada's APIService"
	causeClusters   = "discovered from a Cluster's secret reference"
	causeRoleLabel  = "its label " + RoleLabel
	causeParent     = "inherited from its parent"
	causeLabel      = "discovered from the label " + karmada.SystemLabel
)

// UnknownSuffix stands for the random part of a name that the API server has
// yet to generate. Only a * can match it.
const UnknownSuffix = "?"

var (
	// NeverManaged are Kubernetes' own namespaces.
	NeverManaged = match.BuiltIn("default", "kube-system", "kube-public", "kube-node-lease")
	// SkippedNamespaces reach no webhook, nor does anything in them. GKE warns of one that they can.
	SkippedNamespaces = []string{"kube-system", "kube-node-lease"}
)

// Namespaces says which namespaces are managed, and how.
type Namespaces struct {
	Install, Cluster  match.Patterns
	Ignore, Propagate match.Patterns
	// Protect names ordinary namespaces whose deletion is refused.
	Protect match.Patterns
	// Labels go on every managed namespace, besides the guard's own.
	Labels   map[string]string
	Deletion Action
	Discover bool
}

// Role returns the namespace's role, and the config entry or discovery that gives it.
func (p *Policy) Role(namespace *Object) (role Role, cause string) {
	role, cause = p.roleAmong(p.Discovered, namespace)
	if inherited := p.Discovered.Inherited[namespace.Name]; role == "" && inherited != "" && !p.Ignores(namespace.Name) {
		return inherited, causeParent
	}
	if role == "" {
		return p.RoleByLabel(namespace)
	}
	return role, cause
}

func (p *Policy) roleAmong(discovered Discovered, namespace *Object) (role Role, cause string) {
	n, name := &p.Namespaces, namespace.NameOrPrefix()
	if p.Ignores(name) {
		return "", ""
	}
	// This comes first, or a pattern such as karmada-* would hold up every unjoin.
	execution := strings.HasPrefix(name, karmada.ExecutionPrefix)
	if execution && p.OnControlPlane() {
		return ExecutionRole, match.SourceBuiltIn
	}
	if pattern, found := n.Install.Find(name); found {
		return InstallRole, pattern.Source
	}
	if has(discovered.Install, name) {
		return InstallRole, causeAPIService
	}
	if execution {
		return "", ""
	}
	if pattern, found := n.Cluster.Find(name); found {
		return ClusterRole, pattern.Source
	}
	if has(discovered.Cluster, name) {
		return ClusterRole, causeClusters
	}
	// A join creates the namespace before any Cluster refers to it.
	if n.Discover && namespace.Labels[karmada.SystemLabel] == "true" && namespace.Labels[karmada.CopyLabel] != "true" {
		return ClusterRole, causeLabel
	}
	return "", ""
}

// Ignores is true for a namespace that can be neither managed nor protected.
func (p *Policy) Ignores(name string) bool {
	return NeverManaged.Matches(name) || p.Namespaces.Ignore.Matches(name)
}

// IsExecutionSpace is false for one that the config ignores, so that its Works are as open as it is.
func (p *Policy) IsExecutionSpace(name string) bool {
	return strings.HasPrefix(name, karmada.ExecutionPrefix) && !p.Ignores(name)
}

// ResolvedRole is a namespace's role, and how it came by it.
type ResolvedRole struct {
	Role  Role
	Cause string
	// Ancestor is set if the role is inherited, and names the namespace that has it in its own right.
	Ancestor string
}

// maxDepth ends the walk up a tree whose labels form a cycle.
const maxDepth = 64

// ResolveRole is Role for a request. It walks up the tree itself, since a
// sub-namespace is created before anything can have listed it.
func (p *Policy) ResolveRole(namespace *Object, lookups Lookups) (ResolvedRole, error) {
	role, cause, err := p.OwnRole(namespace, lookups)
	if role != "" || err != nil {
		return ResolvedRole{Role: role, Cause: cause}, err
	}
	var byLabel ResolvedRole
	byLabel.Role, byLabel.Cause = p.RoleByLabel(namespace)
	for range maxDepth {
		parent := p.Parent(namespace)
		if parent == "" || p.Ignores(namespace.NameOrPrefix()) {
			break
		}
		if role, _ = p.roleAmong(p.Discovered, &Object{Name: parent}); role == "" {
			if namespace, err = lookups.Namespace(parent); namespace == nil || err != nil {
				return ResolvedRole{}, err
			}
			role, _, err = p.OwnRole(namespace, lookups)
		}
		if role != "" || err != nil {
			return ResolvedRole{Role: role, Cause: causeParent, Ancestor: parent}, err
		}
	}
	return byLabel, nil
}

// OwnRole leaves out inheritance. The API server may have sent the request because
// a peer has discovered a name that this replica has yet to.
func (p *Policy) OwnRole(namespace *Object, lookups Lookups) (role Role, cause string, err error) {
	role, cause = p.roleAmong(p.Discovered, namespace)
	if !p.Discovers() || role != "" && cause != causeLabel || p.Ignores(namespace.NameOrPrefix()) {
		return role, cause, nil
	}
	remembered, err := lookups.Remembered()
	switch {
	case err == nil:
		role, cause = p.roleAmong(remembered, namespace)
	case role == "":
		return "", "", err
	}
	return role, cause, nil
}

// RoleByLabel is for a guard that has yet to list what its predecessor could not store.
func (p *Policy) RoleByLabel(namespace *Object) (role Role, cause string) {
	role = Role(namespace.Labels[RoleLabel])
	// On a member, Karmada's copy of a namespace can have the label too.
	if !p.Discovered.Omitted.Names || p.Ignores(namespace.Name) || !p.OnControlPlane() && p.Parent(namespace) == "" ||
		role != InstallRole && role != ClusterRole && role != ExecutionRole {
		return "", ""
	}
	return role, causeRoleLabel
}

// Protects returns the entry of namespaces.protect that covers the namespace. A role wins over it.
func (p *Policy) Protects(namespace *Object) (cause string, found bool) {
	pattern, found := p.Namespaces.Protect.Find(namespace.Name)
	// Karmada must be able to take its copy off a member.
	isCopy := !p.OnControlPlane() && namespace.Labels[karmada.CopyLabel] == "true"
	return pattern.Source, found && !isCopy && !p.Ignores(namespace.Name)
}

// Guards is true if the namespace is managed or protected, or if one below it is.
func (p *Policy) Guards(namespace *Object) bool {
	role, _ := p.Role(namespace)
	_, protected := p.Protects(namespace)
	return role != "" || protected || has(p.Discovered.Cascading, namespace.Name)
}

// SkipsPropagation is true for a namespace that Karmada should not copy to members.
func (p *Policy) SkipsPropagation(namespace *Object) bool {
	role, _ := p.Role(namespace)
	return role != "" && !p.Namespaces.Propagate.Matches(namespace.Name)
}
