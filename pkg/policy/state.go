package policy

import "slices"

// State is a Live, with its Details and Fleet, that gives fixed answers. The zero value is an empty cluster.
type State struct {
	LiveClusters []string
	// These are by the namespace's name.
	Declarations map[string]Declaration
	Accounts     map[string][]string
	Namespaces   map[string]*Object
	Discovered   Discovered
	// Clusters is by name, and adds to LiveClusters.
	Clusters map[string]*Member
	Bindings map[Reference][]string
	Objects  map[Resource][]Reference
	// UnlockedPolicies are propagation policies.
	UnlockedPolicies []Reference
}

// ClusterIsLive implements Live.
func (s State) ClusterIsLive(name string) (bool, error) {
	cluster, _ := s.Cluster(name)
	return cluster != nil && !cluster.Terminating, nil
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

// Cluster implements Details.
func (s State) Cluster(name string) (*Member, error) {
	if s.Clusters[name] == nil && slices.Contains(s.LiveClusters, name) {
		return &Member{Name: name}, nil
	}
	return s.Clusters[name], nil
}

// ReferredTo implements Details.
func (s State) ReferredTo(secret Reference) (bool, error) {
	for _, cluster := range s.Clusters {
		if slices.Contains(cluster.Secrets, secret) {
			return true, nil
		}
	}
	return false, nil
}

// BoundTo implements Details.
func (s State) BoundTo(namespace, binding string) ([]string, error) {
	return s.Bindings[Reference{namespace, binding}], nil
}

// Exists implements Details.
func (s State) Exists(resource Resource, at Reference) (bool, error) {
	return slices.Contains(s.Objects[resource], at), nil
}

// ServiceAccounts implements Details.
func (s State) ServiceAccounts(namespace string) (names []string, err error) {
	for _, account := range s.Objects[serviceAccounts] {
		if account.Namespace == namespace {
			names = append(names, account.Name)
		}
	}
	return names, nil
}

// MissingClusters implements Fleet.
func (s State) MissingClusters(names []string) (missing, live []string, err error) {
	for _, name := range slices.Concat(s.LiveClusters, sortedKeys(s.Clusters)) {
		if isLive, _ := s.ClusterIsLive(name); isLive {
			live = append(live, name)
		}
	}
	return without(names, live), live, nil
}

// PolicyIsUnlocked implements Fleet.
func (s State) PolicyIsUnlocked(at Reference) (bool, error) {
	return slices.Contains(s.UnlockedPolicies, at), nil
}

// HasWorks implements Fleet.
func (s State) HasWorks(namespace string) (bool, error) {
	return slices.ContainsFunc(s.Objects[WorkResource], func(work Reference) bool { return work.Namespace == namespace }), nil
}
