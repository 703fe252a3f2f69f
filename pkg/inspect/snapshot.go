package inspect

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// errNotKarmada is for a server that shows no trace of Karmada.
var errNotKarmada = errors.New("this API server has no Works, so it is not a Karmada control plane; " +
	"check the kubeconfig, or set site: Cluster")

// Snapshot is what every topic may use. Each keeps its own data apart.
type Snapshot struct {
	// Policy has the discovered names, and is nil if there is no config to judge by.
	Policy *policy.Policy
	// Namespaces is sorted by name.
	Namespaces []*policy.Object
	// State has the namespaces and the Clusters, by name. Clusters is nil unless they were listed.
	policy.State
	// ClustersErr is nil if the Cluster API is missing.
	ClustersErr           error
	NoClusterAPI, NoWorks bool
	discoveryErr          error

	// namespace is empty unless the status is of one. assumesConfig is set if its user could not read the config.
	namespace     string
	assumesConfig bool
	// guard is set for status and pause, unless the user of a namespace's status may not read it.
	guard *guard
	// readsMembers is set for an audit that reads the copies on the members too.
	readsMembers bool

	// now is when the namespaces had been read, by the API server's clock.
	now    time.Time
	client *cluster.Client
	// lookups is for the few questions that only a suspect object raises.
	lookups func() policy.Lookups
	run
}

// nextPage is for a list with nothing to do between its pages.
func nextPage() error { return nil }

func onControlPlane(s *Snapshot) bool { return s.Policy.OnControlPlane() }

func newSnapshot(ctx context.Context, client *cluster.Client) *Snapshot {
	return &Snapshot{
		State:   policy.State{Namespaces: map[string]*policy.Object{}},
		client:  client,
		lookups: func() policy.Lookups { return client.Lookups(ctx, cluster.RequestTimeout) },
	}
}

// Read gets what every command needs: the namespaces, the Clusters, and the names that a guard would discover.
// With a nil policy it reads nothing.
func Read(ctx context.Context, client *cluster.Client, p *policy.Policy) (*Snapshot, error) {
	s := newSnapshot(ctx, client)
	if p == nil {
		return s, nil
	}
	err := client.Objects(karmada.Namespaces).Each(ctx, "", func(namespace *policy.Object) {
		// The items of a built-in list have no kind.
		namespace.Kind, s.State.Namespaces[namespace.Name] = "Namespace", namespace
	}, nextPage)
	if err != nil {
		return nil, err
	}
	s.now = client.Now()
	s.Namespaces, s.Policy = sorted(s.State.Namespaces), new(*p)
	if onControlPlane(s) {
		s.readControlPlane(ctx)
	}
	s.Policy = s.Policy.WithTreesOf(s.State.Namespaces)
	s.Discovered = s.Policy.Discovered
	return s, nil
}

func (s *Snapshot) readControlPlane(ctx context.Context) {
	// The default namespace holds no Works, so this costs nothing.
	noWorks := s.client.Objects(karmada.Works).In(metav1.NamespaceDefault).MetadataOnly()
	s.NoWorks = apierrors.IsNotFound(noWorks.Each(ctx, "", func(*policy.Object) {}, nextPage))

	s.Clusters, s.ClustersErr = s.client.Clusters(ctx)
	if s.Policy.Discovers() {
		// After a failure, this is what the guard remembers.
		s.Policy.Discovered, s.discoveryErr = s.client.Discover(ctx, s.Clusters, s.ClustersErr)
	}
	if apierrors.IsNotFound(s.ClustersErr) {
		s.NoClusterAPI, s.ClustersErr = true, nil
	}
}

// HasExecutionSpaces is true if a member is joined, or was until lately.
func (s *Snapshot) HasExecutionSpaces() bool {
	return slices.ContainsFunc(s.Namespaces, func(n *policy.Object) bool { return strings.HasPrefix(n.Name, karmada.ExecutionPrefix) })
}

// IsTerminating is false for a namespace that does not exist.
func (s *Snapshot) IsTerminating(name string) bool {
	namespace := s.State.Namespaces[name]
	return namespace != nil && namespace.Terminating
}

func (s *Snapshot) hasConfig() bool { return s.Policy != nil && !s.assumesConfig }

func (s *Snapshot) isNotKarmada() bool { return s.NoWorks && s.NoClusterAPI && !s.HasExecutionSpaces() }

func sorted[T any](byName map[string]T) []T {
	values := make([]T, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}

// parseTime reads the Created of an object or a member.
func parseTime(text string) time.Time {
	parsed, _ := time.Parse(time.RFC3339, text) // A missing one counts as long ago.
	return parsed
}

// eachAs reads from the API server's cache, which takes a fraction of the time.
func eachAs[T any](ctx context.Context, objects cluster.Objects, selector string, visit func(*T)) error {
	return objects.FromCache().EachJSON(ctx, selector, func(text []byte) error {
		var object T
		if err := json.Unmarshal(text, &object); err != nil {
			return err
		}
		visit(&object)
		return nil
	})
}
