package registration

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	manifests = "object.spec.workload.manifests"
	// Karmada puts one manifest in a Work. Past this many, the guard decides.
	maxManifests = 250
)

// anyManifest tests each manifest, as m, of an outbound Work. Mutation comes
// before schema validation, so no part of spec can be trusted to have its type.
func anyManifest(test string) string {
	if test == never {
		return never
	}
	outbound := []string{"!has(object.spec.suspendDispatching) || object.spec.suspendDispatching != true"}
	for _, key := range policy.BindingLabels {
		outbound = append(outbound, allOf(isMap("object.metadata.labels"), hasKey("object.metadata.labels", key)))
	}
	return allOf(
		isMap("object.spec"),
		isMap("object.spec.workload"),
		fmt.Sprintf("has(%s) && type(%s) == list", manifests, manifests),
		anyOf(outbound...),
		anyOf(
			fmt.Sprintf("size(%s) > %d", manifests, maxManifests),
			fmt.Sprintf("%s.exists(m, type(m) == map && %s)", manifests, test)))
}

func workHoldsExcludedKey(p *policy.Policy) string {
	return anyManifest(holdsExcludedKey(&p.Exclusions, "m", "size("+manifests+")"))
}
