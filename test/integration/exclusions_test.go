package integration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func keysOf(names string) keys {
	result := keys{}
	for name := range strings.FieldsSeq(names) {
		result[name] = "x"
	}
	return result
}

func TestStrip(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.createWork("older", keys{instance: "shop", "app": "shop"}, nil)
	// The leader would otherwise clean the older Work before the test writes to it.
	f.start("exclusions: {presets: [argocd, argocd-instance-label], fixExisting: false}")

	f.step("edits top-level metadata and Karmada's lists, and nothing else", func(f *fixture) {
		sent := f.recordedWork("create.deployment-argocd")
		sent.Labels[instance] = "on-the-work-itself"
		stored, err := f.api.CreateWork(f.Context(), sent)
		require.NoError(f, err)
		labels, annotations := stored.Manifest().GetLabels(), stored.Manifest().GetAnnotations()
		assert.NotContains(f, labels, instance)
		assert.NotContains(f, labels, "app.kubernetes.io/instance")
		assert.NotContains(f, annotations, trackingID)
		assert.Equal(f, strings.Join(slices.Sorted(maps.Keys(labels)), ","), annotations["resourcetemplate.karmada.io/managed-labels"])
		assert.Equal(f, strings.Join(slices.Sorted(maps.Keys(annotations)), ","), annotations["resourcetemplate.karmada.io/managed-annotations"])
		assert.Equal(f, sent.Manifest().Object["spec"], stored.Manifest().Object["spec"])
		assert.Equal(f, sent.Labels, stored.Labels)
		assert.Equal(f, []string{
			`karmada-guard: removed label "app.kubernetes.io/instance" from Deployment "shop/base-web"`,
			`karmada-guard: removed label "argocd.argoproj.io/instance" from Deployment "shop/base-web"`,
			`karmada-guard: removed annotation "argocd.argoproj.io/tracking-id" from Deployment "shop/base-web"`,
		}, f.api.Warnings.Take())

		// Karmada submits every stripped Work again when it restarts.
		stored.Spec = sent.Spec
		resubmitted, err := f.api.UpdateWork(f.Context(), stored)
		require.NoError(f, err)
		assert.Equal(f, stored.Generation, resubmitted.Generation)
	})
	f.step("leaves a source object alone", func(f *fixture) {
		assert.Contains(f, f.create("team-a", keys{instance: "tenants"}).Labels, instance)
	})
	f.step("skips an inbound Work, but not a paused one", func(f *fixture) {
		for name, kept := range map[string]bool{"create.collected-endpointslice": true, "create.suspended-by-policy": false} {
			stored, err := f.api.TryWork(f.Context(), f.recordedWork(name))
			require.NoError(f, err)
			assert.Equal(f, kept, stored.Manifest().GetLabels()[instance] != "", name)
		}
	})
	f.step("cleans an older Work at its next write, but not at a status write", func(f *fixture) {
		for _, subresource := range [][]string{{"status"}, nil} {
			_, err := f.api.Dynamic.Resource(harness.Works).Namespace(space).Patch(f.Context(), "older", types.MergePatchType, []byte("{}"), metav1.PatchOptions{}, subresource...)
			require.NoError(f, err)
			stored, err := f.api.GetWork(f.Context(), space, "older")
			require.NoError(f, err)
			assert.Equal(f, subresource != nil, stored.Manifest().GetLabels()[instance] != "")
		}
	})
	f.step("copes with odd shapes", func(f *fixture) {
		for _, labels := range []any{nil, "text", []any{instance}, map[string]any{}} {
			work := harness.NewWork(space, "odd", nil, nil)
			work.Manifest().Object["metadata"] = map[string]any{"labels": labels, "annotations": map[string]any{trackingID: int64(7)}}
			stored, err := f.api.TryWork(f.Context(), work)
			require.NoError(f, err)
			assert.Equal(f, map[string]any{"labels": labels, "annotations": map[string]any{}}, stored.Manifest().Object["metadata"])
		}
	})
	f.step("takes each preset's tracking keys and leaves its others", func(f *fixture) {
		f.reconfigure("exclusions: {presets: [argocd, flux, helm, kubectl, applyset, fleet, config-sync, kpt, kapp]}")
		labels := "app.kubernetes.io/instance app.kubernetes.io/managed-by argocd.argoproj.io/secret-type kustomize.toolkit.fluxcd.io/prune objectset.rio.cattle.io/prune"
		annotations := "argocd.argoproj.io/sync-options helm.sh/resource-policy kapp.k14s.io/versioned"
		stored, err := f.tryWork(
			keysOf(labels+` argocd.argoproj.io/instance kustomize.toolkit.fluxcd.io/name helm.toolkit.fluxcd.io/namespace
				applyset.kubernetes.io/part-of objectset.rio.cattle.io/hash configsync.gke.io/declared-version kapp.k14s.io/app`),
			keysOf(annotations+` argocd.argoproj.io/installation-id meta.helm.sh/release-name kubectl.kubernetes.io/last-applied-configuration
				applyset.kubernetes.io/tooling objectset.rio.cattle.io/id configmanagement.gke.io/managed config.k8s.io/owning-inventory kapp.k14s.io/identity`))
		require.NoError(f, err)
		assert.Equal(f, keysOf(labels), stored.Manifest().GetLabels())
		assert.Equal(f, keysOf(annotations), stored.Manifest().GetAnnotations())
	})
	f.step("spares kept and needed keys, however broad the pattern", func(f *fixture) {
		f.reconfigure(`exclusions: {labels: ["*"], annotations: ["*"], keep: {labels: [argocd.argoproj.io/instance], annotations: ["team*"]}}`)
		needed := `karmada.io/managed work.karmada.io/name accurate.cybozu.com/from app.kubernetes.io/created-by hnc.x-k8s.io/inherited-from
			a.tree.hnc.x-k8s.io/depth kubernetes.io/metadata.name kubernetes.io/service-name kubernetes.io/service-account.name endpointslice.kubernetes.io/managed-by `
		all := keysOf(needed + "app a~b/c notkarmada.io/x team.example.com/a " + instance)
		stored, err := f.tryWork(all, all)
		require.NoError(f, err)
		assert.Equal(f, keysOf(needed+instance), stored.Manifest().GetLabels())
		assert.Equal(f, keysOf(needed+"team.example.com/a"), stored.Manifest().GetAnnotations())
	})
	f.step("works under 1,000 patterns, on hundreds of keys and on 5,000 manifests", func(f *fixture) {
		config := "exclusions:\n  labels:\n"
		for i := range 1000 {
			config += fmt.Sprintf("  - %q\n", fmt.Sprintf([]string{"team%d.example.com/owner", "team%d.example.com/*", "*.team%d.*/id"}[i%3], i))
		}
		f.reconfigure(config)
		for _, size := range []struct{ manifests, keys int }{{1, 10}, {1, 60}, {1, 500}, {250, 1}, {5000, 1}} {
			clean := keys{}
			for i := range size.keys {
				clean[fmt.Sprint("clean.example.com/key-", i)] = "x"
			}
			work := harness.NewWork(space, "large", clean, nil)
			dirty := harness.NewWork(space, "last", keysOf("app a.team2.org/id team997.example.com/x team999.example.com/owner"), nil)
			work.Spec.Workload.Manifests = append(slices.Repeat(work.Spec.Workload.Manifests, size.manifests), dirty.Manifest())
			stored, err := f.api.TryWork(f.Context(), work)
			require.NoError(f, err, size)
			assert.Equal(f, clean, stored.Manifest().GetLabels())
			assert.Equal(f, keysOf("app"), stored.Spec.Workload.Manifests[size.manifests].GetLabels())
		}
	})
}

