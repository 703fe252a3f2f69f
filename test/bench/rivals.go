package main

import (
	"context"
	"crypto/tls"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func (b *bench) startRival(ctx context.Context, name, certDir string) (server, error) {
	address, err := harness.FreeAddress()
	if err != nil {
		return server{}, err
	}
	process, err := b.startSelf(name, certDir, address)
	if err != nil {
		return server{}, err
	}
	return server{process.PID(), address}, harness.Await(ctx, harness.Patience, func() error {
		_, err := b.caller.Mutate(address, []byte("{}"))
		return err
	})
}

func (b *bench) startSelf(role, certDir, address string) (*harness.Process, error) {
	process, err := harness.StartProcess(exec.Command(os.Args[0], "-as", role, certDir, address))
	if err == nil {
		b.started = append(b.started, process)
	}
	return process, err
}

func serveRival(ctx context.Context, name, certDir, address string) error {
	if name == "floor" {
		return http.ListenAndServeTLS(address, filepath.Join(certDir, "tls.crt"), filepath.Join(certDir, "tls.key"), http.HandlerFunc(floor))
	}
	ctrllog.SetLogger(logr.Discard())
	host, portText, _ := net.SplitHostPort(address)
	port, _ := strconv.Atoi(portText)
	server := ctrlwebhook.NewServer(ctrlwebhook.Options{
		Host: host, Port: port, CertDir: certDir, TLSOpts: []func(*tls.Config){func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} }},
	})
	server.Register("/mutate", &admission.Webhook{Handler: admission.HandlerFunc(stock)})
	return server.Start(ctx)
}

// floor is the least that any webhook can do.
func floor(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":"1","allowed":true}}`)
}

// stock does the guard's job on these reviews in the usual way: decode, edit, encode, diff.
func stock(_ context.Context, request admission.Request) admission.Response {
	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if object.GetKind() == "Namespace" {
		labels := object.GetLabels()
		maps.Copy(labels, map[string]string{policy.ManagedByLabel: "karmada", karmada.SkipLabel: "true", policy.RoleLabel: "install"})
		object.SetLabels(labels)
	}
	manifests, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "workload", "manifests")
	list, _ := manifests.([]any)
	for _, content := range list {
		manifest := unstructured.Unstructured{Object: content.(map[string]any)}
		labels, annotations := manifest.GetLabels(), manifest.GetAnnotations()
		delete(labels, "argocd.argoproj.io/instance")
		delete(annotations, "argocd.argoproj.io/tracking-id")
		annotations[policy.StrippedAnnotation] = "true"
		annotations["resourcetemplate.karmada.io/managed-labels"] = strings.Join(slices.Sorted(maps.Keys(labels)), ",")
		annotations["resourcetemplate.karmada.io/managed-annotations"] = strings.Join(slices.Sorted(maps.Keys(annotations)), ",")
		manifest.SetLabels(labels)
		manifest.SetAnnotations(annotations)
	}
	edited, err := object.MarshalJSON()
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, edited)
}
