package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrintForTheControllers(t *testing.T) {
	inFolder(t, map[string]string{"config.yaml": header + `
hnc: {enabled: true}
exclusions:
  labels: ["*.fluxcd.io/name", "kustomize*"]
  keep: {annotations: [argocd.argoproj.io/installation-id, app.kubernetes.io/name]}
notInherited: {annotations: [namespace.config/*]}
`})
	assert.Equal(t, result{out: `controller:
  config:
    propagateAnnotationKeyExcludes:
    - '*kubernetes.io/*'
    - argocd.argoproj.io/tracking-id
    propagateLabelKeyExcludes:
    - '*kubernetes.io/*'
    - argocd.argoproj.io/instance
    - '*.fluxcd.io/name'
    - kustomize*
`, errOut: `note: exclusions.labels[1]: left out "kustomize*/*", which would also exclude "*.karmada.io/*"; Accurate's lists have no exceptions, so name those keys more narrowly
note: exclusions.keep.annotations[1]: "app.kubernetes.io/name" overlaps Accurate's default "*kubernetes.io/*", so Accurate may not copy it
note: notInherited: Accurate has no such setting; the guard handles it
`}, run(t, "", "print", "accurate", "--config", "config.yaml"))

	assert.Equal(t, result{out: `--unpropagated-label=argocd.argoproj.io/instance
--unpropagated-annotation=argocd.argoproj.io/tracking-id
--managed-namespace-annotation=propagate-none\.karmada-guard\.io/.*
`, errOut: `note: exclusions.labels[0]: left out "*.fluxcd.io/name", since HNC takes exact keys only; the guard still handles it
note: exclusions.labels[1]: left out "kustomize*", since HNC takes exact keys only; the guard still handles it
note: HNC v1.1.0 does not start with --unpropagated-label, which was added after it; on that version, drop those flags
note: notInherited.annotations[0]: an anchor can declare these keys only if HNC manages them, as with --managed-namespace-annotation='namespace\.config/.*'
`}, run(t, "", "print", "hnc", "--config", "config.yaml"))
}

func TestCheckShowsTheControllersCopies(t *testing.T) {
	inFolder(t, map[string]string{"config.yaml": header + "site: Cluster\naccurate: {enabled: true}\nhnc: {enabled: true}"})
	const source = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: team, labels: {argocd.argoproj.io/instance: x},
  annotations: {accurate.cybozu.com/propagate: update}}}`
	assert.Regexp(t, `^FILE.*
.* stripped .* if Accurate propagates it: removed label .*
.* depends .* if Accurate propagates it: depends on live state: whether the namespace has others below it
.* stripped .* if HNC propagates it: removed label .*
$`, run(t, source, "check", "--config", "config.yaml", "-").out)
}
