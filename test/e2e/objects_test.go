//go:build e2e

package e2e

import (
	"encoding/json"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// object names one, on any API server.
type object struct{ apiVersion, kind, namespace, name string }

func namespace(name string) object { return object{"v1", "Namespace", "", name} }

// find returns nil if there is no such object.
func (f *fleet) find(t require.TestingT, server *apiServer, o object) *metav1.PartialObjectMetadata {
	found := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: o.apiVersion, Kind: o.kind}}
	err := server.Get(f.ctx, client.ObjectKey{Namespace: o.namespace, Name: o.name}, found)
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(t, err)
	return found
}

// live fails unless the object is there, and is not being deleted.
func (f *fleet) live(t require.TestingT, server *apiServer, o object) *metav1.PartialObjectMetadata {
	found := f.find(t, server, o)
	require.NotNil(t, found, "%v is missing from %s", o, server.kubeconfig)
	require.Nil(t, found.DeletionTimestamp, "%v is being deleted from %s", o, server.kubeconfig)
	return found
}

// uids waits for the objects. One that was deleted and made again has another UID.
func (f *fleet) uids(server *apiServer, objects ...object) (uids map[object]types.UID) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		uids = map[object]types.UID{}
		for _, o := range objects {
			uids[o] = f.live(c, server, o).UID
		}
	})
	return uids
}

func (f *fleet) assertKept(server *apiServer, uids map[object]types.UID) {
	f.Helper()
	for o, uid := range uids {
		assert.Equal(f, uid, f.live(f, server, o).UID, "%v was replaced", o)
	}
}

func (f *fleet) awaitGone(server *apiServer, objects ...object) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		for _, o := range objects {
			assert.Nil(c, f.find(c, server, o), "%v is still on %s", o, server.kubeconfig)
		}
	})
}

// backUp returns a function that makes the control plane's object again, if it is gone. That is also done afterwards.
func (f *fleet) backUp(o object) (restore func(f *fleet)) {
	f.Helper()
	saved := &unstructured.Unstructured{}
	saved.SetAPIVersion(o.apiVersion)
	saved.SetKind(o.kind)
	require.NoError(f, f.karmada.Get(f.ctx, client.ObjectKey{Namespace: o.namespace, Name: o.name}, saved))
	saved.SetResourceVersion("")
	saved.SetUID("")
	restore = func(f *fleet) {
		f.eventually(func(c *assert.CollectT) {
			require.NoError(c, client.IgnoreAlreadyExists(f.karmada.Create(f.ctx, saved.DeepCopy())))
			f.live(c, f.karmada, o)
		})
	}
	f.afterwards(restore)
	return restore
}

func asJSON[T any](t require.TestingT, value T) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
