package integration

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/karmada-guard/karmada-guard/pkg/detach"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func (f *fixture) leakDemo() *harness.Work {
	f.create("demo", nil)
	f.create(space, nil)
	return f.store("create.namespace-install-leak", "member1")
}

func TestDetachNeverDeletesAnUnpreservedWork(t *testing.T) {
	f := newFixture(t)
	leak := f.leakDemo()
	changes, err := f.api.Dynamic.Resource(harness.Works).Watch(t.Context(), metav1.ListOptions{ResourceVersion: leak.ResourceVersion})
	require.NoError(t, err)
	defer changes.Stop()

	// As a reconcile does that has yet to see the skip label, at the worst moment.
	run := func(resets int) error {
		client := f.interposed(func(request *http.Request) {
			if request.Method != http.MethodDelete || resets == 0 {
				return
			}
			resets--
			work, err := f.api.GetWork(t.Context(), space, leak.Name)
			require.NoError(t, err)
			require.True(t, work.Spec.PreserveResourcesOnDeletion)
			work.Spec = leak.Spec
			_, err = f.api.UpdateWork(t.Context(), work)
			require.NoError(t, err)
		})
		plan, err := detach.NewPlan(t.Context(), client, "demo", func(int) {})
		require.NoError(t, err)
		return plan.Run(t.Context(), func(*policy.Object, bool) {})
	}
	require.ErrorContains(t, run(100), "changed each of the 10 times that it was about to be deleted, and was left in place")
	require.NoError(t, run(3))
	assert.Equal(t, "true", f.get("demo").Labels[karmada.SkipLabel])

	resets := 0
	for event := range changes.ResultChan() {
		work := event.Object.(*unstructured.Unstructured)
		preserved, _, _ := unstructured.NestedBool(work.Object, "spec", "preserveResourcesOnDeletion")
		if work.GetDeletionTimestamp() != nil || event.Type == watch.Deleted {
			assert.True(t, preserved)
			break
		}
		if !preserved {
			resets++
		}
	}
	assert.Equal(t, 13, resets)
}

func TestDetachChangesNothingUnlessItIsSafeAndConfirmed(t *testing.T) {
	f := newFixture(t)
	leak := f.leakDemo()
	unchanged := func(f *fixture, code int, message string, args ...string) {
		f.Helper()
		before := f.everything()
		result := f.cli(append([]string{"detach"}, args...)...)
		assert.Equal(f, code, result.code)
		assert.Contains(f, result.out+result.errOut, message)
		assert.Equal(f, before, f.everything())
	}
	relabel := func(label string) { f.kubectl("", "label", "work", "--namespace", space, leak.Name, label) }

	f.step("a dry run", func(f *fixture) {
		unchanged(f, 0, "  label it namespace.karmada.io/skip-auto-propagation=true\n", "demo", "--dry-run")
	})
	f.step("no answer", func(f *fixture) { unchanged(f, 1, "Go ahead? [y/N] Nothing was changed.", "demo") })
	f.step("no Works", func(f *fixture) { unchanged(f, 0, "there is nothing to detach", "default", "--yes") })
	f.step("no such namespace", func(f *fixture) { unchanged(f, 2, `namespaces "typo" not found`, "typo", "--yes") })
	f.step("a policy owns the Work", func(f *fixture) {
		relabel(karmada.BindingLabels[1] + "=1")
		unchanged(f, 1, "belongs to a propagation policy, which would create it again", "demo", "--yes")
		relabel(karmada.BindingLabels[1] + "-")
	})
	f.step("the skip label does not stick", func(f *fixture) {
		f.start("namespaces: {install: [demo], propagate: [demo]}")
		f.awaitLabels("demo", managed("demo", "install", karmada.SkipLabel, absent))
		f.awaitLabels(space, managed(space, "execution"))
		unchanged(f, 1, `does not stay on namespace "demo"`, "demo", "--yes")
		require.NoError(f, f.guard.Stop())
		f.cli("unregister")
		require.NoError(f, f.api.SyncAdmission(f.Context()))
	})
	f.step("an older Karmada drops the field", func(f *fixture) {
		f.kubectl("", "patch", "crd", "works.work.karmada.io", "--type=json",
			`-p=[{"op":"remove","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/preserveResourcesOnDeletion"}]`)
		f.eventually(func(c *assert.CollectT) { assert.Equal(c, 1, f.cli("detach", "demo", "--dry-run").code) })
		unchanged(f, 1, "the API server dropped spec.preserveResourcesOnDeletion", "demo", "--yes")
	})
}

