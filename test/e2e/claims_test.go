//go:build e2e

package e2e

import (
	"context"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// releaseDeletedClaims takes the finalizer off the run's own volume claims once they are deleted, until the run ends.
// A member with no kubelet often lacks the pvc-protection controller too, and would keep them for ever.
func (f *fleet) releaseDeletedClaims() {
	ctx, cancel := context.WithCancel(context.WithoutCancel(f.ctx))
	var loops sync.WaitGroup
	for _, m := range f.both() {
		loops.Go(func() { wait.UntilWithContext(ctx, m.releaseDeletedClaims, 500*time.Millisecond) })
	}
	f.Cleanup(func() {
		cancel()
		loops.Wait()
	})
}

// releaseDeletedClaims leaves errors to its next call. A claim that stays fails the scenario that waits for it.
func (s *apiServer) releaseDeletedClaims(ctx context.Context) {
	var claims corev1.PersistentVolumeClaimList
	_ = s.List(ctx, &claims)
	for _, claim := range claims.Items {
		if claim.DeletionTimestamp != nil && strings.HasPrefix(claim.Namespace, ownPrefix) {
			_ = s.Patch(ctx, &claim, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
		}
	}
}
