package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Leader is the replica that holds the Lease, and what it reports there. Both are empty if none does.
type Leader struct{ Name, Report string }

// Leader reads the Lease.
func (c *Client) Leader(ctx context.Context, namespace string) (Leader, error) {
	leader, _, err := c.readLease(ctx, namespace)
	return leader, err
}

// AwaitLeader is Leader, but gives a running replica the time to take a Lease that has only just become free.
func (c *Client) AwaitLeader(ctx context.Context, namespace string) (leader Leader, err error) {
	err = wait.PollUntilContextCancel(ctx, electionPeriod/4, true, func(ctx context.Context) (done bool, err error) {
		var freeSince time.Time
		leader, freeSince, err = c.readLease(ctx, namespace)
		return leader.Name != "" || c.Now().Sub(freeSince) > takeoverTime, err
	})
	return leader, err
}

// takeoverTime is the most that a candidate needs, with a second more since the API server's times are in whole seconds.
const takeoverTime = 3*electionPeriod + time.Second

func (c *Client) readLease(ctx context.Context, namespace string) (_ Leader, freeSince time.Time, _ error) {
	lease, err := c.leases.Leases(namespace).Get(ctx, Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return Leader{}, time.Time{}, nil
	case err != nil:
		return Leader{}, time.Time{}, fmt.Errorf("read the Lease: %w", err)
	case lease.Spec.HolderIdentity == nil || *lease.Spec.HolderIdentity == "":
		return Leader{}, renewedAt(lease), nil
	case c.hasExpired(lease):
		return Leader{}, renewedAt(lease).Add(leaseDuration), nil
	}
	return Leader{Name: *lease.Spec.HolderIdentity, Report: lease.Annotations[reportAnnotation]}, time.Time{}, nil
}

func (c *Client) hasExpired(lease *coordinationv1.Lease) bool {
	return c.Now().Sub(renewedAt(lease)) >= leaseDuration
}

// renewedAt prefers the API server's record of the write to the holder's, whose clock may be off.
func renewedAt(lease *coordinationv1.Lease) time.Time {
	for _, entry := range lease.ManagedFields {
		if entry.Time != nil && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.String(), `"f:renewTime"`) {
			return entry.Time.Time
		}
	}
	return cmp.Or(lease.Spec.RenewTime, &metav1.MicroTime{}).Time
}

// AwaitFreeLease returns once the Lease has been free for long enough that a
// running replica would have taken it, or when the limit has passed.
func (c *Client) AwaitFreeLease(ctx context.Context, namespace string, limit time.Duration) {
	heldAt := time.Now()
	// The caller looks again, and says what it finds.
	_ = wait.PollUntilContextTimeout(ctx, electionPeriod/2, limit, true, func(ctx context.Context) (bool, error) {
		if leader, err := c.Leader(ctx, namespace); leader.Name != "" || err != nil {
			heldAt = time.Now()
		}
		return time.Since(heldAt) > 3*electionPeriod, nil
	})
}

// RunningLeader names the Leader, but tells a replica that renews the Lease from one that was killed with it.
// That takes as long as the Lease does to run out. If the Lease cannot be read, it returns "".
func (c *Client) RunningLeader(ctx context.Context, namespace string) string {
	if leader, _ := c.Leader(ctx, namespace); leader.Name == "" {
		return ""
	}
	c.AwaitFreeLease(ctx, namespace, leaseDuration+4*electionPeriod)
	leader, _ := c.Leader(ctx, namespace)
	return leader.Name
}

// DeleteLease removes the Lease, if there is one.
func (c *Client) DeleteLease(ctx context.Context, namespace string) error {
	err := c.leases.Leases(namespace).Delete(ctx, Name, metav1.DeleteOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("delete the Lease: %w", err)
	}
	return nil
}
