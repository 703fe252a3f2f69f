package harness

import (
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetMemberNamespaces makes the member reachable through the Cluster API's proxy.
func (c *ClusterAPI) SetMemberNamespaces(member string, names ...string) {
	c.members.Store(member, names)
}

func (c *ClusterAPI) proxy(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("namespace")
	switch names, reachable := c.members.Load(r.PathValue("name")); {
	case !reachable:
		http.Error(w, "service unavailable", http.StatusServiceUnavailable)
	case slices.Contains(names.([]string), name):
		reply(w, http.StatusOK, corev1.Namespace{})
	default:
		replyNotFound(w, "namespaces", name)
	}
}

func replyNotFound(w http.ResponseWriter, resource, name string) {
	status := apierrors.NewNotFound(corev1.Resource(resource), name).ErrStatus
	status.APIVersion, status.Kind = "v1", "Status"
	reply(w, http.StatusNotFound, status)
}

// missingSecret stands in for a member's list of ConfigMaps.
type missingSecret struct{}

// LoseImpersonatorSecret makes a list of the member's ConfigMaps fail, as Karmada's proxy does without that Secret.
func (c *ClusterAPI) LoseImpersonatorSecret(member string) {
	c.configMaps.Store(member, missingSecret{})
}

// SetMemberConfigMaps lets the member's ConfigMaps be listed through the proxy, as metadata only.
func (c *ClusterAPI) SetMemberConfigMaps(member string, all ...metav1.ObjectMeta) {
	var list metav1.PartialObjectMetadataList
	for _, metadata := range all {
		list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: metadata})
	}
	c.configMaps.Store(member, list)
}

func (c *ClusterAPI) proxyConfigMaps(w http.ResponseWriter, r *http.Request) {
	list, reachable := c.configMaps.Load(r.PathValue("name"))
	switch _, lacksSecret := list.(missingSecret); {
	case !reachable:
		http.Error(w, "service unavailable", http.StatusServiceUnavailable)
	case lacksSecret:
		replyNotFound(w, "secrets", r.PathValue("name")+"-impersonator")
	case !strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadataList"):
		http.Error(w, "only metadata is served", http.StatusNotAcceptable)
	default:
		reply(w, http.StatusOK, list)
	}
}
