package inspect

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

var _ = register(topic[none]{
	order:         10,
	applies:       func(s *Snapshot) bool { return s.guard != nil },
	needsNoConfig: true,
	namespaced:    true,
	checks: checks[none]{
		{"paused", inStatus, paused},
		{"", inPause, uncountedRetries},
		{"not-registered", inStatus, notRegistered},
		{"no-config", inStatus, noConfig},
		{"other-config", inStatus, otherConfig},
		{"certificate", inStatus, overdueCertificate},
		{"not-alive", inStatus, notAlive},
		{"", inStatus, reportedByLeader},
	},
})

// guard is what a guard has stored about itself.
type guard struct {
	registration.Registration
	leaseNamespace string
	// leader is empty unless a replica holds the Lease, and so is its report.
	leader string
	report registration.Report
}

// ReadWithGuard is Read for status and pause. Without a namespace, it looks for the Lease where the registration says.
func ReadWithGuard(
	ctx context.Context, client *cluster.Client, stored registration.Registration, p *policy.Policy, leaseNamespace string,
) (*Snapshot, error) {
	g, err := readGuard(ctx, client, stored, leaseNamespace)
	if err != nil {
		return nil, err
	}
	s, err := Read(ctx, client, p)
	if err != nil {
		return nil, err
	}
	s.guard = g
	return s, nil
}

func readGuard(ctx context.Context, client *cluster.Client, stored registration.Registration, leaseNamespace string) (*guard, error) {
	leaseNamespace = cmp.Or(leaseNamespace, stored.LeaseNamespace())
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	leader, err := client.AwaitLeader(ctx, leaseNamespace)
	if err != nil {
		return nil, err
	}
	return &guard{stored, leaseNamespace, leader.Name, registration.ParseReport(leader.Report)}, nil
}

const seeLog = "see why in the guard's log, on the cluster that runs its pods: " +
	"kubectl logs --selector app.kubernetes.io/name=karmada-guard --namespace NAMESPACE"

func paused(s *Snapshot, _ none) findings {
	switch {
	case !s.guard.Paused():
		return nil
	case s.guard.HasWebhooks():
		return problem("the guard is marked as paused, but still has webhooks; something puts them back, or no guard is running to remove them",
			"to remove them, run: karmada-guard pause")
	}
	return problem("the guard is paused, so nothing is protected, and only the override policy keeps keys off copies", registration.PausedRemedy)
}

func notRegistered(s *Snapshot, _ none) findings {
	if s.guard.Complete() || s.guard.Paused() {
		return nil
	}
	return problem("a webhook configuration is missing or empty, so the rules are not in force",
		"check that --kubeconfig and --context lead to the guarded API server, such as Karmada's and not its host's; "+
			"then install the guard, or "+seeLog)
}

func noConfig(s *Snapshot, _ none) findings {
	if s.hasConfig() || !s.guard.Complete() {
		return nil
	}
	_, why := s.guard.Config()
	return problem(why.Error(), "give --config, or upgrade the guard")
}

func otherConfig(s *Snapshot, _ none) findings {
	if !s.hasConfig() || !s.guard.Complete() || s.guard.IsFor(s.Policy) {
		return nil
	}
	return problem(fmt.Sprintf("config %s is registered, and this report is for %s", s.guard.Hash(), s.Policy.Hash),
		"a change takes a minute or two; if this lasts, "+seeLog)
}

func overdueCertificate(s *Snapshot, _ none) findings {
	expiry, overdue := s.guard.Certificate(s.client.Now())
	if !overdue {
		return nil
	}
	return problem("the guard's certificate is valid until "+expiry.Format(time.RFC3339), registration.OverdueRemedy)
}

func notAlive(s *Snapshot, _ none) findings {
	if s.guard.leader != "" || !s.guard.Complete() {
		return nil
	}
	detail := fmt.Sprintf("no replica holds the Lease in namespace %q: the guard is down, or has lost its rights", s.guard.leaseNamespace)
	if !s.guard.Paused() {
		detail += "; unjoins wait for it"
	}
	return problem(detail, seeLog)
}

// uncountedRetries is for pause.
func uncountedRetries(s *Snapshot, _ none) findings {
	switch {
	case s.Policy == nil:
		return notes("what would go through cannot be known, since no config is published in this cluster")
	case s.guard.leader == "":
		return notes("which refused writes are being retried cannot be known, since no guard is running to count them")
	}
	return nil
}

func reportedByLeader(s *Snapshot, _ none) (found findings) {
	for _, p := range s.guard.report.Problems {
		found = append(found, Finding{Problem: p.Problem, Detail: p.Detail, Remedy: p.Remedy})
	}
	return found
}
