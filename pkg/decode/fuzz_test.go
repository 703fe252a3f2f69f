package decode

import (
	"bytes"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/recordings"
)

// at follows a path through decoded JSON, and gives the zero value for anything missing or of another type.
func at[T any](value any, path ...string) T {
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	result, _ := value.(T)
	return result
}

func referenceKeys(value map[string]any) map[string]string {
	if value == nil {
		return nil
	}
	keys := map[string]string{}
	for key := range value {
		if keys[key] = at[string](value, key); key == lastApplied && value[key] != "" {
			keys[key] = unread
		}
	}
	return keys
}

func referenceManifest(value any) policy.Object {
	meta := func(name string) string { return at[string](value, "metadata", name) }
	o := policy.Object{
		APIVersion: at[string](value, "apiVersion"), Kind: at[string](value, "kind"),
		Name: meta("name"), GenerateName: meta("generateName"), Namespace: meta("namespace"), UID: meta("uid"), ResourceVersion: meta("resourceVersion"),
		Terminating: meta("deletionTimestamp") != "", Created: meta("creationTimestamp"),
		Labels:      referenceKeys(at[map[string]any](value, "metadata", "labels")),
		Annotations: referenceKeys(at[map[string]any](value, "metadata", "annotations")),
	}
	o.Generation = int64(at[float64](value, "metadata", "generation"))
	if o.Kind == "PersistentVolumeClaim" {
		_, o.HasStorageClass = at[any](value, "spec", "storageClassName").(string)
	}
	if i := strings.Index(o.APIVersion, "/"); i >= 0 {
		o.Group = o.APIVersion[:i]
	}
	for _, entry := range at[[]any](value, "metadata", "managedFields") {
		if at[string](entry, "manager") != policy.AccurateManager || at[string](entry, "operation") != "Apply" {
			continue
		}
		o.Applied = &policy.Declaration{}
		if _, found := at[map[string]any](entry, "fieldsV1")["f:metadata"]; found {
			owned := func(field string) map[string]string {
				keys := map[string]string{}
				for key := range at[map[string]any](entry, "fieldsV1", "f:metadata", field) {
					if strings.HasPrefix(key, "f:") {
						keys[key[2:]] = ""
						if slices.ContainsFunc(at[[]any](value, "metadata", "managedFields"), func(other any) bool {
							_, owns := at[map[string]any](other, "fieldsV1", "f:metadata", field)[key]
							return owns && at[string](other, "manager") != policy.AccurateManager
						}) {
							keys[key[2:]] = policy.SharedField
						}
					}
				}
				return keys
			}
			o.Applied.Labels, o.Applied.Annotations = owned("f:labels"), owned("f:annotations")
		}
	}
	return o
}

func referenceObject(value map[string]any) *policy.Object {
	if value == nil {
		return nil
	}
	o := referenceManifest(value)
	o.Suspended, o.Preserved = at[bool](value, "spec", "suspendDispatching"), at[bool](value, "spec", "preserveResourcesOnDeletion")
	for _, manifest := range at[[]any](value, "spec", "workload", "manifests") {
		o.Manifests = append(o.Manifests, referenceManifest(manifest))
	}
	o.HasService = at[map[string]any](value, "spec", "service") != nil
	for i, owner := range at[[]any](value, "metadata", "ownerReferences") {
		o.OwnerCount++
		if kind := at[string](owner, "kind"); kind == "Cluster" || kind == "Namespace" {
			o.Owners = append(o.Owners, policy.Owner{APIVersion: at[string](owner, "apiVersion"), Kind: kind, Name: at[string](owner, "name"), UID: at[string](owner, "uid"), Index: i})
		}
	}
	for i, finalizer := range at[[]any](value, "metadata", "finalizers") {
		if finalizer == karmada.ExecutionFinalizer {
			o.ExecutionFinalizer = i + 1
		}
	}
	o.Conflicted = slices.ContainsFunc(at[[]any](value, "status", "conditions"), func(condition any) bool {
		return strings.Contains(at[string](condition, "message"), string(conflictMessage))
	})
	for _, condition := range at[[]any](value, "status", "conditions") {
		if status := at[string](condition, "status"); at[string](condition, "type") == "Applied" {
			o.Unapplied, o.OnMember = status == "False", status == "True"
		}
	}
	return &o
}

