package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const (
	objectPageSize = 500
	// A page is read while it is visited, and a visit may write to a slow pipe.
	defaultPageTimeout = 10 * time.Minute
)

// Objects reaches one resource, and reads objects with the same code as admission does.
type Objects struct {
	client   rest.Interface
	resource schema.GroupVersionResource
	dryRun   bool
	user     string
	member   string
	// namespace narrows Each down.
	namespace    string
	metadataOnly bool
	fromCache    bool
	pageTimeout  time.Duration
}

// Objects returns a client for a resource whose version the guard knows.
func (c *Client) Objects(resource karmada.Resource) Objects {
	return Objects{client: c.raw, resource: resource.GVR()}
}

// ObjectsOf returns a client for a resource that has been resolved.
func (c *Client) ObjectsOf(served Served) Objects {
	return Objects{client: c.raw, resource: served.GVR().GroupResource().WithVersion(served.Version)}
}

// DryRun returns a client whose writes pass through admission and are not stored.
func (o Objects) DryRun() Objects {
	o.dryRun = true
	return o
}

// As returns a client that impersonates the user.
func (o Objects) As(user string) Objects {
	o.user = user
	return o
}

// OnMember returns a client that reaches the member cluster, through Karmada's proxy.
func (o Objects) OnMember(member string) Objects {
	o.member = member
	return o
}

// In returns a client whose Each keeps to one namespace.
func (o Objects) In(namespace string) Objects {
	o.namespace = namespace
	return o
}

// MetadataOnly returns a client whose Get and Each read neither an object's contents nor its kind.
func (o Objects) MetadataOnly() Objects {
	o.metadataOnly = true
	return o
}

// FromCache returns a client whose lists may be a moment old. The API server then spares etcd, and sends a single page.
func (o Objects) FromCache() Objects {
	o.fromCache = true
	return o
}

// WithPageTimeout returns a client whose lists wait no longer than that for each page.
func (o Objects) WithPageTimeout(timeout time.Duration) Objects {
	o.pageTimeout = timeout
	return o
}

// Outcome is what a write left, and what admission said of it.
type Outcome struct {
	*policy.Object
	Warnings []string
}

func (o Objects) request(verb, namespace string) *rest.Request {
	root := "/apis"
	if o.resource.Group == "" {
		root = "/api"
	}
	if o.member != "" {
		root = path.Join("/apis", karmada.Clusters.APIVersion(), karmada.Clusters.Name, o.member, "proxy", root)
	}
	request := o.client.Verb(verb).AbsPath(root, o.resource.Group, o.resource.Version).
		NamespaceIfScoped(namespace, namespace != "").Resource(o.resource.Resource).SetHeader("Content-Type", "application/json")
	if o.user != "" {
		request.SetHeader(authenticationv1.ImpersonateUserHeader, o.user)
	}
	return request
}

func (o Objects) read(namespace, metadataKind string) *rest.Request {
	request := o.request("GET", namespace)
	if o.metadataOnly {
		request.SetHeader("Accept", "application/json;g=meta.k8s.io;v=v1;as="+metadataKind)
	}
	return request
}

func (o Objects) send(ctx context.Context, request *rest.Request) (Outcome, error) {
	if o.dryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	result := request.Do(ctx)
	var outcome Outcome
	for _, warning := range result.Warnings() {
		outcome.Warnings = append(outcome.Warnings, warning.Text)
	}
	// Only Error reads the Status in the body.
	if err := result.Error(); err != nil {
		return outcome, err
	}
	body, err := result.Raw()
	if err == nil {
		outcome.Object, err = decode.Object(body)
	}
	return outcome, err
}

// Get reads one object.
func (o Objects) Get(ctx context.Context, namespace, name string) (*policy.Object, error) {
	outcome, err := o.send(ctx, o.read(namespace, "PartialObjectMetadata").Name(name))
	return outcome.Object, err
}

// Create sends an object in JSON.
func (o Objects) Create(ctx context.Context, namespace string, object []byte) (Outcome, error) {
	return o.send(ctx, o.request("POST", namespace).Body(object))
}

