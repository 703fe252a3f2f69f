package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// WorkResource is Karmada's Work, which carries manifests to one member.
var WorkResource = Resource{Group: "work.karmada.io", Name: "works"}

// BindingLabels mark a Work that a propagation policy made.
var BindingLabels = [...]string{
	"resourcebinding.karmada.io/permanent-id",
	"clusterresourcebinding.karmada.io/permanent-id",
}

// A write to a Work's status cannot change its manifests.
var workWrites = Match{Operations: writes, Resource: WorkResource, Version: "v1alpha1"}

// FromPolicy is true for a Work that a propagation policy made.
func (o *Object) FromPolicy() bool {
	return slices.ContainsFunc(BindingLabels[:], func(key string) bool { return o.Has(Labels, key) })
}

// outbound is false for a Work that Karmada uses to collect objects from a member.
func outbound(work *Object) bool {
	return !work.Suspended && work.Labels[instructionLabel] != suppressed || work.FromPolicy()
}

// Karmada 1.12 and 1.13 mark such a Work with this label, and do not suspend it.
const instructionLabel, suppressed = "propagation.karmada.io/instruction", "suppressed"

// isOutbound is outbound in CEL, for the Work in that variable.
func isOutbound(work string) string {
	labels := work + ".metadata.labels"
	bound := make([]string, len(BindingLabels))
	for i, key := range BindingLabels {
		bound[i] = cel.HasKey(labels, key)
	}
	inbound := cel.Any(cel.All(cel.IsMap(work+".spec"), cel.HasTrue(work+".spec.suspendDispatching")), cel.All(cel.IsMap(labels), cel.HasValue(labels, instructionLabel, suppressed)))
	return cel.Any(cel.Not(inbound), cel.All(cel.IsMap(labels), cel.Any(bound...)))
}

// Member returns the cluster that a Work is for.
func (o *Object) Member() string { return strings.TrimPrefix(o.Namespace, ExecutionPrefix) }

// Delivered returns the manifests of a Work that is live and outbound.
func (o *Object) Delivered() []Object {
	if o.Terminating || !outbound(o) {
		return nil
	}
	return o.Manifests
}

// DeliveredNamespaces names the Namespaces among a Work's manifests.
func (o *Object) DeliveredNamespaces() []string {
	// Being deleted is not enough: unless preserved, the Work takes the member's namespace
	// with it, and if Karmada could not apply it, it may never finish.
	if o.Terminating && o.Preserved && !o.Conflicted && !o.Unapplied || !outbound(o) {
		return nil
	}
	var names []string
	for i := range o.Manifests {
		if m := &o.Manifests[i]; m.Group == "" && m.Kind == "Namespace" {
			names = append(names, m.Name)
		}
	}
	return names
}

const (
	manifestsPath = ".spec.workload.manifests"
	manifests     = "object" + manifestsPath
	// Karmada puts one manifest in a Work. Past this many, the guard decides.
	maxManifests = 250
)

// delivers is true if the Work in that variable is outbound and has a list of manifests.
// Mutation comes before schema validation, so no part of spec can be trusted to have its type.
func delivers(work string) string {
	list := work + manifestsPath
	return cel.All(cel.IsMap(work+".spec"), cel.IsMap(work+".spec.workload"), fmt.Sprintf("has(%s) && type(%s) == list", list, list), isOutbound(work))
}

// anyManifest tests each manifest, as m, of an outbound Work.
func anyManifest(test string) string {
	if test == cel.False {
		return cel.False
	}
	return cel.All(delivers("object"), cel.Any(hasMoreManifestsThan(maxManifests), someManifest(test)))
}

func hasMoreManifestsThan(count int) string { return fmt.Sprintf("size(%s) > %d", manifests, count) }

func someManifest(test string) string {
	return fmt.Sprintf("%s.exists(m, type(m) == map && %s)", manifests, test)
}