// reference decodes everything, and then picks out what a Review holds.
func reference(document any) (review Review, valid bool) {
	request := at[map[string]any](document, "request")
	review = Review{UID: at[string](request, "uid"), DryRun: at[bool](request, "dryRun"), Request: policy.Request{
		Operation:   policy.Operation(at[string](request, "operation")),
		Resource:    karmada.Resource{Group: at[string](request, "resource", "group"), Name: at[string](request, "resource", "resource")},
		Subresource: at[string](request, "subResource"),
		User:        at[string](request, "userInfo", "username"),
		Object:      referenceObject(at[map[string]any](request, "object")),
		Old:         referenceObject(at[map[string]any](request, "oldObject")),
		Named:       at[string](request, "name") != "",
	}}
	_, review.SetsPropagation = at[map[string]any](request, "options")["propagationPolicy"]
	_, review.SetsPreconditions = at[map[string]any](request, "options")["preconditions"]
	for path, kind := range map[string]reflect.Kind{
		"subResource": reflect.String, "resource.group": reflect.String, "userInfo.username": reflect.String,
		"userInfo": reflect.Map, "object": reflect.Map, "oldObject": reflect.Map, "options": reflect.Map, "name": reflect.String,
	} {
		if value := at[any](request, strings.Split(path, ".")...); value != nil && reflect.TypeOf(value).Kind() != kind {
			return review, false
		}
	}
	hasOld := review.Old != nil && review.Old.Name != ""
	valid = at[string](document, "apiVersion") == "admission.k8s.io/v1" && at[string](document, "kind") == "AdmissionReview" &&
		review.UID != "" && review.Resource.Name != "" &&
		map[policy.Operation]bool{policy.Create: review.Object != nil, policy.Update: review.Object != nil && hasOld, policy.Delete: hasOld}[review.Operation]
	if valid && review.Operation == policy.Update && slices.ContainsFunc(review.Object.Manifests, func(m policy.Object) bool { return m.IsSecret() }) {
		manifests := func(version string) (all []map[string]any) {
			for _, manifest := range at[[]any](request, version, "spec", "workload", "manifests") {
				fields := maps.Collect(maps.All(at[map[string]any](manifest)))
				fields["metadata"] = [2]string{at[string](manifest, "metadata", "namespace"), at[string](manifest, "metadata", "name")}
				all = append(all, fields)
			}
			return all
		}
		review.SameManifests = reflect.DeepEqual(manifests("object"), manifests("oldObject"))
	}
	return review, valid
}

func FuzzAdmissionReview(f *testing.F) {
	seeds, err := fs.Glob(recordings.Files, "*/*.json")
	require.NoError(f, err)
	for _, name := range seeds {
		seed, err := recordings.Files.ReadFile(name)
		require.NoError(f, err)
		require.NoError(f, (*jsontext.Value)(&seed).Compact())
		f.Add(seed)
	}
	const secret = `{"metadata":{"name":"w"},"spec":{"workload":{"manifests":[null,[],{"kind":"Secret","metadata":{"labels":{"karmada.io\/system":"true","n":1e2}}}]}}}`
	f.Add([]byte(`{"request":{"object":` + secret + `,"oldObject":` + secret + `,"uid":"1","operation":"UPDATE","resource":{"resource":"works"}},` +
		`"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1"}`))

	f.Fuzz(func(t *testing.T, data []byte) {
		before := bytes.Clone(data)
		got, err := AdmissionReview(data)
		brief, briefErr := MutatingReview(data)
		require.True(t, bytes.Equal(before, data), "the input was changed")
		if !jsontext.Value(data).IsValid(allowDuplicates) {
			require.Error(t, err)
			require.Error(t, briefErr)
			return
		}
		var document any
		// The API server sends no repeated names, no huge numbers, and no escapes for plain letters.
		if json.Unmarshal(data, &document) != nil || bytes.Contains(data, []byte(`\u00`)) && bytes.Contains(data, []byte("managedFields")) {
			return
		}
		want, valid := reference(document)
		require.Equal(t, valid, err == nil, err)
		require.Equal(t, valid, briefErr == nil, briefErr)
		if valid {
			// The library decodes these specs, so there is no second reading to compare with.
			for _, o := range []*policy.Object{got.Object, got.Old} {
				if o != nil && (specReaders[o.Kind] != nil || o.Kind == "PersistentVolumeClaim") {
					return
				}
			}
			require.Equal(t, want, got)
			assert.Equal(t, want.Object, brief.Object)
			assert.Equal(t, want.Old != nil && want.Old.Terminating, brief.Old != nil && brief.Old.Terminating)
		}
	})
}
