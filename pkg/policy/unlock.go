package policy

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// UnlockAnnotation permits the deletion of a protected object. Its value must be the object's own
// name, so that it unlocks nothing else if it is pasted or inherited. Karmada's copies have that name too.
const UnlockAnnotation = "karmada-guard.io/allow-deletion"

// Unlocked is true if the annotation is right.
func (o *Object) Unlocked() bool { return o.Name != "" && o.Annotations[UnlockAnnotation] == o.Name }

func unlockValueOf(object string) string {
	return fmt.Sprintf(`%s.metadata.?annotations[?%s].orValue("")`, object, cel.Quote(UnlockAnnotation))
}

// wasLocked is about the stored object, and isLockedNow about the one that is being written.
var (
	unlockValue = unlockValueOf("oldObject")
	wasLocked   = unlockValue + " != oldObject.metadata.name"
	isLockedNow = unlockValueOf("object") + ` != object.metadata.?name.orValue("?")`
)

// whileLocked makes the validating phase of a rule that protects objects from deletion.
func whileLocked(condition func(*Policy) string, failClosed func(*Policy) bool, decide func(*Policy, Request) Decision) *phase {
	return &phase{
		condition:  func(p *Policy) string { return cel.All(condition(p), wasLocked) },
		failClosed: failClosed,
		decide: func(p *Policy, r Request) Decision {
			if r.Old.Unlocked() {
				return Decision{}
			}
			return decide(p, r)
		},
	}
}

// fixed makes a condition that does not depend on the config.
func fixed(condition string) func(*Policy) string {
	return func(*Policy) string { return condition }
}

// annotate returns the kubectl command that applies a change to the object's annotations.
func annotate(resource Resource, o *Object, change string) string {
	command := "kubectl annotate " + strings.TrimSuffix(resource.Name+"."+resource.Group, ".")
	if resource == NamespaceResource {
		command = "kubectl annotate namespace"
	} else if o.Namespace != "" {
		command += " --namespace " + ShellWord(o.Namespace)
	}
	return command + " " + ShellWord(o.Name) + " " + ShellWord(change)
}

func unlockCommand(resource Resource, o *Object) string {
	command := annotate(resource, o, UnlockAnnotation+"="+o.Name)
	if o.Has(Annotations, UnlockAnnotation) {
		command += " --overwrite"
	}
	return command
}

// LockCommand returns the one that takes an unlock away.
func LockCommand(resource Resource, o *Object) string {
	return annotate(resource, o, UnlockAnnotation+"-")
}

// LeftUnlocked is true if only its unlock would let kubectl delete the object in silence.
func (p *Policy) LeftUnlocked(resource Resource, o *Object, live Live) bool {
	if !o.Unlocked() {
		return false
	}
	locked := o.Edited([]Edit{{Manifest: Itself, Field: Annotations, Key: UnlockAnnotation, Remove: true}})
	decision := p.Validate(Request{Operation: Delete, Resource: resource, Old: locked, Named: true, SetsPropagation: true, Live: live})
	// An unlock is how the unjoin of a held member is finished.
	return decision.Cause != "" && decision.Cause != protectMembers.path
}
