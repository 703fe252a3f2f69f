package harness

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/karmada-guard/karmada-guard/test/recordings"
)

// Works is the stand-in CRD's resource.
var Works = schema.GroupVersionResource{Group: "work.karmada.io", Version: "v1alpha1", Resource: "works"}

// Work is Karmada's Work. A manifest can be of any kind, so it stays unstructured.
type Work struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SuspendDispatching          bool `json:"suspendDispatching,omitempty"`
		PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion,omitempty"`
		Workload                    struct {
			Manifests []*unstructured.Unstructured `json:"manifests"`
		} `json:"workload"`
	} `json:"spec"`
}

// NewWork returns a Work with one ConfigMap, shop/<name>, that has these keys.
func NewWork(namespace, name string, labels, annotations map[string]string) *Work {
	manifest := &unstructured.Unstructured{}
	manifest.SetAPIVersion("v1")
	manifest.SetKind("ConfigMap")
	manifest.SetNamespace("shop")
	manifest.SetName(name)
	manifest.SetLabels(labels)
	manifest.SetAnnotations(annotations)
	work := &Work{
		TypeMeta:   metav1.TypeMeta{APIVersion: Works.GroupVersion().String(), Kind: "Work"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
	}
	work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, manifest)
	return work
}

// RecordedWork returns the Work of a recording, such as "create.configmap-argocd".
func RecordedWork(name string) (*Work, error) {
	request, err := recordings.Request("karmada/control-plane.work." + name)
	if err != nil {
		return nil, err
	}
	var work Work
	return &work, json.Unmarshal(request.Object.Raw, &work)
}

// Manifest returns the first manifest, which is the only one in a Work that Karmada made.
func (w *Work) Manifest() *unstructured.Unstructured { return w.Spec.Workload.Manifests[0] }

// CreateWork returns the Work as stored.
func (s *APIServer) CreateWork(ctx context.Context, work *Work) (*Work, error) {
	return sendWork(ctx, s.works("POST", work.Namespace), work)
}

// TryWork is CreateWork as a dry run.
func (s *APIServer) TryWork(ctx context.Context, work *Work) (*Work, error) {
	return sendWork(ctx, s.works("POST", work.Namespace).Param("dryRun", metav1.DryRunAll), work)
}

// UpdateWork returns the Work as stored.
func (s *APIServer) UpdateWork(ctx context.Context, work *Work) (*Work, error) {
	return sendWork(ctx, s.works("PUT", work.Namespace).Name(work.Name), work)
}

// GetWork reads one Work.
func (s *APIServer) GetWork(ctx context.Context, namespace, name string) (*Work, error) {
	return receiveWork(s.works("GET", namespace).Name(name).Do(ctx))
}

func (s *APIServer) works(verb, namespace string) *rest.Request {
	return s.RESTClient().Verb(verb).AbsPath("/apis", Works.Group, Works.Version).Namespace(namespace).Resource(Works.Resource).
		SetHeader("Content-Type", "application/json")
}

func sendWork(ctx context.Context, request *rest.Request, work *Work) (*Work, error) {
	body, err := json.Marshal(work)
	if err != nil {
		return nil, err
	}
	return receiveWork(request.Body(body).Do(ctx))
}

func receiveWork(result rest.Result) (*Work, error) {
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw() // Its error is the one above.
	var work Work
	return &work, json.Unmarshal(body, &work)
}
