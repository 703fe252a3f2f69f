// Package health finds what has broken Karmada, or left it open to an accident. Both audit and status report it.
package health

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Finding is one thing that needs attention.
type Finding struct {
	Problem   string   `json:"problem"`
	Kind      string   `json:"kind,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name,omitempty"`
	Detail    string   `json:"detail"`
	Members   []string `json:"members,omitempty"`
	// Remedy ends with its command, if it has one.
	Remedy string `json:"remedy"`
}

// ErrNotKarmada is for a server that shows no trace of Karmada.
var ErrNotKarmada = errors.New("this API server has no Works, so it is not a Karmada control plane; check the kubeconfig, or set site: Cluster")

// Check is one pass. It only reads, and lists no Works.
type Check struct {
	Client *cluster.Client
	Policy *policy.Policy
	// State must hold the namespaces. Run adds the Clusters.
	State  *policy.State
	Report func(Finding)
	Note   func(string)

	// Run sets these. ClustersErr is nil if the Cluster API is missing, which is a finding.
	NoWorks     bool
	ClustersErr error
}

// Run returns an error if it could not look at everything that its rights allow.
func (c *Check) Run(ctx context.Context) error {
	var errs []error
	if c.Policy.Site == policy.ControlPlane {
		if err := c.apis(ctx); err != nil {
			return err
		}
		c.heldMembers()
		c.executionSpaces()
		errs = append(errs, c.unlessForbidden("the join Secrets", c.joinSecrets(ctx)), c.unlessForbidden("the unlocks on CRDs and the APIService", c.unlockedAPIs(ctx)))
	}
	for _, namespace := range sorted(c.State.Namespaces) {
		c.Unlock(ctx, policy.NamespaceResource, namespace)
	}
	return errors.Join(errs...)
}

// unlessForbidden lets the rights that did for an earlier release still do.
func (c *Check) unlessForbidden(what string, err error) error {
	if apierrors.IsForbidden(err) {
		c.Note(fmt.Sprintf("%s were not checked: %v", what, err))
		return nil
	}
	return err
}

// Unlock reports an object that is protected but for its unlock.
func (c *Check) Unlock(ctx context.Context, resource policy.Resource, o *policy.Object) {
	if !o.Unlocked() {
		return
	}
	var live policy.Live = c.State
	// A Work needs its binding, and a namespace on a member its accounts.
	if resource == policy.WorkResource || c.State.Clusters == nil {
		live = c.Client.Live(ctx, cluster.RequestTimeout)
	}
	if c.Policy.LeftUnlocked(resource, o, live) {
		c.Report(about("unlocked", o, "is unlocked, so anyone with the right can delete it", "run: "+policy.LockCommand(resource, o)))
	}
}

func about(problem string, o *policy.Object, detail, remedy string) Finding {
	return Finding{Problem: problem, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Detail: detail, Remedy: remedy}
}

func sorted[T any](byName map[string]T) []T {
	values := make([]T, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}

func nextPage() error { return nil }
