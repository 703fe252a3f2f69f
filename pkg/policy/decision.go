package policy

// Decision is what the policy wants done with one request. The zero value
// admits it unchanged.
type Decision struct {
	Edits    []Edit
	Warnings []string
	// Refusal is empty when the request is admitted.
	Refusal string
}

// Itself is the Manifest of an Edit to the request's own object.
const Itself = -1

// Edit sets or removes one label or annotation.
type Edit struct {
	// Manifest is an index into a Work's manifests, or Itself.
	Manifest   int
	Field      Field
	Key, Value string
	Remove     bool
	// Cause is the config entry behind the edit. It is empty for an edit that
	// only keeps a propagator's bookkeeping in step.
	Cause string
}

// Target returns the object that the edit changes: the request's, or one of its manifests.
func (e Edit) Target(holder *Object) *Object {
	if e.Manifest == Itself {
		return holder
	}
	return &holder.Manifests[e.Manifest]
}
