package policy

import (
	"slices"
	"strings"
)

// AsCopy is the write with which a propagator would copy an object.
type AsCopy struct {
	Propagator string
	Request
}

// Copies returns the writes that would follow from the creation of a source object.
func (p *Policy) Copies(resource Resource, source *Object) []AsCopy {
	var copies []AsCopy
	if p.Site == ControlPlane && p.karmadaMayPropagate(resource, source) {
		copies = append(copies, AsCopy{"Karmada", Request{Operation: Create, Resource: WorkResource, Object: &Object{Manifests: []Object{*source}}}})
	}
	for _, c := range p.EnabledCopiers() {
		// A skipped namespace is in no tree, but other copiers often take their sources from one.
		if source.Skipped() && (c.KeepsTree() || c.IsCopy(source)) {
			continue
		}
		if slices.Contains(c.Resources, resource) && (c.optIn == "" || source.Annotations[c.optIn] != "") {
			copied := source.Edited([]Edit{{Manifest: Itself, Field: c.Marker.Field, Key: c.Marker.Name, Value: source.Namespace}})
			// A pattern matches its own text.
			copies = append(copies, AsCopy{c.Name, Request{Operation: Create, Resource: resource, User: c.Users.List()[0].Text, Object: copied}})
		}
	}
	return copies
}

// What Karmada never propagates. A flag of its controller manager could take kube-* off the list.
var (
	unpropagatedGroups     = []string{"cluster", "policy", "work", "config", "networking", "autoscaling", "remedy", "apps"}
	unpropagatedResources  = []Resource{{Name: "events"}, {"events.k8s.io", "events"}, {"coordination.k8s.io", "leases"}}
	unpropagatedNamespaces = builtInPatterns(DefaultInstall.Text, DefaultCluster.Text, ExecutionPrefix+"*", "kube-*")
)

func (p *Policy) karmadaMayPropagate(resource Resource, source *Object) bool {
	if resource == NamespaceResource {
		return !p.StaysHome(source) && !unpropagatedNamespaces.Matches(source.Name)
	}
	group, own := strings.CutSuffix(resource.Group, ".karmada.io")
	return (!own || !slices.Contains(unpropagatedGroups, group)) && !slices.Contains(unpropagatedResources, resource) && !unpropagatedNamespaces.Matches(source.Namespace)
}

// Skipped is true for one of the SkippedNamespaces, and for what is in one.
func (o *Object) Skipped() bool {
	return slices.Contains(SkippedNamespaces, o.Namespace) || o.Kind == "Namespace" && slices.Contains(SkippedNamespaces, o.Name)
}
