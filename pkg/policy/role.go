package policy

import (
	"slices"
	"strings"
)

// Role is what a managed namespace is to Karmada. It is empty for any other.
type Role string

// The roles, which are also the values of RoleLabel.
const (
	InstallRole   Role = "install"
	ClusterRole   Role = "cluster"
	ExecutionRole Role = "execution"
)

const (
	// SystemLabel marks what Karmada creates for its own use.
	SystemLabel = "karmada.io/system"
	// CopyLabel marks a copy, which Karmada may overwrite and delete.
	CopyLabel = "karmada.io/managed"

	causeAPIService = "discovered from Karmada's APIService"
	causeClusters   = "discovered from a Cluster's secret reference"
	causeLabel      = "discovered from the label " + SystemLabel
)

// ExecutionPrefix and a cluster's name make the name of its execution space.
const ExecutionPrefix = "karmada-es-"

// UnknownSuffix stands for the random part of a name that the API server has
// yet to generate. Only a * can match it.
const UnknownSuffix = "?"

var (
	// NeverManaged are Kubernetes' own namespaces.
	NeverManaged = builtInPatterns("default", "kube-system", "kube-public", "kube-node-lease")
	// DefaultInstall is the name that Karmada reserves for its install namespace.
	DefaultInstall = Pattern{Text: "karmada-system", Source: builtIn}
	// DefaultCluster holds the heartbeats of pull members even where the credentials are elsewhere.
	DefaultCluster = Pattern{Text: "karmada-cluster", Source: builtIn}
)

// Namespaces says which namespaces are managed, and how.
type Namespaces struct {
	Install, Cluster  Patterns
	Ignore, Propagate Patterns
	// Labels go on every managed namespace, besides the guard's own.
	Labels   map[string]string
	Deletion Action
	Discover bool
}

// Discovered holds the sorted names that Karmada's own objects refer to.
type Discovered struct {
	Install []string `json:"install,omitempty"`
	Cluster []string `json:"cluster,omitempty"`
	Trees
}

// Discovers is true where there are names to discover. SystemLabel counts on either site.
func (p *Policy) Discovers() bool { return p.Namespaces.Discover && p.Site == ControlPlane }

// Role returns the namespace's role, and the config entry or discovery that gives it.
func (p *Policy) Role(namespace *Object) (role Role, cause string) {
	role, cause = p.roleAmong(p.Discovered, namespace)
	if inherited := p.Discovered.Inherited[namespace.Name]; role == "" && inherited != "" && !p.ignores(namespace.Name) {
		return inherited, causeParent
	}
	return role, cause
}

func (p *Policy) roleAmong(discovered Discovered, namespace *Object) (role Role, cause string) {
	n, name := &p.Namespaces, namespace.nameOrPrefix()
	if p.ignores(name) {
		return "", ""
	}
	// This comes first, or a pattern such as karmada-* would hold up every unjoin.
	execution := strings.HasPrefix(name, ExecutionPrefix)
	if execution && p.Site == ControlPlane {
		return ExecutionRole, builtIn
	}
	if pattern, found := n.Install.find(name); found {
		return InstallRole, pattern.Source
	}
	if _, found := slices.BinarySearch(discovered.Install, name); found {
		return InstallRole, causeAPIService
	}
	if execution {
		return "", ""
	}
	if pattern, found := n.Cluster.find(name); found {
		return ClusterRole, pattern.Source
	}
	if _, found := slices.BinarySearch(discovered.Cluster, name); found {
		return ClusterRole, causeClusters
	}
	// A join creates the namespace before any Cluster refers to it.
	if n.Discover && namespace.Labels[SystemLabel] == "true" && namespace.Labels[CopyLabel] != "true" {
		return ClusterRole, causeLabel
	}
	return "", ""
}

func (p *Policy) ignores(name string) bool {
	return NeverManaged.Matches(name) || p.Namespaces.Ignore.Matches(name)
}

// ownLiveRole leaves out inheritance. The API server may have sent the request because
// a peer has discovered a name that this replica has yet to.
func (p *Policy) ownLiveRole(namespace *Object, live Live) (role Role, cause string, err error) {
	role, cause = p.roleAmong(p.Discovered, namespace)
	if !p.Discovers() || role != "" && cause != causeLabel || p.ignores(namespace.nameOrPrefix()) {
		return role, cause, nil
	}
	remembered, err := live.Remembered()
	switch {
	case err == nil:
		role, cause = p.roleAmong(remembered, namespace)
	case role == "":
		return "", "", err
	}
	return role, cause, nil
}

func (o *Object) nameOrPrefix() string {
	if o.Name == "" {
		return o.GenerateName + UnknownSuffix
	}
	return o.Name
}
