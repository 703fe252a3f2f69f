package override

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// writePause follows each write, since each makes Karmada render every binding again.
const writePause = 500 * time.Millisecond

// State is how the policy stands. It is the value of a metric's label.
type State string

// Off is the State of a guard that has no policy to keep.
const Off State = "off"

const (
	current       State = "current"
	pending       State = "pending"
	missingCRD    State = "missing-crd"
	missingRights State = "missing-rights"
	failing       State = "failing"
)

// Status is what the Keeper found last.
type Status struct {
	State State
	// Contested counts the keys that other override policies mention.
	Contested int
}

// Keeper keeps the policy applied. One serves for one term of leadership.
type Keeper struct {
	client  dynamic.Interface
	log     *slog.Logger
	trouble logging.Trouble
	queue   queue.Queue[string]
	config  atomic.Pointer[policy.Policy]
	status  atomic.Pointer[Status]

	own *informer.Informer[*unstructured.Unstructured]
	// others, by kind, remember only mentions of sought, which keeps them small.
	others     map[string]*informer.Informer[[]policy.Key]
	sought     []policy.Key
	stopOthers context.CancelFunc
	contested  contested
}

// NewKeeper returns a Keeper that does nothing until it is run and configured.
func NewKeeper(client dynamic.Interface, log *slog.Logger) *Keeper {
	k := &Keeper{
		client: client, log: log, queue: queue.New[string](writePause, informer.RetryPeriod), stopOthers: func() {},
		trouble: logging.Trouble{Log: log, Failing: "cannot keep the override policy, so Works with excluded keys may depend on the guard", Recovered: "the override policy is as configured again"},
	}
	k.status.Store(&Status{State: pending})
	return k
}

// Configure may be called at any time.
func (k *Keeper) Configure(p *policy.Policy) {
	k.config.Store(p)
	k.queue.Add(Name)
}

// Status may be called at any time.
func (k *Keeper) Status() Status { return *k.status.Load() }

func (k *Keeper) changed(string) { k.queue.Add(Name) }
func (k *Keeper) reported(error) { k.queue.Add(Name) }

// Run writes nothing after it has returned.
func (k *Keeper) Run(ctx context.Context) {
	k.queue.Run(ctx, func(ctx context.Context, _ string) error {
		state, err := k.reconcile(ctx, k.config.Load())
		// A conflict means that the informer is about to change.
		if errors.Is(err, informer.ErrNotListed) || apierrors.IsConflict(err) || ctx.Err() != nil {
			return err
		}
		if err != nil {
			state, err = explain(err)
		}
		k.trouble.Report(err)
		k.status.Store(&Status{State: state, Contested: len(k.contested)})
		return err
	})
}

func (k *Keeper) reconcile(ctx context.Context, p *policy.Policy) (State, error) {
	keys, state := Keys(p), current
	if len(keys) == 0 {
		state = Off
	}
	if k.own == nil {
		if p.Site != policy.ControlPlane {
			return Off, nil
		}
		k.own = informer.New(k.client.Resource(ClusterPolicies), Name, (*unstructured.Unstructured).DeepCopy)
		go k.own.Run(ctx, k.changed, k.reported)
	}
	stored := k.own.Get(Name)
	if err := k.own.Err(); err != nil {
		k.watchOthers(ctx, nil)
		// Turning the policy off needs no rights, unless there is known to be one.
		if state == Off && (stored == nil || apierrors.IsNotFound(err)) {
			return Off, nil
		}
		return state, err
	}
	k.watchOthers(ctx, keys)
	if err := k.findContested(); err != nil {
		return state, err
	}
	keys = k.contested.without(keys)
	wrote, err := store(ctx, k.client, stored, Manifest(keys))
	if wrote {
		k.log.Info("changed the override policy", "keys", len(keys), "deleted", len(keys) == 0)
		time.Sleep(writePause)
	}
	return state, err
}

// watchOthers lists the other policies again whenever the keys have changed.
func (k *Keeper) watchOthers(ctx context.Context, keys []policy.Key) {
	if slices.Equal(keys, k.sought) {
		return
	}
	k.stopOthers()
	k.sought, k.others = keys, map[string]*informer.Informer[[]policy.Key]{}
	if len(keys) == 0 {
		return
	}
	ctx, k.stopOthers = context.WithCancel(ctx)
	for kind, resource := range kinds {
		k.others[kind] = informer.New(k.client.Resource(resource), "", Mentions(keys))
		go k.others[kind].Run(ctx, k.changed, k.reported)
	}
}

func (k *Keeper) findContested() error {
	found := contested{}
	for _, kind := range slices.Sorted(maps.Keys(k.others)) {
		if err := k.others[kind].Err(); err != nil {
			return err
		}
		for name, mentioned := range k.others[kind].ByName() {
			found.add(kind, name, mentioned)
		}
	}
	for key := range found {
		if k.contested[key] == nil {
			k.log.Warn("another override policy mentions an excluded key, so only the guard removes it", "field", key.Field, "key", key.Name, "policies", found.policies(key))
		}
	}
	k.contested = found
	return nil
}

// explain says what is missing.
func explain(err error) (State, error) {
	switch {
	case apierrors.IsNotFound(err):
		return missingCRD, errors.New("the API server lacks Karmada's CRDs for override policies")
	// A webhook's refusal is a 403 too.
	case apierrors.IsForbidden(err) && !strings.Contains(err.Error(), "denied the request"):
		return missingRights, fmt.Errorf("%w; apply the output of 'karmada-guard print rbac' again", err)
	}
	return failing, err
}
