package inspect

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// ReadNamespace is ReadWithGuard for the status of one namespace. It does without whatever the user may not read.
// With a nil policy it takes the published one.
func ReadNamespace(ctx context.Context, client *cluster.Client, name string, p *policy.Policy, leaseNamespace string) (*Snapshot, error) {
	s := newSnapshot(ctx, client)
	namespace, err := client.Objects(karmada.Namespaces).Get(ctx, "", name)
	if err == nil {
		s.Namespaces, s.State.Namespaces[name] = []*policy.Object{namespace}, namespace
	} else if !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("read the namespace: %w", err)
	}
	stored, err := registration.Read(ctx, client)
	if err == nil {
		if p == nil {
			p, _ = stored.Config() // A check says why there is none.
		}
		s.guard, err = readGuard(ctx, client, stored, leaseNamespace)
	}
	if err != nil && !isOnlyForbidden(err) {
		return nil, err
	}
	s.namespace, s.now, s.Policy = name, client.Now(), p
	if s.assumesConfig = p == nil; p == nil {
		// No rule is on, so only what Karmada itself reports is checked.
		s.Policy = &policy.Policy{Site: policy.SiteControlPlane}
	}
	return s, nil
}

// inScope leaves out the cluster-scoped twin for the status of a namespace.
func (s *Snapshot) inScope(pair karmada.Pair) []cluster.Objects {
	if s.namespace != "" {
		return []cluster.Objects{s.client.Objects(pair[0]).In(s.namespace)}
	}
	return []cluster.Objects{s.client.Objects(pair[0]), s.client.Objects(pair[1])}
}