func TestDenyAndWarn(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	older := f.createWork("older", keys{instance: "shop"}, nil)
	inbound, err := f.api.CreateWork(t.Context(), f.recordedWork("create.collected-endpointslice"))
	require.NoError(t, err)
	f.start("exclusions: {action: Deny}")
	const wayOut = "; remove the keys from the source object, or list them in exclusions.keep"

	f.step("Deny refuses a new key", func(f *fixture) {
		_, err := f.tryWork(keys{instance: "shop"}, keys{trackingID: "x"})
		assert.Equal(f, `ConfigMap "shop/trial" has the excluded label "argocd.argoproj.io/instance", `+
			`ConfigMap "shop/trial" has the excluded annotation "argocd.argoproj.io/tracking-id"`+wayOut, refusal(f, err))
	})
	f.step("Deny only warns of a key that was there, even if its manifest moved", func(f *fixture) {
		older.Spec.Workload.Manifests = slices.Insert(older.Spec.Workload.Manifests, 0, harness.NewWork(space, "first", nil, nil).Manifest())
		older, err = f.api.UpdateWork(f.Context(), older)
		require.NoError(f, err)
		assert.Contains(f, older.Spec.Workload.Manifests[1].GetLabels(), instance)
		assert.Equal(f, []string{`karmada-guard: ConfigMap "shop/older" has the excluded label "argocd.argoproj.io/instance"`}, f.api.Warnings.Take())

		older.Manifest().SetLabels(keys{instance: "shop"})
		_, err = f.api.UpdateWork(f.Context(), older)
		assert.Equal(f, `ConfigMap "shop/first" has the excluded label "argocd.argoproj.io/instance"`+wayOut, refusal(f, err))
	})
	f.step("Deny refuses a key that starts to be delivered", func(f *fixture) {
		inbound.Spec.SuspendDispatching = false
		_, err := f.api.UpdateWork(f.Context(), inbound)
		assert.Contains(f, refusal(f, err), `EndpointSlice "shop/api-abcde" has the excluded label`)
	})
	f.step("Warn admits the Work unchanged", func(f *fixture) {
		f.reconfigure("exclusions: {action: Warn}")
		assert.Equal(f, keys{instance: "shop"}, f.createWork("warned", keys{instance: "shop"}, nil).Manifest().GetLabels())
		assert.Equal(f, []string{`karmada-guard: ConfigMap "shop/warned" has the excluded label "argocd.argoproj.io/instance"`}, f.api.Warnings.Take())
	})
}
