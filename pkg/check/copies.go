package check

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// copyRequest is the write with which a propagator would copy an object.
type copyRequest struct {
	Propagator string
	policy.Request
}

// copiesOf returns the writes that would follow from the creation of a source object.
func copiesOf(p *policy.Policy, resource karmada.Resource, source *policy.Object) []copyRequest {
	var copies []copyRequest
	if p.OnControlPlane() && karmadaMayPropagate(p, resource, source) {
		copies = append(copies, copyRequest{"Karmada", policy.Request{Operation: policy.Create, Resource: karmada.Works, Object: &policy.Object{Manifests: []policy.Object{*source}}}})
	}
	for _, c := range p.Copiers {
		// A skipped namespace is in no tree, but other copiers often take their sources from one.
		if source.Skipped() && (c.Tree != nil || c.IsCopy(source)) {
			continue
		}
		if slices.Contains(c.Resources, resource) && (c.OptIn == "" || source.Annotations[c.OptIn] != "") {
			copied := source.Edited([]policy.Edit{{Manifest: policy.Itself, Field: c.Marker.Field, Key: c.Marker.Name, Value: source.Namespace}})
			// A pattern matches its own text.
			copies = append(copies, copyRequest{c.Name, policy.Request{Operation: policy.Create, Resource: resource, User: c.Users.List()[0].Text, Object: copied}})
		}
	}
	return copies
}

// What Karmada never propagates. A flag of its controller manager could take kube-* off the list.
var (
	unpropagatedGroups     = []string{"cluster", "policy", "work", "config", "networking", "autoscaling", "remedy", "apps"}
	unpropagatedResources  = []karmada.Resource{karmada.Events, {Group: "events.k8s.io", Name: "events"}, karmada.Leases}
	unpropagatedNamespaces = match.BuiltIn(karmada.InstallNamespace, karmada.ClusterNamespace, karmada.ExecutionPrefix+"*", "kube-*")
)

func karmadaMayPropagate(p *policy.Policy, resource karmada.Resource, source *policy.Object) bool {
	if resource == karmada.Namespaces {
		return !p.SkipsPropagation(source) && !unpropagatedNamespaces.Matches(source.Name)
	}
	if rules.IsOwnObject(schema.GroupKind{Group: source.Group, Kind: source.Kind}, source.Name) {
		return false
	}
	group, own := strings.CutSuffix(resource.Group, ".karmada.io")
	return (!own || !slices.Contains(unpropagatedGroups, group)) && !slices.Contains(unpropagatedResources, resource) && !unpropagatedNamespaces.Matches(source.Namespace)
}
