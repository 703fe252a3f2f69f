// Package policy holds every rule of the guard. It does no I/O, reads no clock
// and logs nothing, so admission, offline checks and the generated match
// conditions can all be derived from it.
package policy

// Policy is a validated configuration, with the names discovered so far. It is never changed once in use.
type Policy struct {
	// Hash tells one configuration from another.
	Hash string
	// Settings is the configuration with its defaults, in JSON. The hash is of this.
	Settings      string
	Site          Site
	Namespaces    Namespaces
	Exclusions    Exclusions
	Protection    Protection
	Accurate, HNC Propagator
	// Copiers are the config's own.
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
	// ControlPlane is karmada-apiserver, which runs no pods.
	ControlPlane Site = "ControlPlane"
	// Cluster is any other: a host or a member.
	Cluster Site = "Cluster"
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
