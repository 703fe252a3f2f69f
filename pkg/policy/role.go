package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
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
	causeParent     = "inherited from its parent"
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
	// SkippedNamespaces reach no webhook, nor does anything in them. GKE warns of one that they can.
	SkippedNamespaces = []string{"kube-system", "kube-node-lease"}
	// DefaultInstall is the name that Karmada reserves for its install namespace.
	DefaultInstall = Pattern{Text: "karmada-system", Source: builtIn}
	// DefaultCluster holds the heartbeats of pull members even where the credentials are elsewhere.
	DefaultCluster = Pattern{Text: "karmada-cluster", Source: builtIn}
)

// Namespaces says which namespaces are managed, and how.
type Namespaces struct {
	Install, Cluster  Patterns
	Ignore, Propagate Patterns
	// Protect names ordinary namespaces whose deletion is refused.
	Protect Patterns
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
	Omitted Omitted `json:"omitted,omitzero"`
}

// Discovers is true where there are names to discover. SystemLabel counts on either site.
func (p *Policy) Discovers() bool { return p.Namespaces.Discover && p.Site == ControlPlane }

// Role returns the namespace's role, and the config entry or discovery that gives it.
func (p *Policy) Role(namespace *Object) (role Role, cause string) {
	role, cause = p.roleAmong(p.Discovered, namespace)
	if inherited := p.Discovered.Inherited[namespace.Name]; role == "" && inherited != "" && !p.ignores(namespace.Name) {
		return inherited, causeParent
	}
	if role == "" {
		return p.roleByLabel(namespace)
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
	if has(discovered.Install, name) {
		return InstallRole, causeAPIService
	}
	if execution {
		return "", ""
	}
	if pattern, found := n.Cluster.find(name); found {
		return ClusterRole, pattern.Source
	}
	if has(discovered.Cluster, name) {
		return ClusterRole, causeClusters
	}
	// A join creates the namespace before any Cluster refers to it.
	if n.Discover && namespace.Labels[SystemLabel] == "true" && namespace.Labels[CopyLabel] != "true" {
		return ClusterRole, causeLabel
	}
	return "", ""
}

// roleExpression is Role in CEL, for the variables name and labels.
func (p *Policy) roleExpression(inherited map[string]Role) string {
	n := &p.Namespaces
	matches := func(patterns Patterns) string { return patterns.match("name").Expression }
	inheriting := func(role Role) string {
		return cel.In("name", slices.DeleteFunc(sortedKeys(inherited), func(name string) bool { return inherited[name] != role }))
	}
	execution := fmt.Sprintf("name.startsWith(%s)", cel.Quote(ExecutionPrefix))
	createdByKarmada := cel.All(cel.HasValue("labels", SystemLabel, "true"), cel.Not(cel.HasValue("labels", CopyLabel, "true")))
	var role string
	for _, rule := range []struct {
		when string
		role Role
	}{
		{cel.Any(matches(NeverManaged), matches(n.Ignore)), ""},
		{cel.All(cel.Bool(p.Site == ControlPlane), execution), ExecutionRole},
		{cel.Any(matches(n.Install), cel.In("name", p.Discovered.Install)), InstallRole},
		{cel.All(cel.Any(cel.Bool(p.Site == ControlPlane), cel.Not(execution)),
			cel.Any(matches(n.Cluster), cel.In("name", p.Discovered.Cluster), cel.All(cel.Bool(n.Discover), createdByKarmada))), ClusterRole},
		{inheriting(InstallRole), InstallRole},
		{inheriting(ClusterRole), ClusterRole},
		{inheriting(ExecutionRole), ExecutionRole},
	} {
		if rule.when != cel.False {
			role += fmt.Sprintf("%s ? %s : ", rule.when, cel.Quote(string(rule.role)))
		}
	}
	return role + `""`
}

// withRole evaluates body with the variables name, labels and role bound for the namespace in object.
func withRole(object, role, body string) string {
	name := fmt.Sprintf(`has(%[1]s.metadata.name) ? %[1]s.metadata.name : %[1]s.metadata.?generateName.orValue("") + %[2]s`,
		object, cel.Quote(UnknownSuffix))
	// Names are validated only after mutation, and a huge one would exceed the cost limit.
	const implausible = "size(name) > 253"
	return cel.Let("name", name, cel.Any(implausible,
		cel.Let("labels", object+".metadata.?labels.orValue({})",
			cel.Let("role", role, body))))
}

func (p *Policy) ignores(name string) bool {
	return NeverManaged.Matches(name) || p.Namespaces.Ignore.Matches(name)
}

// isExecutionSpace is false for one that the config ignores, so that its Works are as open as it is.
func (p *Policy) isExecutionSpace(name string) bool {
	return strings.HasPrefix(name, ExecutionPrefix) && !p.ignores(name)
}

// executionSpaceExpression is isExecutionSpace in CEL.
func (p *Policy) executionSpaceExpression(name string) string {
	ignored := p.Namespaces.Ignore.match("name").Expression
	return cel.Let("name", name, cel.All("name.startsWith("+cel.Quote(ExecutionPrefix)+")", cel.Not(ignored)))
}

// resolvedRole is a namespace's role, and how it came by it.
type resolvedRole struct {
	role  Role
	cause string
	// ancestor is set if the role is inherited, and names the namespace that has it in its own right.
	ancestor string
}

// maxDepth ends the walk up a tree whose labels form a cycle.
const maxDepth = 64

// resolveRole is Role for a request. It walks up the tree itself, since a
// sub-namespace is created before anything can have listed it.
func (p *Policy) resolveRole(namespace *Object, live Live) (resolvedRole, error) {
	role, cause, err := p.ownLiveRole(namespace, live)
	if role != "" || err != nil {
		return resolvedRole{role: role, cause: cause}, err
	}
	var byLabel resolvedRole
	byLabel.role, byLabel.cause = p.roleByLabel(namespace)
	for range maxDepth {
		parent := p.Parent(namespace)
		if parent == "" || p.ignores(namespace.nameOrPrefix()) {
			break
		}
		if role, _ = p.roleAmong(p.Discovered, &Object{Name: parent}); role == "" {
			if namespace, err = live.Namespace(parent); namespace == nil || err != nil {
				return resolvedRole{}, err
			}
			role, _, err = p.ownLiveRole(namespace, live)
		}
		if role != "" || err != nil {
			return resolvedRole{role: role, cause: causeParent, ancestor: parent}, err
		}
	}
	return byLabel, nil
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
