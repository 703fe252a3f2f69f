package integration

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// controller makes the writes that Accurate or HNC was recorded making, as its user.
type controller struct {
	// name is its section of the config.
	name    string
	anchors schema.GroupVersionResource
	client  *kubernetes.Clientset
	dynamic dynamic.Interface

	parents  keys
	declared map[string]keys
}

const accurate, hnc = "accurate", "hnc"

func (f *fixture) controller(name string) *controller {
	c := &controller{name: name, anchors: karmada.Anchors.GVR(), parents: keys{}, declared: map[string]keys{}}
	namespace, account := "hnc-system", "default"
	if name == accurate {
		namespace, account, c.anchors = "accurate", "accurate-controller-manager", karmada.SubNamespaces.GVR()
	}
	access := f.account(namespace, account)
	c.client, c.dynamic = kubernetes.NewForConfigOrDie(access), dynamic.NewForConfigOrDie(access)
	return c
}

// spawn creates an anchor that declares each key as both label and annotation, and then its namespace.
func (c *controller) spawn(f *fixture, parent, name string, declared keys) *corev1.Namespace {
	f.Helper()
	c.parents[name] = parent
	c.declare(f, name, declared)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: keys{rules.HNCParent: parent}}}
	if c.name == accurate {
		namespace.Labels, namespace.Annotations = keys{rules.AccurateParent: parent}, nil
	}
	namespace, err := c.client.CoreV1().Namespaces().Create(f.Context(), namespace, metav1.CreateOptions{})
	require.NoError(f, err)
	require.NoError(f, c.reconcile(f, name))
	return namespace
}

func (c *controller) declare(f *fixture, name string, declared keys) {
	c.declared[name] = declared
	kind := map[string]string{accurate: "SubNamespace", hnc: "SubnamespaceAnchor"}[c.name]
	c.put(f, c.anchors, kind, c.parents[name], name, declared)
}

func (c *controller) put(f *fixture, resource schema.GroupVersionResource, kind, namespace, name string, declared keys) {
	asMap, asList := map[string]any{}, []any{}
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		asMap[key], asList = declared[key], append(asList, map[string]any{"key": key, "value": declared[key]})
	}
	form := map[string]any{accurate: asMap, hnc: asList}[c.name]
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"labels": form, "annotations": form}}}
	object.SetGroupVersionKind(resource.GroupVersion().WithKind(kind))
	object.SetName(name)
	_, err := f.api.Dynamic.Resource(resource).Namespace(namespace).Apply(f.Context(), name, object, metav1.ApplyOptions{FieldManager: "test"})
	require.NoError(f, err)
}

// reconcile writes a namespace's inherited keys.
func (c *controller) reconcile(f *fixture, name string) error {
	labels, annotations := keys{}, keys{}
	set := func(from keys) {
		for key, value := range from {
			if isConfigKey(key) {
				labels[key] = value
			}
			if isConfigKey(key) || isMarker(key) {
				annotations[key] = value
			}
		}
	}
	if c.name == accurate {
		// From the parent as it is stored; the namespace's own declaration wins.
		set(f.get(c.parents[name]).Annotations)
		set(c.declared[name])
		labels[rules.AccurateParent] = c.parents[name]
		_, err := c.client.CoreV1().Namespaces().Apply(f.Context(), applycorev1.Namespace(name).WithLabels(labels).WithAnnotations(annotations),
			metav1.ApplyOptions{FieldManager: policy.AccurateManager, Force: true})
		return err
	}

	// From every ancestor's declaration; the highest wins.
	c.put(f, karmada.Anchors.GVR().GroupVersion().WithResource("hierarchyconfigurations"), "HierarchyConfiguration", name, "hierarchy", c.declared[name])
	for depth, ancestor := 0, name; ancestor != ""; depth, ancestor = depth+1, c.parents[ancestor] {
		labels[ancestor+".tree.hnc.x-k8s.io/depth"] = fmt.Sprint(depth)
		set(c.declared[ancestor])
	}
	namespace := f.get(name)
	maps.DeleteFunc(namespace.Annotations, func(key, _ string) bool { return isMarker(key) })
	maps.Copy(namespace.Labels, labels)
	maps.Copy(namespace.Annotations, annotations)
	_, err := c.client.CoreV1().Namespaces().Update(f.Context(), namespace, metav1.UpdateOptions{})
	return err
}

// copyOf returns a copy of a tracked object, as the controller would write it.
func (c *controller) copyOf(resource schema.GroupVersionResource, kind, mode string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(resource.GroupVersion().WithKind(kind))
	object.SetName("settings")
	labels, annotations := keys{instance: "team", "app": "shop", rules.HNCMarker: "root"}, keys{trackingID: "x"}
	if c.name == accurate {
		labels = keys{instance: "team", "app": "shop", "app.kubernetes.io/created-by": "accurate"}
		annotations[rules.AccurateMarker], annotations[rules.AccurateMode] = "root", mode
	}
	object.SetLabels(labels)
	object.SetAnnotations(annotations)
	return object
}
