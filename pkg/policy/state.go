package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// State gives fixed answers to the Lookups. The zero value is an empty cluster.
type State struct {
	LiveClusters []string
	// These are by the namespace's name.
	Declarations map[string]Declaration
	Accounts     map[string][]string
	Namespaces   map[string]*Object
	Discovered   Discovered
	// Clusters is by name, and adds to LiveClusters.
	Clusters        map[string]*karmada.Cluster
	Bindings, Works map[karmada.Reference]*Object
	Objects         map[karmada.Resource][]karmada.Reference
	// Contents are what Find looks through.
	Contents map[karmada.Resource][]*Object
	// UnlockedPolicies are propagation policies.
	UnlockedPolicies []karmada.Reference
}

// ClusterIsLive implements Lookups.
func (s State) ClusterIsLive(name string) (bool, error) {
	cluster, _ := s.Cluster(name)
	return cluster != nil && !cluster.Terminating, nil
}

// JoinedThrough implements Lookups.
func (s State) JoinedThrough(string) ([]string, error) { return s.Discovered.Cluster, nil }

// SystemAccounts implements Lookups.
func (s State) SystemAccounts(namespace string) ([]string, error) { return s.Accounts[namespace], nil }

// Namespace implements Lookups.
func (s State) Namespace(name string) (*Object, error) { return s.Namespaces[name], nil }

// Remembered implements Lookups.
func (s State) Remembered() (Discovered, error) { return s.Discovered, nil }

// Labelled implements Lookups.
func (s State) Labelled(key, value string) ([]*Object, error) {
	var found []*Object
	for _, namespace := range s.Namespaces {
		if actual, has := namespace.Labels[key]; has && (value == "" || value == actual) {
			found = append(found, namespace)
		}
	}
	return found, nil
}

// SubNamespace implements Lookups.
func (s State) SubNamespace(_, name string) (Declaration, error) { return s.Declarations[name], nil }

// Hierarchy implements Lookups.
func (s State) Hierarchy(namespace string) (Declaration, error) {
	return s.Declarations[namespace], nil
}

// Cluster implements Lookups.
func (s State) Cluster(name string) (*karmada.Cluster, error) {
	if s.Clusters[name] == nil && slices.Contains(s.LiveClusters, name) {
		return &karmada.Cluster{Name: name}, nil
	}
	return s.Clusters[name], nil
}

// ReferredTo implements Lookups.
func (s State) ReferredTo(secret karmada.Reference) (bool, error) {
	for _, cluster := range s.Clusters {
		if slices.Contains(cluster.Secrets, secret) {
			return true, nil
		}
	}
	return false, nil
}

// Binding implements Lookups.
func (s State) Binding(at karmada.Reference) (*Object, error) { return s.Bindings[at], nil }

// Work implements Lookups.
func (s State) Work(at karmada.Reference) (*Object, error) { return s.Works[at], nil }

// WorksOf implements Lookups.
func (s State) WorksOf(binding *Object, member string) (found []*Object, err error) {
	for _, work := range s.Works {
		if at, isBound := work.BoundBy(); isBound && at == binding.Reference() && work.Member() == member {
			found = append(found, work)
		}
	}
	return found, nil
}

// Exists implements Lookups.
func (s State) Exists(resource karmada.Resource, at karmada.Reference) (bool, error) {
	return slices.Contains(s.Objects[resource], at), nil
}

// ServiceAccounts implements Lookups.
func (s State) ServiceAccounts(namespace string) (names []string, err error) {
	for _, account := range s.Objects[karmada.ServiceAccounts] {
		if account.Namespace == namespace {
			names = append(names, account.Name)
		}
	}
	return names, nil
}

// MissingClusters implements Lookups.
func (s State) MissingClusters(names []string) (missing, live []string, err error) {
	for _, name := range slices.Concat(s.LiveClusters, slices.Sorted(maps.Keys(s.Clusters))) {
		if isLive, _ := s.ClusterIsLive(name); isLive {
			live = append(live, name)
		}
	}
	missing = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(live, name) })
	return missing, live, nil
}

// PolicyIsUnlocked implements Lookups.
func (s State) PolicyIsUnlocked(at karmada.Reference) (bool, error) {
	return slices.Contains(s.UnlockedPolicies, at), nil
}

// HasWorks implements Lookups.
func (s State) HasWorks(namespace string) (bool, error) {
	return slices.ContainsFunc(s.Objects[karmada.Works], func(work karmada.Reference) bool { return work.Namespace == namespace }), nil
}

// HasChildren implements Lookups. It leaves the answer to Labelled.
func (State) HasChildren(_, _ string) (found, known bool) { return false, false }

// Find implements Lookups.
func (s State) Find(search Search) (found []*Object, err error) {
	for resource, objects := range s.Contents {
		for _, o := range objects {
			inScope := search.Namespace == "" || search.Namespace == o.Namespace
			if inScope && search.Covers(resource, o.Namespace != "") && search.Matches(resource, o) {
				found = append(found, o)
			}
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return strings.Compare(a.String(), b.String()) })
	return found, nil
}

// Err implements Lookups.
func (State) Err() error { return nil }
