package rules

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func unlockValueOfCEL(object string) string {
	return fmt.Sprintf(`%s.metadata.?annotations[?%s].orValue("")`, object, match.Quote(policy.UnlockAnnotation))
}

// wasLockedCEL is about the stored object, and isLockedNowCEL about the one that is being written.
var (
	unlockValueCEL = unlockValueOfCEL("oldObject")
	wasLockedCEL   = unlockValueCEL + " != oldObject.metadata.name"
	isLockedNowCEL = unlockValueOfCEL("object") + ` != object.metadata.?name.orValue("?")`
)

// whileLocked makes the validating phase of a rule that protects objects from deletion.
func whileLocked(condition func(*policy.Policy) string, failClosed func(*policy.Policy) bool, decide func(*policy.Policy, policy.Request) policy.Decision) *phase {
	return &phase{
		condition:     func(p *policy.Policy) string { return match.All(condition(p), wasLockedCEL) },
		failClosed:    failClosed,
		skipsUnlocked: true,
		decide: func(p *policy.Policy, r policy.Request) policy.Decision {
			if r.Old.Unlocked() {
				return policy.Decision{}
			}
			return decide(p, r)
		},
	}
}

// fixed makes a condition that does not depend on the config.
func fixed(condition string) func(*policy.Policy) string {
	return func(*policy.Policy) string { return condition }
}

// annotate returns the kubectl command that applies a change to the object's annotations.
func annotate(resource karmada.Resource, o *policy.Object, change string) string {
	command := "kubectl annotate " + resource.String()
	if resource == karmada.Namespaces {
		command = "kubectl annotate namespace"
	} else if o.Namespace != "" {
		command += " --namespace " + message.ShellWord(o.Namespace)
	}
	return command + " " + message.ShellWord(o.Name) + " " + message.ShellWord(change)
}

// UnlockCommand returns the one that unlocks the object. Flux removes the fields of kubectl's own field managers.
func UnlockCommand(resource karmada.Resource, o *policy.Object) string {
	command := annotate(resource, o, policy.UnlockAnnotation+"="+o.Name) + " --field-manager=unlock"
	if o.Has(policy.Annotations, policy.UnlockAnnotation) {
		command += " --overwrite"
	}
	return command
}

// LockCommand returns the one that takes an unlock away.
func LockCommand(resource karmada.Resource, o *policy.Object) string {
	return annotate(resource, o, policy.UnlockAnnotation+"-")
}

// LeftUnlocked is true if only its unlock would let kubectl delete the object in silence.
func LeftUnlocked(p *policy.Policy, resource karmada.Resource, o *policy.Object, lookups policy.Lookups) bool {
	if !o.Unlocked() {
		return false
	}
	request := policy.Request{Operation: policy.Delete, Resource: resource, Old: withoutUnlock(o), Named: true, SetsPropagation: true, Lookups: lookups}
	decision := decide(p, request, validating)
	// An unlock is how the unjoin of a held member is finished.
	return decision.Cause != "" && decision.Cause != protectMembers.path
}
