package policy

// UnlockAnnotation permits the deletion of a protected object. Its value must be the object's own
// name, so that it unlocks nothing else if it is pasted or inherited. Karmada's copies have that name too.
const UnlockAnnotation = "karmada-guard.io/allow-deletion"

// Unlocked is true if the annotation is right.
func (o *Object) Unlocked() bool { return o.Name != "" && o.Annotations[UnlockAnnotation] == o.Name }
