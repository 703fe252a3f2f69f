package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// members also keeps the Clusters, whose Secrets the Works are checked for.
func (a *Audit) members(ctx context.Context) (err error) {
	holds := a.Policy.Protection.Members == policy.Deny
	if a.state.Clusters, err = a.Client.Clusters(ctx); err != nil {
		// Discovery has reported any other failure, unless the config does without the Cluster API.
		if holds && !apierrors.IsNotFound(err) {
			return fmt.Errorf("list the Clusters, to find held members: %w", err)
		}
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(a.state.Namespaces)) {
		space, member := a.state.Namespaces[name], strings.TrimPrefix(name, policy.ExecutionPrefix)
		if a.Policy.Holds(space, a.state.Clusters[member]) {
			finding := about(heldMember, space, fmt.Sprintf("Cluster %q was deleted, and the member is held: %s", member, policy.HoldPrice), policy.WaysOutOfHold(space))
			finding.Members = []string{member}
			a.Report(finding)
		}
	}
	return nil
}
