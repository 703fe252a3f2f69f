package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var clusters = schema.GroupVersionResource{Group: "cluster.karmada.io", Version: "v1alpha1", Resource: "clusters"}

// storedCluster is Karmada's Cluster, with the fields that the guard reads.
type storedCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              clusterSpec `json:"spec"`
}

type clusterSpec struct {
	SecretRef             *corev1.SecretReference `json:"secretRef,omitempty"`
	ImpersonatorSecretRef *corev1.SecretReference `json:"impersonatorSecretRef,omitempty"`
	SyncMode              string                  `json:"syncMode,omitempty"`
	Taints                []corev1.Taint          `json:"taints,omitempty"`
}

// Health is how the Cluster API answers.
type Health int

// The ways in which an aggregated API can be.
const (
	Healthy Health = iota
	Unavailable
	Hanging
)

// ClusterAPI stands in for karmada-aggregated-apiserver, behind the real
// aggregator. A CRD could not be slow, answer 503, or name the install namespace.
type ClusterAPI struct {
	api    *APIServer
	server *httptest.Server

	mu       sync.Mutex
	health   Health
	clusters map[string]storedCluster
	// events is the whole history; a resourceVersion is an index into it.
	events    []clusterEvent
	afterMiss atomic.Pointer[func()]
	// members holds the namespaces of each member that the proxy reaches.
	members sync.Map
	// configMaps holds the metadata of those on each member.
	configMaps sync.Map
}

type clusterEvent struct {
	Type   watch.EventType `json:"type"`
	Object storedCluster   `json:"object"`
}

// StartClusterAPI serves Clusters until the API server stops. It is reachable after Register.
func (s *APIServer) StartClusterAPI() *ClusterAPI {
	c := &ClusterAPI{api: s, clusters: map[string]storedCluster{}}
	mux, base := http.NewServeMux(), "GET /apis/"+clusters.GroupVersion().String()
	mux.HandleFunc(base, func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, metav1.APIResourceList{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: clusters.GroupVersion().String(),
			APIResources: []metav1.APIResource{{Name: clusters.Resource, Kind: "Cluster", Verbs: []string{"get", "list", "watch"}}},
		})
	})
	mux.HandleFunc(base+"/clusters", c.serve)
	mux.HandleFunc(base+"/clusters/{name}", c.serve)
	mux.HandleFunc(base+"/clusters/{name}/proxy/api/v1/namespaces/{namespace}", c.proxy)
	mux.HandleFunc(base+"/clusters/{name}/proxy/api/v1/configmaps", c.proxyConfigMaps)
	c.server = httptest.NewTLSServer(mux)
	s.afterStop = append(s.afterStop, c.server.Close)
	return c
}

