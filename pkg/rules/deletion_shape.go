package rules

import (
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Karmada's controllers and the administrator are one user, so only a deletion's options tell who sent it.

// fromController is true for a deletion with the shape of Karmada's, which sets neither option, or of the
// garbage collector's, which sets both. Only its shape tells karmadactl unregister from an accident.
func fromController(r policy.Request) bool {
	return r.Named && r.SetsPropagation == r.SetsPreconditions
}

func fromGarbageCollector(r policy.Request) bool { return fromController(r) && r.SetsPreconditions }

// mustWait is true for a deletion that fails closed. The namespace controller deletes collections and the garbage
// collector what has lost its owner, and neither may depend on the guard.
func mustWait(r policy.Request) bool {
	return r.Named && (r.Old.OwnerCount == 0 || !fromGarbageCollector(r))
}

// These are the same in CEL.
var (
	isNamedCEL                = `request.?name.orValue("") != ""`
	isFromControllerCEL       = match.All(isNamedCEL, setsOptionCEL("propagationPolicy")+" == "+setsOptionCEL("preconditions"))
	isFromGarbageCollectorCEL = match.All(isFromControllerCEL, setsOptionCEL("preconditions"))
	mustWaitCEL               = match.All(isNamedCEL, match.Not(match.All(hasOwnerCEL, isFromGarbageCollectorCEL)))
)

// byController ends the name of the webhook that takes the deletions which a controller may have sent. It fails open.
const byController = "-by-controller"

func setsOptionCEL(name string) string {
	return match.All(match.IsMap("request.options"), "has(request.options."+name+")")
}
