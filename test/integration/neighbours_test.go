package integration

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	reviewv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// neighbour registers another mutating webhook until the step ends. The API
// server calls configurations in the order of their names.
func (f *fixture) neighbour(name string, reinvocation admissionv1.ReinvocationPolicyType, rule admissionv1.RuleWithOperations, patch string) {
	operations, err := jsonpatch.DecodePatch([]byte(patch))
	require.NoError(f, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review reviewv1.AdmissionReview
		if !assert.NoError(f, json.NewDecoder(r.Body).Decode(&review)) {
			return
		}
		review.Response = &reviewv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		if _, err := operations.Apply(review.Request.Object.Raw); err == nil {
			review.Response.Patch, review.Response.PatchType = []byte(patch), new(reviewv1.PatchTypeJSONPatch)
		}
		assert.NoError(f, json.NewEncoder(w).Encode(review))
	}))
	server.TLS, err = f.guard.CA.TLSConfig()
	require.NoError(f, err)
	server.StartTLS()

	configurations := f.api.AdmissionregistrationV1().MutatingWebhookConfigurations()
	_, err = configurations.Create(f.Context(), &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name:         "neighbour.example.com",
			ClientConfig: admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: f.guard.CA.PEM},
			Rules:        []admissionv1.RuleWithOperations{rule},
			SideEffects:  new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"}, ReinvocationPolicy: &reinvocation,
		}},
	}, metav1.CreateOptions{})
	require.NoError(f, err)
	require.NoError(f, f.api.SyncAdmission(f.Context()))
	f.Cleanup(func() {
		assert.NoError(f, configurations.Delete(context.WithoutCancel(f.Context()), name, metav1.DeleteOptions{}))
		server.Close()
	})
}

func TestOtherWebhooks(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start(`namespaces: {install: ["site-*"]}`)
	const (
		addKey    = `[{"op":"add","path":"/spec/workload/manifests/0/metadata/labels/argocd.argoproj.io~1instance","value":"added"}]`
		dropLabel = `[{"op":"remove","path":"/metadata/labels/namespace.karmada.io~1skip-auto-propagation"}]`
		once      = admissionv1.NeverReinvocationPolicy
		again     = admissionv1.IfNeededReinvocationPolicy
	)
	works, namespaces := harness.CreateRule("work.karmada.io", "works"), harness.CreateRule("", "namespaces")
	stripped := func(f *fixture, labels keys) {
		stored, err := f.tryWork(labels, nil)
		require.NoError(f, err)
		assert.Equal(f, keys{"app": "x"}, stored.Manifest().GetLabels())
	}

	f.step("a key added before ours is stripped", func(f *fixture) {
		f.neighbour("a-before", again, works, addKey)
		stripped(f, keysOf("app"))
	})
	f.step("a key put back after ours is stripped again", func(f *fixture) {
		f.neighbour("z-after", once, works, addKey)
		stripped(f, keysOf("app "+instance))
	})
	f.step("a key that another webhook insists on is refused", func(f *fixture) {
		f.neighbour("z-after", again, works, addKey)
		_, err := f.tryWork(keysOf("app "+instance), nil)
		assert.Equal(f, `ConfigMap "shop/trial" has the excluded label "argocd.argoproj.io/instance"; `+
			"the guard strips such keys, so try again, and if this repeats, look for a mutating webhook that puts them back", refusal(f, err))
	})
	f.step("a key first added after ours is refused", func(f *fixture) {
		f.neighbour("z-after", once, works, addKey)
		_, err := f.tryWork(keysOf("app"), nil)
		assert.Contains(f, refusal(f, err), "look for a mutating webhook that puts them back")
	})
	f.step("a label dropped before or after ours is set again", func(f *fixture) {
		f.neighbour("a-before", once, namespaces, dropLabel)
		f.neighbour("z-after", once, namespaces, dropLabel)
		assert.Equal(f, managed("site-a", "install"), f.create("site-a", managed("site-a", "install")).Labels)
	})
	f.step("a namespace whose label another webhook drops for good is refused", func(f *fixture) {
		f.neighbour("z-after", once, namespaces, dropLabel)
		_, err := f.api.CreateNamespace(f.Context(), "site-b", managed("site-b", "install"))
		assert.Equal(f, `namespace "site-b" is Karmada's install namespace and must have the labels namespace.karmada.io/skip-auto-propagation=true; `+
			"try again, and if this repeats, look for a mutating webhook that undoes the guard's labels", refusal(f, err))
	})
}
