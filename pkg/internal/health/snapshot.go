package health

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ErrNotKarmada is for a server that shows no trace of Karmada.
var ErrNotKarmada = errors.New("this API server has no Works, so it is not a Karmada control plane; " +
	"check the kubeconfig, or set site: Cluster")

// Snapshot is what has been read of a cluster. Each field below the first groups is written by one source.
type Snapshot struct {
	// Guard is set for status and pause.
	Guard *Guard
	// ReadsMembers is set for an audit that reads the copies on the members too.
	ReadsMembers bool

	// Read sets these. Policy has the discovered names, and is nil if there is no config to judge by.
	Policy *policy.Policy
	// Namespaces is sorted by name.
	Namespaces []*policy.Object
	// State has the namespaces and the Clusters, by name. Clusters is nil unless they were listed.
	policy.State
	// ClustersErr is nil if the Cluster API is missing.
	ClustersErr           error
	NoClusterAPI, NoWorks bool
	discoveryErr          error
	// clusterAPIService is looked for only if there is NoClusterAPI.
	clusterAPIService *corev1.Service

	// Overrides is good only if OverridesErr is nil.
	Overrides    override.Report
	OverridesErr error

	joinSecrets []joinSecret
	refusals    map[string]report.Refusal
	// unlistedRefusals is the most that one replica has left out.
	unlistedRefusals int
	bound            boundTemplates
	unlockedAPIs     []apiObject
	held             []*heldMember
	listed           listed
	inherited        map[string][]policy.Edit
	hierarchies      map[string]policy.Declaration
	copiers          []*copierSetup
	// labelTracked names the templates that Argo CD tracks by its stock label.
	labelTracked []*policy.Object
	onMembers    onMembers
	// reached holds the members to which each managed namespace is delivered.
	reached map[string][]string
	// presets holds the tracking keys that the config leaves on copies.
	presets map[string]*sighting

	// now is when the namespaces had been read, by the API server's clock.
	now     time.Time
	command Command
	client  *cluster.Client
	// lookups is for the few questions that only a suspect object raises.
	lookups func() policy.Lookups
}

// source is one thing to read.
type source struct {
	// what is plural, and begins "... were not checked".
	what string
	// applies is nil if it always does.
	applies func(*Snapshot) bool
	// requiredBy holds the commands that are no use without it. For the others, a lack of rights is only a note.
	requiredBy Command
	// after, unless it is nil, must have been read first.
	after *source
	// A source has one of these. read keeps what it finds in the Snapshot, and stream hands it to the checks.
	read   func(context.Context, *Snapshot) error
	stream func(context.Context, *Snapshot, visitor) error
}

func (from *source) appliesTo(s *Snapshot) bool {
	return (s.Policy != nil || from == guard) && (from.applies == nil || from.applies(s))
}

type visitor struct {
	visit    func(item)
	pageDone func(resource string, count int) error
}

// each counts what it lists, for the progress.
func (v visitor) each(ctx context.Context, objects cluster.Objects, resource, selector string, visit func(*policy.Object)) error {
	count := 0
	return objects.Each(ctx, selector, func(o *policy.Object) {
		count++
		visit(o)
	}, func() error { return v.pageDone(resource, count) })
}

func nextPage() error { return nil }

// Read has read these sources already.
var (
	guard        = &source{read: func(context.Context, *Snapshot) error { return nil }}
	controlPlane = &source{applies: onControlPlane, read: guard.read}
	namespaces   = &source{read: guard.read}
	clusters     = &source{
		what:    "the members",
		applies: func(s *Snapshot) bool { return onControlPlane(s) && !s.NoClusterAPI },
		read:    func(_ context.Context, s *Snapshot) error { return s.ClustersErr },
	}
	discovery = &source{
		what:       "the namespaces that only discovery would name",
		requiredBy: Audit,
		read: func(_ context.Context, s *Snapshot) error {
			if s.command == Status && s.ClustersErr != nil {
				return nil // The same cause is reported for the members.
			}
			return s.discoveryErr
		},
	}
)

func onControlPlane(s *Snapshot) bool { return s.Policy.OnControlPlane() }

// Read gets what every command needs: the namespaces, the Clusters, and the names that a guard would discover.
// With a nil policy it reads nothing.
func Read(ctx context.Context, client *cluster.Client, p *policy.Policy) (*Snapshot, error) {
	s := &Snapshot{
		State:   policy.State{Namespaces: map[string]*policy.Object{}},
		reached: map[string][]string{},
		presets: map[string]*sighting{},
		client:  client,
		lookups: func() policy.Lookups { return client.Lookups(ctx, cluster.RequestTimeout) },
	}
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
		s.Policy.Discovered, s.discoveryErr = s.client.DiscoverWith(ctx, s.Clusters, s.ClustersErr)
	}
	if apierrors.IsNotFound(s.ClustersErr) {
		s.NoClusterAPI, s.ClustersErr = true, nil
		s.clusterAPIService = findClusterAPIService(ctx, s)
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
