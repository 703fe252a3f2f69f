package policy

import "slices"

// State is a Live with fixed answers. The zero value is an empty cluster.
type State struct {
	LiveClusters []string
	// Accounts and Namespaces are by the namespace's name.
	Accounts   map[string][]string
	Namespaces map[string]*Object
	Discovered Discovered
}

// ClusterIsLive implements Live.
func (s State) ClusterIsLive(name string) (bool, error) {
	return slices.Contains(s.LiveClusters, name), nil
}

// JoinedThrough implements Live.
func (s State) JoinedThrough(string) ([]string, error) { return s.Discovered.Cluster, nil }

// SystemAccounts implements Live.
func (s State) SystemAccounts(namespace string) ([]string, error) { return s.Accounts[namespace], nil }

// Namespace implements Live.
func (s State) Namespace(name string) (*Object, error) { return s.Namespaces[name], nil }

// Remembered implements Live.
func (s State) Remembered() (Discovered, error) { return s.Discovered, nil }