func TestDetachFinishesAWorkThatWasNeverApplied(t *testing.T) {
	f := newFixture(t)
	leak := f.leakDemo()
	f.kubectl("", "patch", "work", "--namespace", space, leak.Name, "--subresource=status", "--type=merge", `-p={"status":{"conditions":[{"type":"Applied","status":"False",`+
		`"message":"the namespace already exists in the cluster member1, and Karmada will not manage this resource"}]}}`)

	assert.Contains(t, f.cli("detach", "demo", "--yes").out, "Deleted the Work for member1, which has its own namespace of that name.")
	assert.Empty(t, f.kubectl("", "get", "works", "--namespace", space, "--output=name"), "its finalizer would hold up an unjoin")
}

func TestDetachRescuesAWorkThatWasDeletedByHand(t *testing.T) {
	f := newFixture(t)
	leak := f.leakDemo()
	f.kubectl("", "delete", "work", "--namespace", space, leak.Name, "--wait=false")

	assert.Equal(t, 0, f.cli("detach", "demo", "--yes").code)
	pending, err := f.api.GetWork(t.Context(), space, leak.Name)
	require.NoError(t, err)
	assert.True(t, pending.Spec.PreserveResourcesOnDeletion)
}

func TestDetachFinishesAWorkWhoseMemberLacksTheNamespace(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	for _, member := range []string{"has-it", "lacks-it", "unreachable", "unreachable-and-failed"} {
		f.create(karmada.ExecutionPrefix+member, nil)
		leak := f.store("create.namespace-install-leak", member)
		if member == "has-it" || member == "unreachable-and-failed" {
			f.kubectl("", "patch", "work", "--namespace", leak.Namespace, leak.Name, "--subresource=status", "--type=merge", `-p={"status":{"conditions":[{"type":"Applied","status":"False"}]}}`)
		}
	}
	clusters.SetMemberNamespaces("has-it", "demo")
	clusters.SetMemberNamespaces("lacks-it")
	left := func() string {
		return f.kubectl("", "get", "works", "--all-namespaces", "--output=jsonpath={.items[*].metadata.namespace}")
	}

	assert.Contains(t, f.cli("detach", "demo", "--yes").out, "Deleted the Work for lacks-it, which has no copy that Karmada could release.")
	assert.Equal(t, "karmada-es-has-it karmada-es-unreachable", left())
	clusters.SetMemberNamespaces("unreachable")
	assert.Equal(t, 0, f.cli("detach", "demo", "--yes").code)
	assert.Equal(t, "karmada-es-has-it", left())
}

func TestDetachCatchesAMemberThatJoinsAtThePrompt(t *testing.T) {
	f := newFixture(t)
	f.leakDemo()
	plan, err := detach.NewPlan(t.Context(), f.interposed(func(*http.Request) {}), "demo", func(int) {})
	require.NoError(t, err)
	f.create("karmada-es-late", nil)
	late := f.store("create.namespace-install-leak", "late")

	var members []string
	require.NoError(t, plan.Run(t.Context(), func(work *policy.Object, _ bool) { members = append(members, work.Member()) }))
	assert.Equal(t, []string{"member1", "late"}, members)
	late, err = f.api.GetWork(t.Context(), late.Namespace, late.Name)
	require.NoError(t, err)
	assert.True(t, late.Spec.PreserveResourcesOnDeletion)
	assert.NotNil(t, late.DeletionTimestamp)
}
