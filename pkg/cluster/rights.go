package cluster

import (
	"context"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// MissingRights describes what the client lacks of the cluster-wide rules, and of those for the Lease.
// A watch outlives the right to start it, so nothing else would show a loss until it mattered.
func (c *Client) MissingRights(ctx context.Context, rules []rbacv1.PolicyRule, leaseNamespace string) (missing []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	review, err := c.reviews.SelfSubjectRulesReviews().Create(ctx, &authorizationv1.SelfSubjectRulesReview{
		Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: leaseNamespace},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	var granted []rbacv1.PolicyRule
	for _, rule := range review.Status.ResourceRules {
		granted = append(granted, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	for namespace, needed := range map[string][]rbacv1.PolicyRule{"": rules, leaseNamespace: LeaseRules()} {
		_, unlisted := validation.Covers(granted, needed)
		// Only RBAC can list what it grants, so each of the rest is asked for.
		for _, rule := range unlisted {
			wanted := &authorizationv1.ResourceAttributes{
				Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0], Name: strings.Join(rule.ResourceNames, ""),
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
	}
	slices.Sort(missing)
	return slices.Compact(missing), nil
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
