package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
)

// A write to a Work's status cannot change its manifests.
var workWrites = ResourceRule{Operations: writes, Resource: karmada.Works}

const (
	manifestsPath = ".spec.workload.manifests"
	manifestsCEL  = "object" + manifestsPath
	// Karmada puts one manifest in a Work. Past this many, the guard decides.
	maxManifests = 250
)

// wasBoundCEL is Object.BoundBy in CEL, for the stored Work.
var wasBoundCEL = match.Any(hadAnnotationCEL(karmada.BindingNameAnnotation), hadAnnotationCEL(karmada.ClusterBindingNameAnnotation))

func hadAnnotationCEL(key string) string {
	return fmt.Sprintf(`oldObject.metadata.?annotations[?%s].orValue("") != ""`, match.Quote(key))
}

// isOutboundCEL is Object.Outbound in CEL, for the Work in that variable.
func isOutboundCEL(work string) string {
	labels := work + ".metadata.labels"
	bound := make([]string, len(karmada.BindingLabels))
	for i, key := range karmada.BindingLabels {
		bound[i] = match.HasKey(labels, key)
	}
	inbound := match.Any(match.All(match.IsMap(work+".spec"), match.HasTrue(work+".spec.suspendDispatching")), match.All(match.IsMap(labels), match.HasValue(labels, karmada.InstructionLabel, karmada.Suppressed)))
	return match.Any(match.Not(inbound), match.All(match.IsMap(labels), match.Any(bound...)))
}

// deliversCEL is true if the Work in that variable is outbound and has a list of manifests.
// Mutation comes before schema validation, so no part of spec can be trusted to have its type.
func deliversCEL(work string) string {
	list := work + manifestsPath
	return match.All(match.IsMap(work+".spec"), match.IsMap(work+".spec.workload"), fmt.Sprintf("has(%s) && type(%s) == list", list, list), isOutboundCEL(work))
}

// anyManifestCEL tests each manifest, as m, of an outbound Work.
func anyManifestCEL(test string) string {
	if test == match.False {
		return match.False
	}
	return match.All(deliversCEL("object"), match.Any(hasMoreManifestsThanCEL(maxManifests), someManifestCEL("object", test)))
}

func hasMoreManifestsThanCEL(count int) string {
	return fmt.Sprintf("size(%s) > %d", manifestsCEL, count)
}

func someManifestCEL(work, test string) string {
	return fmt.Sprintf("%s.exists(m, type(m) == map && %s)", work+manifestsPath, test)
}

// boundedManifestCEL is false for a Work with more manifests than that, so it suits a webhook that fails closed.
func boundedManifestCEL(work string, most int, test string) string {
	return match.All(deliversCEL(work), fmt.Sprintf("size(%s) <= %d", work+manifestsPath, most), someManifestCEL(work, test))
}

// isOfKindCEL tests the manifest m.
func isOfKindCEL(kinds ...schema.GroupKind) string {
	return match.All("has(m.kind) && has(m.apiVersion) && type(m.apiVersion) == string", isKindCEL("m.apiVersion", "m.kind", kinds...))
}

// hasAnnotationCEL tests the manifest m.
func hasAnnotationCEL(key, value string) string {
	const annotations = "m.metadata.annotations"
	return match.All(match.IsMap("m.metadata"), match.IsMap(annotations), match.HasValue(annotations, key, value))
}