// Register does what Karmada's installers do: an ExternalName Service in the install namespace, and the APIService.
func (c *ClusterAPI) Register(ctx context.Context, installNamespace string) error {
	_, err := c.api.Kubectl(ctx, fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {namespace: %[1]s, name: karmada-aggregated-apiserver}
spec: {type: ExternalName, externalName: localhost, ports: [{port: %[2]d}]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1alpha1.cluster.karmada.io}
spec:
  service: {namespace: %[1]s, name: karmada-aggregated-apiserver, port: %[2]d}
  group: cluster.karmada.io
  version: v1alpha1
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 2000
  versionPriority: 10
`, installNamespace, c.server.Listener.Addr().(*net.TCPAddr).Port), "apply", "--validate=false", "-f", "-")
	if err != nil {
		return err
	}
	return Await(ctx, Patience, func() error {
		_, err := c.api.Dynamic.Resource(clusters).List(ctx, metav1.ListOptions{})
		return err
	})
}

// Unregister makes the API go missing.
func (c *ClusterAPI) Unregister(ctx context.Context) error {
	const name = karmada.ClusterAPIService
	for _, command := range [][]string{{"annotate", "apiservice", name, policy.UnlockAnnotation + "=" + name}, {"delete", "apiservice", name}} {
		if _, err := c.api.Kubectl(ctx, "", command...); err != nil {
			return err
		}
	}
	defer c.server.CloseClientConnections()
	return Await(ctx, Patience, func() error {
		if _, err := c.api.Dynamic.Resource(clusters).List(ctx, metav1.ListOptions{}); !apierrors.IsNotFound(err) {
			return fmt.Errorf("the Cluster API is still there: %w", err)
		}
		return nil
	})
}

// SetHealth also ends open watches, unless the API is healthy.
func (c *ClusterAPI) SetHealth(health Health) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.health = health
}

// AfterMiss runs the function once, after the next request for a Cluster that does not exist.
func (c *ClusterAPI) AfterMiss(then func()) { c.afterMiss.Store(&then) }

// Add stores a Cluster whose Secrets are in those namespaces. An empty one leaves the reference out. Its UID is its name.
func (c *ClusterAPI) Add(name, secretNamespace, impersonatorNamespace string) {
	var cluster storedCluster
	cluster.APIVersion, cluster.Kind = clusters.GroupVersion().String(), "Cluster"
	cluster.Name, cluster.UID, cluster.CreationTimestamp = name, types.UID(name), metav1.Now()
	if secretNamespace != "" {
		cluster.Spec.SecretRef = &corev1.SecretReference{Namespace: secretNamespace, Name: name}
	}
	if impersonatorNamespace != "" {
		cluster.Spec.ImpersonatorSecretRef = &corev1.SecretReference{Namespace: impersonatorNamespace, Name: name + "-impersonator"}
	}
	c.change(watch.Added, name, func(stored *storedCluster) { *stored = cluster })
}

// Terminate gives the Cluster a deletionTimestamp.
func (c *ClusterAPI) Terminate(name string) {
	c.change(watch.Modified, name, func(stored *storedCluster) { stored.DeletionTimestamp = new(metav1.Now()) })
}

// Backdate makes the Cluster older.
func (c *ClusterAPI) Backdate(name string, by time.Duration) {
	c.change(watch.Modified, name, func(stored *storedCluster) { stored.CreationTimestamp.Time = stored.CreationTimestamp.Add(-by) })
}

// RenameSecret has the Cluster refer to a Secret that no join would name so.
func (c *ClusterAPI) RenameSecret(name, secret string) {
	c.change(watch.Modified, name, func(stored *storedCluster) {
		stored.Spec.SecretRef = &corev1.SecretReference{Namespace: stored.Spec.SecretRef.Namespace, Name: secret}
	})
}

// Configure gives the Cluster labels, and a NoSchedule taint for each key.
func (c *ClusterAPI) Configure(name string, labels map[string]string, taints ...string) {
	c.change(watch.Modified, name, func(stored *storedCluster) {
		stored.Labels, stored.Spec.Taints = labels, nil
		for _, key := range taints {
			stored.Spec.Taints = append(stored.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		}
	})
}

// SetPull makes the member one that has an agent.
func (c *ClusterAPI) SetPull(name string) {
	c.change(watch.Modified, name, func(stored *storedCluster) { stored.Spec.SyncMode = "Pull" })
}

// Remove makes the Cluster gone.
func (c *ClusterAPI) Remove(name string) { c.change(watch.Deleted, name, func(*storedCluster) {}) }

func (c *ClusterAPI) change(kind watch.EventType, name string, edit func(*storedCluster)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cluster := c.clusters[name]
	edit(&cluster)
	cluster.ResourceVersion = strconv.Itoa(len(c.events) + 1)
	c.events = append(c.events, clusterEvent{kind, cluster})
	if c.clusters[name] = cluster; kind == watch.Deleted {
		delete(c.clusters, name)
	}
}

func (c *ClusterAPI) snapshot(name string) (health Health, cluster storedCluster, found bool, events []clusterEvent) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cluster, found = c.clusters[name]
	return c.health, cluster, found, c.events
}

// page takes a name for its token, and gives every page the version of the first.
func (c *ClusterAPI) page(query url.Values) (list metav1.ListMeta, items []storedCluster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	version, after, _ := strings.Cut(query.Get("continue"), "/")
	list.ResourceVersion, items = cmp.Or(version, strconv.Itoa(len(c.events))), []storedCluster{}
	limit, _ := strconv.Atoi(query.Get("limit"))
	for _, name := range slices.Sorted(maps.Keys(c.clusters)) {
		if limit > 0 && len(items) == limit {
			list.Continue = list.ResourceVersion + "/" + items[limit-1].Name
			break
		}
		if name > after {
			items = append(items, c.clusters[name])
		}
	}
	return list, items
}

func (c *ClusterAPI) serve(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	health, cluster, found, _ := c.snapshot(name)
	switch {
	case health == Hanging:
		<-r.Context().Done()
	case health == Unavailable:
		http.Error(w, "service unavailable", http.StatusServiceUnavailable)
	case found:
		reply(w, http.StatusOK, cluster)
	case name != "":
		status := apierrors.NewNotFound(clusters.GroupResource(), name).ErrStatus
		status.APIVersion, status.Kind = "v1", "Status"
		reply(w, http.StatusNotFound, status)
		if then := c.afterMiss.Swap(nil); then != nil {
			(*then)()
		}
	case r.URL.Query().Has("watch"):
		c.stream(w, r)
	default:
		list, items := c.page(r.URL.Query())
		reply(w, http.StatusOK, struct {
			metav1.List `json:",inline"`
			Items       []storedCluster `json:"items"`
		}{metav1.List{
			TypeMeta: metav1.TypeMeta{APIVersion: clusters.GroupVersion().String(), Kind: "ClusterList"},
			ListMeta: list,
		}, items})
	}
}

func (c *ClusterAPI) stream(w http.ResponseWriter, r *http.Request) {
	sent, _ := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	w.Header().Set("Content-Type", "application/json")
	for ; r.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		health, _, _, events := c.snapshot("")
		if health != Healthy {
			return
		}
		for ; sent < len(events); sent++ {
			_ = json.NewEncoder(w).Encode(events[sent])
		}
		_ = http.NewResponseController(w).Flush()
	}
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
