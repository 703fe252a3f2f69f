package rules

// These are parts of the stored object, which any request but a creation has.
const (
	// An aggregated API server may not send the object that it deletes.
	hasOldObjectCEL = "oldObject != null"
	oldNamespaceCEL = `oldObject.metadata.?namespace.orValue("")`
	oldLabelsCEL    = "oldObject.metadata.?labels.orValue({})"
	hasOwnerCEL     = "size(oldObject.metadata.?ownerReferences.orValue([])) > 0"
)
