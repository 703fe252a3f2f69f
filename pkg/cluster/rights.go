package cluster

import (
	"cmp"
	"context"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// noNamespace is no legal name, so no RoleBinding can be in it. A review of rules needs some namespace.
const noNamespace = "karmada-guard.cluster-wide"

// MissingRights describes what the client lacks of the cluster-wide rules, and of those for the Lease.
// A watch outlives the right to start it, so nothing else would show a loss until it mattered.
func (c *Client) MissingRights(ctx context.Context, clusterRules []rbacv1.PolicyRule, leaseNamespace string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	clusterWide, err := c.missingIn(ctx, metav1.NamespaceNone, clusterRules)
	if err != nil {
		return nil, err
	}
	forLease, err := c.missingIn(ctx, leaseNamespace, LeaseRules())
	return sortedSet(clusterWide, forLease), err
}

func (c *Client) missingIn(ctx context.Context, namespace string, needed []rbacv1.PolicyRule) (missing []string, err error) {
	review, err := c.reviews.SelfSubjectRulesReviews().Create(ctx, &authorizationv1.SelfSubjectRulesReview{
		Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: cmp.Or(namespace, noNamespace)},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	var granted []rbacv1.PolicyRule
	for _, rule := range review.Status.ResourceRules {
		granted = append(granted, rbacv1.PolicyRule{
			Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames,
		})
	}
	_, unlisted := validation.Covers(granted, needed)
	// Only RBAC can list what it grants, so each of the rest is asked for.
	for _, rule := range unlisted {
		wanted := &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: rule.Verbs[0],
			Group: rule.APIGroups[0], Resource: rule.Resources[0], Name: strings.Join(rule.ResourceNames, ""),
		}
		answer, err := c.reviews.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: wanted},
		}, metav1.CreateOptions{})
		if err != nil {
			return nil, err
		}
		if !answer.Status.Allowed {
			missing = append(missing, wanted.Verb+" "+wanted.Resource)
		}
	}
	return missing, nil
}

// User returns the name by which the API server knows the client, or else the one that 'print rbac' assumes.
func (c *Client) User(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	review, err := c.identity.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return Name
	}
	return review.Status.UserInfo.Username
}