// Patch sends a JSON merge patch.
func (o Objects) Patch(ctx context.Context, namespace, name, patch string) (Outcome, error) {
	return o.patch(ctx, namespace, name, types.MergePatchType, patch)
}

// JSONPatch sends an RFC 6902 patch.
func (o Objects) JSONPatch(ctx context.Context, namespace, name, patch string) (Outcome, error) {
	return o.patch(ctx, namespace, name, types.JSONPatchType, patch)
}

func (o Objects) patch(ctx context.Context, namespace, name string, kind types.PatchType, patch string) (Outcome, error) {
	return o.send(ctx, o.request("PATCH", namespace).Name(name).Param("fieldManager", Name).SetHeader("Content-Type", string(kind)).Body([]byte(patch)))
}

// Apply sends a cluster-scoped object in JSON, by server-side apply.
func (o Objects) Apply(ctx context.Context, name, manager string, object []byte) (Outcome, error) {
	return o.send(ctx, o.request("PATCH", "").Name(name).Param("fieldManager", manager).Param("force", "true").
		SetHeader("Content-Type", string(types.ApplyPatchType)).Body(object))
}

// Delete deletes the object only if it is still the version given.
func (o Objects) Delete(ctx context.Context, object *policy.Object) (Outcome, error) {
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(types.UID(object.UID)), ResourceVersion: &object.ResourceVersion}}
	if o.dryRun {
		// The policy makes it look like kubectl's.
		options = metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	}
	return o.delete(ctx, object, options)
}

// DeleteLikeKarmada sets neither a propagation policy nor preconditions.
func (o Objects) DeleteLikeKarmada(ctx context.Context, object *policy.Object) (Outcome, error) {
	return o.delete(ctx, object, metav1.DeleteOptions{})
}

func (o Objects) delete(ctx context.Context, object *policy.Object, options metav1.DeleteOptions) (Outcome, error) {
	// With a body, the API server ignores the dryRun parameter.
	if o.dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	body, err := json.Marshal(options)
	if err != nil {
		return Outcome{}, err
	}
	return o.send(ctx, o.request("DELETE", object.Namespace).Name(object.Name).Body(body))
}

// Each visits every object that has the labels, in all namespaces, and calls
// pageDone after each page. Only one object is in memory at a time.
func (o Objects) Each(ctx context.Context, selector string, visit func(*policy.Object), pageDone func() error) error {
	return o.eachPage(ctx, selector, func(page io.Reader) (string, error) { return decode.List(page, visit) }, pageDone)
}

// EachJSON is Each for a caller that decodes the objects itself.
func (o Objects) EachJSON(ctx context.Context, selector string, visit func(object []byte) error) error {
	read := func(page io.Reader) (string, error) { return decode.ListJSON(page, visit) }
	return o.eachPage(ctx, selector, read, func() error { return nil })
}

// pageReader returns the token for the next page.
type pageReader func(io.Reader) (next string, err error)

func (o Objects) eachPage(ctx context.Context, selector string, read pageReader, pageDone func() error) error {
	for token := ""; ; {
		next, err := o.page(ctx, selector, token, read)
		if fresh := watch.FreshToken(err); fresh != "" {
			token = fresh
			continue
		}
		if err != nil {
			return fmt.Errorf("list %s: %w", o.resource.GroupResource(), err)
		}
		if err := pageDone(); err != nil || next == "" {
			return err
		}
		token = next
	}
}

func (o Objects) page(ctx context.Context, selector, token string, read pageReader) (next string, err error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(o.pageTimeout, defaultPageTimeout))
	defer cancel()
	request := o.read(o.namespace, "PartialObjectMetadataList").
		Param("limit", fmt.Sprint(objectPageSize)).Param("labelSelector", selector).Param("continue", token)
	if o.fromCache && token == "" {
		request.Param("resourceVersion", "0")
	}
	body, err := request.Stream(ctx)
	if err != nil {
		return "", err
	}
	defer body.Close()
	next, err = read(body)
	return next, errors.Join(ctx.Err(), err)
}
