package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/restmapper"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// A wildcard takes a list for each resource, and a review has time for only a few in a row.
	parallelLists = 8
	// foundPerResource is more than a refusal names.
	foundPerResource = 5
)

// Searched returns the resources that a search looks at, sorted. It leaves out those of an API that does not answer.
func (c *Client) Searched(ctx context.Context, search policy.Search) ([]Served, error) {
	groups, err := c.apiGroups(ctx)
	return searchedIn(groups, search), err
}

func searchedIn(groups []*restmapper.APIGroupResources, search policy.Search) (served []Served) {
	for _, group := range groups {
		for _, resource := range deletable(group) {
			if search.Covers(resource.Resource, resource.Namespaced) {
				served = append(served, resource)
			}
		}
	}
	slices.SortFunc(served, func(a, b Served) int { return cmp.Compare(a.String(), b.String()) })
	return served
}

// deletable returns each resource that can be listed and deleted, in the first version that has it.
func deletable(group *restmapper.APIGroupResources) (served []Served) {
	for _, version := range group.Group.Versions {
		for _, r := range group.VersionedResources[version.Version] {
			isKnown := slices.ContainsFunc(served, func(s Served) bool { return s.Name == r.Name })
			if !isKnown && hasVerbs(r, "list", "delete") {
				served = append(served, Served{karmada.Resource{Group: group.Group.Name, Name: r.Name}, version.Version, r.Kind, r.Namespaced})
			}
		}
	}
	return served
}

func hasVerbs(resource metav1.APIResource, verbs ...string) bool {
	return !slices.ContainsFunc(verbs, func(verb string) bool { return !slices.Contains(resource.Verbs, verb) })
}

// EachMatch visits the objects of one resource that the search matches, and calls pageDone after each page.
func (o Objects) EachMatch(ctx context.Context, served Served, search policy.Search, visit func(*policy.Object), pageDone func() error) error {
	return o.In(search.Namespace).MetadataOnly().Each(ctx, search.Selector.String(), func(object *policy.Object) {
		object.Group, object.Kind = served.Group, served.Kind
		if search.Matches(served.Resource, object) {
			visit(object)
		}
	}, pageDone)
}

var errFound = errors.New("found enough")

func (l *lookups) Find(search policy.Search) ([]*policy.Object, error) {
	// One discovery serves every entry and every namespace of a tree.
	groups, err := ask(l, question{}, l.client.apiGroups)
	if err != nil {
		return nil, err
	}
	resources := searchedIn(groups, search)
	return within(l, "", func(ctx context.Context) ([]*policy.Object, error) {
		found := make([][]*policy.Object, len(resources))
		var lists errgroup.Group
		lists.SetLimit(parallelLists)
		for i, served := range resources {
			lists.Go(func() (err error) {
				found[i], err = l.client.firstMatches(ctx, served, search)
				return err
			})
		}
		err := lists.Wait()
		return slices.Concat(found...), err
	})
}

func (c *Client) firstMatches(ctx context.Context, served Served, search policy.Search) (found []*policy.Object, err error) {
	keep := func(o *policy.Object) {
		if len(found) < foundPerResource {
			found = append(found, o)
		}
	}
	err = c.ObjectsOf(served).EachMatch(ctx, served, search, keep, func() error {
		if len(found) > 0 {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		return found, nil
	}
	return found, err
}
