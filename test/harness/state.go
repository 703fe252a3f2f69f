package harness

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// State answers the policy's lookups from fixed values, for tests without an API server.
type State struct {
	LiveClusters []string
	Accounts     map[string][]string
	Namespaces   map[string]*policy.Object
	Discovered   policy.Discovered
}

// ClusterIsLive implements policy.Live.
func (s State) ClusterIsLive(name string) (bool, error) {
	return slices.Contains(s.LiveClusters, name), nil
}

// SystemAccounts implements policy.Live.
func (s State) SystemAccounts(namespace string) ([]string, error) { return s.Accounts[namespace], nil }

// Namespace implements policy.Live.
func (s State) Namespace(name string) (*policy.Object, error) { return s.Namespaces[name], nil }

// Remembered implements policy.Live.
func (s State) Remembered() (policy.Discovered, error) { return s.Discovered, nil }
