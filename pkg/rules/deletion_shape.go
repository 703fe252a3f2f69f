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

// These are the same in CEL.
var (
	isNamedCEL                = `request.?name.orValue("") != ""`
	isFromControllerCEL       = match.All(isNamedCEL, setsOptionCEL("propagationPolicy")+" == "+setsOptionCEL("preconditions"))
	isFromGarbageCollectorCEL = match.All(isFromControllerCEL, setsOptionCEL("preconditions"))
)

func setsOptionCEL(name string) string {
	return match.All(match.IsMap("request.options"), "has(request.options."+name+")")
}
