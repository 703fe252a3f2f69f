package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// maxManifests is more than fit in a real Work. Each costs far more memory than an empty one costs bytes.
const maxManifests = 50_000

var errManifests = errors.New("a Work has more than 50,000 manifests")

// depth says how much of an object to read.
type depth int

const (
	// identityOnly leaves out the labels and annotations.
	identityOnly depth = iota
	withKeys
	// withWork adds the owners, and what the rules read of a spec and a status.
	withWork
)

// Object reads one API object.
func Object(data []byte) (*policy.Object, error) {
	var object policy.Object
	if err := whole(data, func(r *reader) { r.object(&object, withWork) }); err != nil {
		return nil, err
	}
	return &object, nil
}

func (r *reader) object(o *policy.Object, d depth) {
	// The kind says how to read the spec, and JSON promises no order.
	var specBeforeKind []byte
	for name := range r.fields() {
		switch {
		case string(name) == "apiVersion":
			o.APIVersion = r.text()
			if group, _, grouped := strings.Cut(o.APIVersion, "/"); grouped {
				o.Group = group
			}
		case string(name) == "kind":
			o.Kind = r.text()
		case string(name) == "metadata":
			r.metadata(o, d)
		case string(name) == "spec" && d != identityOnly && o.Kind == "":
			specBeforeKind = r.raw().Clone()
		case string(name) == "spec" && d != identityOnly:
			r.spec(o, d)
		case string(name) == "status" && o.Binding != nil:
			_ = json.Unmarshal(r.raw(), &o.Binding.Status) // As for its spec.
		case string(name) == "status" && d == withWork:
			r.field("conditions", func() { r.conditions(o) })
		default:
			r.skip()
		}
	}
	if specBeforeKind != nil && r.err == nil {
		r.err = whole(specBeforeKind, func(r *reader) { r.spec(o, d) })
	}
	if o != nil && o.Binding != nil {
		o.Binding.SetOwnEntryApart(o.Name)
	}
}

func (r *reader) metadata(o *policy.Object, d depth) {
	for name := range r.fields() {
		switch {
		case string(name) == "name":
			o.Name = r.text()
		case string(name) == "deletionTimestamp":
			o.Terminating = len(r.unquoted()) > 0
		case d == identityOnly:
			r.skip()
		case string(name) == "generateName":
			o.GenerateName = r.text()
		case string(name) == "namespace":
			o.Namespace = r.text()
		case string(name) == "uid":
			o.UID = r.text()
		case string(name) == "resourceVersion":
			o.ResourceVersion = r.text()
		case string(name) == "generation":
			generation, _ := strconv.ParseFloat(string(r.raw()), 64) // Anything but a number counts as absent.
			o.Generation = int64(generation)
		case string(name) == "labels":
			o.Labels = r.keys()
		case string(name) == "annotations":
			o.Annotations = r.keys()
		case string(name) == "managedFields":
			o.Applied = r.applied()
		case string(name) == "creationTimestamp":
			o.Created = r.text()
		case string(name) == "ownerReferences" && d == withWork:
			r.owners(o)
		case string(name) == "finalizers" && d == withWork:
			r.finalizers(o)
		default:
			r.skip()
		}
	}
}

func (r *reader) owners(o *policy.Object) {
	for range r.elements {
		if owner := r.keys(); owner["kind"] == "Cluster" || owner["kind"] == "Namespace" {
			o.Owners = append(o.Owners, policy.Owner{
				APIVersion: owner["apiVersion"], Kind: owner["kind"], Name: owner["name"], UID: owner["uid"], Index: o.OwnerCount,
			})
		}
		o.OwnerCount++
	}
}

func (r *reader) finalizers(o *policy.Object) {
	count := 0
	for range r.elements {
		if count++; string(r.unquoted()) == karmada.ExecutionFinalizer {
			o.ExecutionFinalizer = count
		}
	}
}

const (
	// lastApplied holds a copy of the whole object. The rules ask only whether it is empty.
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	unread      = "(not read)"
)

// keys keeps a key whose value is not a string, so that it can be removed.
func (r *reader) keys() map[string]string {
	var keys map[string]string
	if r.at('{') {
		keys = map[string]string{}
	}
	for name := range r.fields() {
		switch key := string(name); {
		case key != lastApplied:
			keys[key] = r.text()
		case string(r.raw()) == `""`:
			keys[key] = ""
		default:
			keys[key] = unread
		}
	}
	return keys
}

// workSpec reads that of a Work or an APIService.
func (r *reader) workSpec(o *policy.Object) {
	for name := range r.fields() {
		switch string(name) {
		case "suspendDispatching":
			o.Suspended = r.flag()
		case "preserveResourcesOnDeletion":
			o.Preserved = r.flag()
		case "workload":
			r.field("manifests", func() { r.manifests(o) })
		case "service":
			o.HasService = r.at('{')
			r.skip()
		default:
			r.skip()
		}
	}
}

func (r *reader) manifests(work *policy.Object) {
	for range r.elements {
		if len(work.Manifests) == maxManifests {
			r.err = errManifests
			return
		}
		work.Manifests = append(work.Manifests, policy.Object{})
		r.object(&work.Manifests[len(work.Manifests)-1], withKeys)
	}
}

// Karmada has no reason code for a conflict, only this message on the Applied condition.
var conflictMessage = []byte("Karmada will not manage this resource")

func (r *reader) conditions(work *policy.Object) {
	for range r.elements {
		var applied bool
		var status string
		for name := range r.fields() {
			switch string(name) {
			case "message":
				work.Conflicted = bytes.Contains(r.unquoted(), conflictMessage) || work.Conflicted
			case "type":
				applied = string(r.unquoted()) == "Applied"
			case "status":
				status = r.text()
			default:
				r.skip()
			}
		}
		if applied {
			work.Unapplied, work.OnMember = status == "False", status == "True"
		}
	}
}
