package property

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var (
	widgets        = karmada.Resource{Group: "example.com", Name: "widgets"}
	listedPool     = []karmada.Resource{karmada.Secrets, karmada.ConfigMaps, karmada.Claims, karmada.Services, karmada.Events, widgets}
	listedNamePool = []string{"web", "web", "web", "default", "kube-root-ca.crt", "sh.helm.release.v1.web.v1", "web-7b2k5c89dm", "derived-web"}
)

func (g generator) entry(t *testing.T) policy.ProtectedObjects {
	selector, err := labels.Parse(pick(g, "", "", "env", "!env", "env=prod", "env!=prod", "env in (prod,test),!app", "env notin (test)"))
	require.NoError(t, err)
	return policy.ProtectedObjects{
		Source: "generated", Selector: selector, Namespaces: g.patterns(namePool, 2), Names: g.patterns(listedNamePool, g.IntN(2)),
		Resources: []karmada.Resource{pick(g, karmada.AnyNamespaced, pick(g, listedPool...)), pick(g, listedPool...)},
	}
}

func (g generator) listedDeletion() request {
	name, namespace := pick(g, listedNamePool...), pick(g, namePool...)
	r := request{
		operation: policy.Delete, resource: pick(g, append(listedPool, karmada.Works, karmada.Namespaces, karmada.CRDs)...),
		user:    pick(g, "admin", "admin", "system:kube-controller-manager", "system:serviceaccount:karmada-cluster:karmada-tokyo"),
		options: &metav1.DeleteOptions{PropagationPolicy: pick(g, nil, new(metav1.DeletePropagationBackground))},
	}
	r.options.Preconditions = pick(g, nil, nil, &metav1.Preconditions{})
	switch r.resource {
	case karmada.Namespaces:
		name, namespace = namespace, ""
	case karmada.CRDs:
		name, namespace = pick(g, widgets.String(), "gadgets.example.com"), ""
	}
	metadata := g.metadata(name)
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	g.sometimes(2, metadata, "labels", loose{pick(g, "env", "env", "env", karmada.CopyLabel, karmada.SystemLabel, rules.HNCMarker): pick(g, "prod", "true")})
	g.sometimes(3, metadata, "annotations", loose{pick(g, policy.UnlockAnnotation, "helm.sh/hook", rules.AccurateMarker): name})
	g.sometimes(4, metadata, "ownerReferences", []any{loose{"apiVersion": karmada.Clusters.APIVersion(), "kind": "Cluster", "name": "tokyo"}})
	r.old, r.name = loose{"metadata": metadata}, pick(g, name, name, "")
	return r
}

// The matcher also checks that no request reaches two webhooks, though a wildcard overlaps every other rule.
func TestConditionsOnWildcardsAndSelectors(t *testing.T) {
	refused := map[karmada.Resource]int{}
	for seed := range 60 {
		g := newGenerator(seed)
		p := &policy.Policy{
			Site:       pick(g, policy.SiteControlPlane, policy.SiteCluster),
			Namespaces: policy.Namespaces{Deletion: policy.Deny},
			Protection: policy.Protection{JoinSecrets: policy.Deny, Works: policy.Deny, CRDs: policy.Deny},
			Objects:    []policy.ProtectedObjects{g.entry(t), g.entry(t)},
		}
		g.addCopiers(p)
		state := policy.State{Contents: map[karmada.Resource][]*policy.Object{}}
		for _, namespace := range namePool {
			state.Contents[widgets] = append(state.Contents[widgets], &policy.Object{Namespace: namespace, Name: "web"})
		}
		_, hooks := compile(t, p)
		for range 300 {
			r := g.listedDeletion()
			decision, called := rules.Validate(p, r.decoded(t, state)), hooks.called(t, r)
			isCalledFor := func(rule policy.Rule) bool {
				return slices.ContainsFunc(called, func(name string) bool { return strings.HasPrefix(name, string(rule)) })
			}
			switch {
			case acts(decision):
				require.True(t, isCalledFor(decision.Rule), "seed %d: called only %v: %s", seed, called, r.review())
				refused[r.resource]++
			case decision.Unlocked:
				require.NotEmpty(t, called, "seed %d: an unlock would leave no record: %s", seed, r.review())
			// Only a lookup can tell whether a CRD has objects.
			case r.resource != karmada.CRDs:
				require.False(t, isCalledFor(rules.ObjectDeletion), "seed %d: called for nothing: %s", seed, r.review())
			}
		}
	}
	for _, resource := range append(listedPool, karmada.Namespaces, karmada.CRDs) {
		assert.Greater(t, refused[resource], 50, resource)
	}
}
