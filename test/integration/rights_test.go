package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// revoke takes one right from the guard, until the result is called.
func (f *fixture) revoke(resource, verb string) (restore func()) {
	f.Helper()
	roles := f.api.RbacV1().ClusterRoles()
	role, err := roles.Get(f.Context(), "karmada-guard", metav1.GetOptions{})
	require.NoError(f, err)
	var group string
	for i, rule := range role.Rules {
		if rule.Resources[0] == resource {
			group, role.Rules[i].Verbs = rule.APIGroups[0], append(slices.DeleteFunc(rule.Verbs, func(v string) bool { return v == verb }), "none")
		}
	}
	_, err = roles.Update(f.Context(), role, metav1.UpdateOptions{})
	require.NoError(f, err)
	f.eventually(func(c *assert.CollectT) {
		review, err := f.api.AuthorizationV1().SubjectAccessReviews().Create(f.Context(), &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "karmada-guard", ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource},
		}}, metav1.CreateOptions{})
		require.NoError(c, err)
		assert.False(c, review.Status.Allowed)
	})
	return func() { require.NoError(f, f.api.Grant(f.Context(), f.guard)) }
}

func TestLostRightsShow(t *testing.T) {
	f := newFixture(t)
	f.deliver()
	f.start("")
	f.awaitMetrics(`degraded{reason="missing-rights"} 0`, "registration_in_sync 1", "leader 1")

	f.step("one right", func(f *fixture) {
		f.revoke("clusters", "get")
		assert.Contains(f, refusal(f, f.tryRemove(space)), "could not read that Cluster")
		f.awaitMetrics(`degraded{reason="missing-rights"} 1`, `lookup_failures_total{rule="namespace-deletion"} 1`, "registration_in_sync 1")
		f.awaitLog(f.guard, `error="may not get clusters"`)
	})
	f.step("all of them, while its watches stay open", func(f *fixture) {
		f.kubectl("", "delete", "clusterrolebinding/karmada-guard", "rolebinding/karmada-guard", "--namespace=kube-system")
		f.awaitMetrics("registration_in_sync 0", "leader 0")
	})
	require.NoError(t, f.api.Grant(t.Context(), f.guard))
	f.awaitMetrics(`degraded{reason="missing-rights"} 0`, "registration_in_sync 1", "leader 1")
}

// withdraw takes from the guard every rule for one of these resources, or objects.
func (f *fixture) withdraw(names ...string) {
	f.Helper()
	roles := f.api.RbacV1().ClusterRoles()
	role, err := roles.Get(f.Context(), "karmada-guard", metav1.GetOptions{})
	require.NoError(f, err)
	role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return sets.New(names...).HasAny(slices.Concat(rule.Resources, rule.ResourceNames)...)
	})
	_, err = roles.Update(f.Context(), role, metav1.UpdateOptions{})
	require.NoError(f, err)
}

// startWithout runs a guard with the default config, from which those rights are withdrawn.
func (f *fixture) startWithout(names ...string) {
	f.guard = f.replica("")
	require.NoError(f, f.api.Grant(f.Context(), f.guard))
	f.withdraw(names...)
	require.NoError(f, f.guard.Start(f.Context()))
	require.NoError(f, f.api.AwaitConfig(f.Context(), f.guard.ConfigFile))
}
