package policy

// Role is what a managed namespace is to Karmada. It is empty for any other.
type Role string

// The roles, which are also the values of RoleLabel.
const (
	InstallRole Role = "install"
	ClusterRole Role = "cluster"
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

	executionSpaces = builtInPatterns(ExecutionPrefix + "*")
)

// Namespaces says which namespaces are managed, and how.
type Namespaces struct {
	Install, Cluster  Patterns
	Ignore, Propagate Patterns
	// Labels go on every managed namespace, besides the guard's own.
	Labels   map[string]string
	Deletion Action
}

// Role returns the namespace's role and the config entry that gives it.
func (p *Policy) Role(namespace *Object) (role Role, cause string) {
	n, name := &p.Namespaces, namespace.nameOrPrefix()
	// A pattern such as karmada-* must not hold up an unjoin.
	if NeverManaged.Matches(name) || n.Ignore.Matches(name) || executionSpaces.Matches(name) {
		return "", ""
	}
	if pattern, found := n.Install.find(name); found {
		return InstallRole, pattern.Source
	}
	if pattern, found := n.Cluster.find(name); found {
		return ClusterRole, pattern.Source
	}
	return "", ""
}

func (o *Object) nameOrPrefix() string {
	if o.Name == "" {
		return o.GenerateName + UnknownSuffix
	}
	return o.Name
}
