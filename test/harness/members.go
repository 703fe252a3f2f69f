package harness

import (
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
		status := apierrors.NewNotFound(corev1.Resource("namespaces"), name).ErrStatus
		status.APIVersion, status.Kind = "v1", "Status"
		reply(w, http.StatusNotFound, status)
	}
}
