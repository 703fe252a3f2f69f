// Package verify proves with server-side dry runs that a guard is in force.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/health"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"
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
	snapshot *health.Snapshot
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
	snapshot, err := health.Read(ctx, client, p)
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
	for _, probe := range v.probes() {
		if !p.Enables(probe.rule) {
			continue
		}
		v.lookupErr = nil
		switch err := probe.run(ctx); {
		// Without the basic rights, nothing would be proved.
		case apierrors.IsForbidden(err), ctx.Err() != nil:
			return nil, cmp.Or(err, ctx.Err())
		case err != nil:
			v.unknown(probe.rule, "could not be checked", err)
		}
	}
	if p.Site == policy.ControlPlane {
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

// probe breaks one rule in a dry run.
type probe struct {
	rule policy.Rule
	run  func(context.Context) error
}

func (v *verifier) probes() []probe {
	crds, apiServices := cluster.V1(policy.CRDResource), cluster.V1(policy.APIServiceResource)
	probes := []probe{
		{policy.NamespaceLabels, v.labels},
		{policy.NamespaceDeletion, v.deletion},
		{policy.WorkExclusions, v.exclusions},
		{policy.JoinCredentials, v.credentials},
		v.withClusters(probe{policy.UnlabelledCredentials, v.unlabelledCredentials}),
		v.protection(policy.CRDDeletion, crds, v.named(crds, policy.WorkCRD), "the CRD of Works is unlocked or missing"),
		v.protection(policy.ClusterAPIDeletion, apiServices, v.named(apiServices, policy.ClusterAPIService), "the APIService is unlocked or missing, or has no Service"),
		v.withClusters(v.protection(policy.JoinSecretDeletion, cluster.V1(policy.SecretResource), v.storedJoinSecrets,
			"no join Secret is protected at present")),
		v.withClusters(v.protection(policy.WorkDeletion, cluster.Works, v.worksIn(v.spaces(false)), "no Work is protected at present")),
		v.withClusters(v.protection(policy.HeldSpace, cluster.Namespaces, v.spaces(true), "no member is held at present")),
		v.withClusters(v.protection(policy.HeldWorks, cluster.Works, v.worksIn(v.spaces(true)), "no Work is held at present")),
		v.withClusters(v.emptying(policy.HeldBindings, v.bindingsOn(true), "no binding is held at present")),
		v.withClusters(v.protection(policy.BindingDeletion, resourceBindings, v.bindingsOn(false), "no binding is protected at present")),
		v.withClusters(v.emptying(policy.BindingPlacement, v.bindingsOn(false), "no binding is protected at present")),
		v.withClusters(probe{policy.PolicyPlacement, v.unknownCluster}),
		{policy.ObjectDeletion, v.listedObjects},
		{policy.OverrideConflicts, v.conflictingPolicy},
	}
	return append(probes, v.copiers(policy.AccurateExclusions), v.copiers(policy.HNCExclusions), probe{policy.NotInherited, v.notInherited},
		probe{policy.AnchorDeletion, v.anchor}, v.copiers(policy.CopierExclusions))
}

// expectation is what the policy would do with a dry run.
type expectation struct {
	rule policy.Rule
	// attempt completes "a dry run of ...".
	attempt string
	// action is Strip for any edit, and then edited tells whether it was made.
	action policy.Action
	edited func(*policy.Object) bool
}

// judge records the outcome of a dry run, or returns an error that is not about the guard.
func (v *verifier) judge(want expectation, outcome cluster.Outcome, err error) error {
	result := Result{Check: string(want.rule), Status: Failed}
	refused := apierrors.IsForbidden(err) && strings.Contains(err.Error(), registration.HookSuffix+`" denied the request`)
	warned := slices.ContainsFunc(outcome.Warnings, func(text string) bool { return strings.HasPrefix(text, webhook.WarningPrefix) })
	unchecked := slices.IndexFunc(outcome.Warnings, func(text string) bool { return strings.Contains(text, policy.NotChecked) })
	var happened string
	switch {
	case refused:
		happened = "was refused"
		if want.action == policy.Deny {
			result.Status = Passed
		}
	case err != nil && strings.Contains(err.Error(), registration.HookSuffix+`": `):
		happened, result.Cause = "could not call the guard", diagnose(err)
		v.likelyCause = result.Cause
	// Another webhook's refusal still carries the guard's warning.
	case want.action == policy.Warn && warned && unchecked < 0:
		happened, result.Status = "drew a warning", Passed
	case err != nil && strings.Contains(err.Error(), `" denied the request`):
		happened, result.Status = "was refused by another webhook first", Unknown
		result.Cause = "another webhook refused a dry run before the guard's answer was seen (" + err.Error() + ")"
	case apierrors.IsForbidden(err):
		return fmt.Errorf("a dry run of %s: %w\nA dry run needs the same rights as the write; 'print rbac --verify' lists them", want.attempt, err)
	case err != nil:
		return fmt.Errorf("a dry run of %s: %w", want.attempt, err)
	case want.action == policy.Strip && want.edited(outcome.Object):
		happened, result.Status = "was corrected", Passed
	case unchecked >= 0:
		happened, result.Cause = "was let through", "the guard cannot look up what it needs; if it lacks rights, apply 'print rbac' again ("+outcome.Warnings[unchecked]+")"
	default:
		happened = "was let through"
	}
	result.Detail = want.attempt + " " + happened
	v.results = append(v.results, result)
	return nil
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

// withClusters is for a probe that finds its object through the Clusters.
func (v *verifier) withClusters(p probe) probe {
	return probe{p.rule, func(ctx context.Context) error {
		switch s := v.snapshot; {
		case s.ClustersErr != nil:
			const detail = "the Clusters cannot be listed"
			v.unknown(p.rule, detail, fmt.Errorf(detail+", and status says what to do: %w", s.ClustersErr))
		case s.NoClusterAPI && s.HasExecutionSpaces():
			v.unknown(p.rule, "the Cluster API is missing", errors.New("the Cluster API is missing, and status says what to do"))
		default:
			return p.run(ctx)
		}
		return nil
	}}
}

func (v *verifier) fail(rule policy.Rule, detail, cause string) {
	v.results = append(v.results, Result{Check: string(rule), Status: Failed, Detail: detail, Cause: cause})
}

// diagnose reads the API server's account of a failed call.
func diagnose(err error) string {
	text := err.Error()
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	cause := "the guard answered with an error; see its log"
	switch {
	case mentions("certificate has expired"):
		cause = "the guard's certificate has expired; see why it was not renewed"
	case mentions("x509:", "root certificates", "tls:"):
		cause = "the guard's certificate is untrusted; it must be for the registered host and signed by the caBundle"
	case mentions("deadline exceeded", "i/o timeout", "handshake timeout", "Client.Timeout", "no route to host"):
		cause = "the guard is unreachable; a firewall or NetworkPolicy probably drops the API server's calls to its port"
	case mentions("connection refused", "no endpoints", "not found", "no such host", "EOF", "connection reset"):
		cause = "the guard is unreachable; check that its pods are ready and that the registered address leads to them"
	}
	return cause + " (" + text + ")"
}
