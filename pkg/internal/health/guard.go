package health

import (
	"cmp"
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/published"
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Guard is what a guard has stored about itself.
type Guard struct {
	published.Registration
	LeaseNamespace string
	// Leader is empty unless a replica holds the Lease, and so is its Report.
	Leader string
	Report report.Report
}

// ReadGuard looks for the Lease where the registration says, unless it is given a namespace.
func ReadGuard(ctx context.Context, client *cluster.Client, stored published.Registration, leaseNamespace string) (g *Guard, err error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	g = &Guard{Registration: stored}
	g.LeaseNamespace = cmp.Or(leaseNamespace, stored.Validating[report.NamespaceAnnotation], metav1.NamespaceSystem)
	if g.Leader, err = client.LeaseHolder(ctx, g.LeaseNamespace); g.Leader == "" {
		return g, err
	}
	lease, err := client.Objects(karmada.Leases).Get(ctx, g.LeaseNamespace, cluster.Name)
	if err != nil {
		return nil, err
	}
	g.Report = report.Parse(lease.Annotations[report.Annotation])
	return g, nil
}

// ReadWithGuard is Read, and ReadGuard.
func ReadWithGuard(
	ctx context.Context, client *cluster.Client, stored published.Registration, p *policy.Policy, leaseNamespace string,
) (*Snapshot, error) {
	guard, err := ReadGuard(ctx, client, stored, leaseNamespace)
	if err != nil {
		return nil, err
	}
	snapshot, err := Read(ctx, client, p)
	if err != nil {
		return nil, err
	}
	snapshot.Guard = guard
	return snapshot, nil
}

const seeLog = "see why in the guard's log, on the cluster that runs its pods: " +
	"kubectl logs --selector app.kubernetes.io/name=karmada-guard --namespace NAMESPACE"

func paused(s *Snapshot) findings {
	switch {
	case !s.Guard.Paused():
		return nil
	case s.Guard.Webhooks > 0:
		return problem("the guard is marked as paused, but still has webhooks; something puts them back, or no guard is running to remove them",
			"to remove them, run: karmada-guard pause")
	}
	return problem("the guard is paused, so nothing is protected, and only the override policy keeps keys off copies", published.PausedRemedy)
}

func notRegistered(s *Snapshot) findings {
	if s.Guard.Complete() || s.Guard.Paused() {
		return nil
	}
	return problem("a webhook configuration is missing or empty, so the rules are not in force",
		"check that --kubeconfig and --context lead to the guarded API server, such as Karmada's and not its host's; "+
			"then install the guard, or "+seeLog)
}

func noConfig(s *Snapshot) findings {
	if s.Policy != nil || !s.Guard.Complete() {
		return nil
	}
	_, why := s.Guard.Config()
	return problem(why.Error(), "give --config, or upgrade the guard")
}

func otherConfig(s *Snapshot) findings {
	if s.Policy == nil || !s.Guard.Complete() || s.Guard.IsFor(s.Policy) {
		return nil
	}
	return problem(fmt.Sprintf("config %s is registered, and this report is for %s", s.Guard.Hash(), s.Policy.Hash),
		"a change takes a minute or two; if this lasts, "+seeLog)
}

func overdueCertificate(s *Snapshot) findings {
	expiry, overdue := s.Guard.Certificate()
	if !overdue {
		return nil
	}
	return problem("the guard's certificate is valid until "+expiry.Format(time.RFC3339), published.OverdueRemedy)
}

func notAlive(s *Snapshot) findings {
	if s.Guard.Leader != "" || !s.Guard.Complete() {
		return nil
	}
	detail := fmt.Sprintf("no replica holds the Lease in namespace %q: the guard is down, or has lost its rights", s.Guard.LeaseNamespace)
	if !s.Guard.Paused() {
		detail += "; unjoins wait for it"
	}
	return problem(detail, seeLog)
}

// uncountedRetries is for pause.
func uncountedRetries(s *Snapshot) findings {
	switch {
	case s.Policy == nil:
		return notes("what would go through cannot be known, since no config is published in this cluster")
	case s.Guard.Leader == "":
		return notes("which refused writes are being retried cannot be known, since no guard is running to count them")
	}
	return nil
}

func guardsOwnReport(s *Snapshot) findings { return s.Guard.Report.Problems }
