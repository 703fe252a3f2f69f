package registration

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	manifestsPath = ".spec.workload.manifests"
	manifests     = "object" + manifestsPath
	// Karmada puts one manifest in a Work. Past this many, the guard decides.
	maxManifests = 250
)

// delivers is true if the Work in that variable is outbound and has a list of manifests.
// Mutation comes before schema validation, so no part of spec can be trusted to have its type.
func delivers(work string) string {
	suspended, labels, list := work+".spec.suspendDispatching", work+".metadata.labels", work+manifestsPath
	bound := make([]string, len(policy.BindingLabels))
	for i, key := range policy.BindingLabels {
		bound[i] = hasKey(labels, key)
	}
	return allOf(
		isMap(work+".spec"),
		isMap(work+".spec.workload"),
		fmt.Sprintf("has(%s) && type(%s) == list", list, list),
		anyOf(fmt.Sprintf("!has(%s) || %s != true", suspended, suspended), allOf(isMap(labels), anyOf(bound...))))
}

// anyManifest tests each manifest, as m, of an outbound Work.
func anyManifest(test string) string {
	if test == never {
		return never
	}
	return allOf(delivers("object"), anyOf(
		fmt.Sprintf("size(%s) > %d", manifests, maxManifests),
		fmt.Sprintf("%s.exists(m, type(m) == map && %s)", manifests, test)))
}

// workDeliversSystemSecret leaves the Secret's namespace to the guard: a join
// writes its Secrets before anything names that namespace.
func workDeliversSystemSecret() string {
	const labels = "m.metadata.labels"
	secret := allOf(`has(m.kind) && m.kind == "Secret"`, isMap("m.metadata"), isMap(labels), hasValue(labels, policy.SystemLabel, "true"))
	unchanged := allOf("oldObject != null", delivers("oldObject"), "oldObject"+manifestsPath+" == "+manifests)
	return allOf(anyManifest(secret), not(unchanged))
}

func workHoldsExcludedKey(p *policy.Policy) string {
	return anyManifest(holdsKey(p.Exclusions.Exclude, p.Exclusions.Keep, "m", "size("+manifests+")"))
}
