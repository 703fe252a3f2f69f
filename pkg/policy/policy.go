// Package policy has the compiled config, and says what a request and a decision are.
// It does no I/O, reads no clock and logs nothing.
package policy

// OwnName is that of the objects that the guard keeps in a cluster.
const OwnName = "karmada-guard"

// Policy is a validated configuration, with the names discovered so far. It is never changed once in use.
type Policy struct {
	// Hash tells one configuration from another.
	Hash string
	// Settings is the configuration with its defaults, in JSON. The hash is of this.
	Settings   string
	Site       Site
	Namespaces Namespaces
	Exclusions Exclusions
	Protection Protection
	// Copiers are those that are enabled: Accurate and HNC first, and then the entries of copiers.
	Copiers []*Copier
	// NotInherited holds the namespace keys that stay where they are declared.
	NotInherited KeyPatterns
	// Objects is protection.objects.
	Objects []ProtectedObjects

	Discovered Discovered
	// Held names the members that are known to be held, sorted.
	Held []string
}

// Site is the kind of API server that is guarded.
type Site string

const (
	// SiteControlPlane is karmada-apiserver, which runs no pods.
	SiteControlPlane Site = "ControlPlane"
	// SiteCluster is any other: a host or a member.
	SiteCluster Site = "Cluster"
)

// Action says what happens to a request that breaks a rule.
type Action string

// The actions. Strip applies to exclusions only, and Allow to Protection.
const (
	Strip Action = "Strip"
	Deny  Action = "Deny"
	Warn  Action = "Warn"
	Allow Action = "Allow"
)

// Protection says what becomes of each kind of accident on a control plane. An empty Action is Allow.
type Protection struct {
	CRDs, ClusterAPI, JoinSecrets, Works, Members Action
	Bindings, Placement                           Action
	// KeepData has claims, Namespaces and CRDs stay on a member until someone deletes them.
	KeepData bool
}

// OnControlPlane is true if that is the site.
func (p *Policy) OnControlPlane() bool { return p.Site == SiteControlPlane }
