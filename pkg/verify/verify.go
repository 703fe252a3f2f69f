// Package verify proves with server-side dry runs that a guard is in force.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// Status is the outcome of one check.
type Status string

// The statuses. Unknown is for a check that could not run, and skipped for one that does not apply.
const (
	Passed  Status = "ok"
	Failed  Status = "failed"
	Unknown Status = "unknown"
	skipped Status = "skipped"
)

// Result is one check. Its JSON form is the output of verify.
type Result struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Cause is the likely reason for a failure, and what to do about it. An Unknown check has one too,
	// unless the user only lacks a right: that is no fault of the cluster, and does not make verify fail.
	Cause string `json:"cause,omitempty"`
}

type verifier struct {
	client   *cluster.Client
	policy   *policy.Policy
	snapshot *inspect.Snapshot
	// managed holds the namespaces that have a role, sub-namespaces last. listed adds those of namespaces.protect.
	managed, listed []*policy.Object
	results         []Result
	// lookupErr is the first lookup that failed while the current probe looked for a protected object.
	lookupErr error
	// likelyCause explains a request that passed when it should not have.
	likelyCause string
}

// Run checks each rule that the policy enables. It returns an error if it could not.
func Run(ctx context.Context, client *cluster.Client, p *policy.Policy) ([]Result, error) {
	snapshot, err := inspect.Read(ctx, client, p)
	if err != nil {
		return nil, err
	}
	v := &verifier{client: client, policy: snapshot.Policy, snapshot: snapshot}
	for _, namespace := range snapshot.Namespaces {
		if role, _ := v.policy.Role(namespace); role != "" && !namespace.Terminating {
			v.managed = append(v.managed, namespace)
		} else if _, protected := p.Protects(namespace); protected && !namespace.Terminating {
			v.listed = append(v.listed, namespace)
		}
	}
	// HNC refuses to delete a sub-namespace too, and the API server reports whichever refusal comes first.
	slices.SortStableFunc(v.managed, func(a, b *policy.Object) int { return len(p.Parent(a)) - len(p.Parent(b)) })
	v.listed = append(slices.Clone(v.managed), v.listed...)
	if err := v.registration(ctx); err != nil {
		return nil, err
	}
	for _, probe := range probes(p) {
		if !rules.Enabled(p, probe.rule) {
			continue
		}
		v.lookupErr = nil
		switch err := v.run(ctx, probe); {
		// Without the basic rights, nothing would be proved.
		case apierrors.IsForbidden(err), ctx.Err() != nil:
			return nil, cmp.Or(err, ctx.Err())
		case err != nil:
			v.unknown(probe.rule, "could not be checked", err)
		}
	}
	if p.OnControlPlane() {
		v.overridePolicy(ctx)
	}
	// A fail-open webhook fails in silence, but for the same reason as the others.
	for i, result := range v.results {
		if result.Status == Failed && result.Cause == "" {
			v.results[i].Cause = v.likelyCause
		}
	}
	return v.results, nil
}

func (v *verifier) skip(rule policy.Rule, why string) {
	v.results = append(v.results, Result{Check: string(rule), Status: skipped, Detail: why})
}

// unknown takes the error that kept the check from running.
func (v *verifier) unknown(rule policy.Rule, detail string, err error) {
	result := Result{Check: string(rule), Status: Unknown, Detail: detail, Cause: err.Error()}
	if apierrors.IsForbidden(err) {
		result.Detail, result.Cause = "this user lacks the rights for it; 'print rbac --verify' lists them", ""
	}
	v.results = append(v.results, result)
}

func (v *verifier) fail(rule policy.Rule, detail, cause string) {
	v.results = append(v.results, Result{Check: string(rule), Status: Failed, Detail: detail, Cause: cause})
}

func (v *verifier) run(ctx context.Context, p probe) error {
	switch s := v.snapshot; {
	case p.needsClusters && s.ClustersErr != nil:
		const detail = "the Clusters cannot be listed"
		v.unknown(p.rule, detail, fmt.Errorf(detail+", and status says what to do: %w", s.ClustersErr))
	case p.needsClusters && s.NoClusterAPI && s.HasExecutionSpaces():
		v.unknown(p.rule, "the Cluster API is missing", errors.New("the Cluster API is missing, and status says what to do"))
	default:
		return p.run(v, ctx)
	}
	return nil
}
