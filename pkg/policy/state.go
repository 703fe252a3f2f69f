package policy

import "slices"

// State is a Live with fixed answers. The zero value is an empty cluster.
type State struct {
	LiveClusters []string
	// These are by the namespace's name.
	Declarations map[string]Declaration
	Accounts     map[string][]string
	Namespaces   map[string]*Object
	Discovered   Discovered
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

// Labelled implements Live.
func (s State) Labelled(key, value string) ([]*Object, error) {
	var found []*Object
	for _, namespace := range s.Namespaces {
		if actual, has := namespace.Labels[key]; has && (value == "" || value == actual) {
			found = append(found, namespace)
		}
	}
	return found, nil
}

// SubNamespace implements Live.
func (s State) SubNamespace(_, name string) (Declaration, error) { return s.Declarations[name], nil }

// Hierarchy implements Live.
func (s State) Hierarchy(namespace string) (Declaration, error) {
	return s.Declarations[namespace], nil
}
