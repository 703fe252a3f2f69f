package status

import (
	"cmp"
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/published"
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Guard is the state of the guard itself.
type Guard struct {
	// Alive is true while a replica holds the Lease.
	Alive      bool   `json:"alive"`
	Registered bool   `json:"registered"`
	Leader     string `json:"leader,omitempty"`
	// Version is empty for release 0.1.0, which does not report it.
	Version           string    `json:"version,omitempty"`
	ConfigHash        string    `json:"configHash,omitempty"`
	CertificateExpiry time.Time `json:"certificateExpiry,omitzero"`
}

// AddGuard takes the policy that the rest is judged by, or the reason why there is none.
// Without a namespace, it looks for the Lease where the registration says.
func (s *Status) AddGuard(ctx context.Context, client *cluster.Client, stored published.Registration, p *policy.Policy, noPolicy error, leaseNamespace string) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	leaseNamespace = cmp.Or(leaseNamespace, stored.Validating[report.NamespaceAnnotation], metav1.NamespaceSystem)
	leader, err := client.LeaseHolder(ctx, leaseNamespace)
	if err != nil {
		return err
	}
	expiry, overdue := stored.Certificate()
	s.Guard = Guard{Alive: leader != "", Registered: stored.Complete(), Leader: leader, ConfigHash: stored.Hash(), CertificateExpiry: expiry}
	const seeLog = "see why in the guard's log, on the cluster that runs its pods: kubectl logs --selector app.kubernetes.io/name=karmada-guard --namespace NAMESPACE"
	switch {
	case !s.Guard.Registered:
		s.attend("not-registered", "a webhook configuration is missing, so the rules are not in force",
			"check that --kubeconfig and --context lead to the guarded API server, such as Karmada's and not its host's; then install the guard, or "+seeLog)
	case noPolicy != nil:
		s.attend("no-config", noPolicy.Error(), "give --config, or upgrade the guard")
	case !stored.IsFor(p):
		s.attend("other-config", fmt.Sprintf("config %s is registered, and this report is for %s", stored.Hash(), p.Hash), "a change takes a minute or two; if this lasts, "+seeLog)
	}
	if overdue {
		s.attend("certificate", "the guard's certificate is valid until "+expiry.Format(time.RFC3339), published.OverdueRemedy)
	}
	if !s.Guard.Alive {
		if s.Guard.Registered {
			s.attend("not-alive", fmt.Sprintf("no replica holds the Lease in namespace %q: the guard is down, or has lost its rights; unjoins wait for it", leaseNamespace), seeLog)
		}
		return nil
	}
	lease, err := client.Objects(cluster.V1(policy.Resource{Group: "coordination.k8s.io", Name: "leases"})).Get(ctx, leaseNamespace, cluster.Name)
	if err != nil {
		return err
	}
	own := report.Parse(lease.Annotations[report.Annotation])
	s.Guard.Version = own.Version
	for _, problem := range own.Problems {
		s.attend(problem.Problem, problem.Detail, problem.Remedy)
	}
	return nil
}
