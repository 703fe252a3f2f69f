package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var (
	// SubNamespaces is Accurate's resource for sub-namespaces.
	SubNamespaces = Resource{Group: policy.SubNamespaceResource.Group, Version: "v2", Resource: policy.SubNamespaceResource.Name}
	// Anchors is HNC's.
	Anchors = Resource{Group: policy.AnchorResource.Group, Version: "v1alpha2", Resource: policy.AnchorResource.Name}

	hierarchies = Anchors.GroupVersion().WithResource("hierarchyconfigurations")
)

func (l *lookups) Labelled(key, value string) ([]*policy.Object, error) {
	selector := key
	if value != "" {
		selector = labels.Set{key: value}.String()
	}
	list, err := ask(l, question{Namespaces, "", selector}, func(ctx context.Context) (*metav1.PartialObjectMetadataList, error) {
		return l.client.lookups.Resource(Namespaces).List(ctx, metav1.ListOptions{LabelSelector: selector})
	})
	if err != nil {
		return nil, err
	}
	found := make([]*policy.Object, len(list.Items))
	for i := range list.Items {
		found[i] = namespaceObject(&list.Items[i])
		// The walk up from each of them would otherwise ask for its parents one by one.
		l.answers[question{Namespaces, found[i].Name, ""}] = &list.Items[i]
	}
	return found, nil
}

func (l *lookups) SubNamespace(parent, name string) (policy.Declaration, error) {
	return l.declaration(SubNamespaces, parent, name, decode.SubNamespace)
}

func (l *lookups) Hierarchy(namespace string) (policy.Declaration, error) {
	return l.declaration(hierarchies, namespace, "hierarchy", decode.Hierarchy)
}

func (l *lookups) declaration(resource Resource, namespace, name string, read func([]byte) (policy.Declaration, error)) (policy.Declaration, error) {
	return ask(l, question{resource, namespace + "/" + name, ""}, func(ctx context.Context) (policy.Declaration, error) {
		result := l.client.Objects(resource).request("GET", namespace).Name(name).Do(ctx)
		body, _ := result.Raw() // Error says more.
		switch err := result.Error(); {
		case isGone(err, name):
			return policy.Declaration{}, nil
		case apierrors.IsNotFound(err):
			return policy.Declaration{}, notServed(resource)
		case err != nil:
			return policy.Declaration{}, err
		}
		return read(body)
	})
}
