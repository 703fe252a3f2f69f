package policy

import "github.com/karmada-guard/karmada-guard/pkg/internal/cel"

// Karmada's controllers and the administrator are one user, so only a deletion's options tell who sent it.

// fromController is true for a deletion with the shape of Karmada's, which sets neither option, or of the
// garbage collector's, which sets both. Only its shape tells karmadactl unregister from an accident.
func (r Request) fromController() bool { return r.Named && r.SetsPropagation == r.SetsPreconditions }

func (r Request) fromGarbageCollector() bool { return r.fromController() && r.SetsPreconditions }

// These are the same in CEL.
var (
	isFromController       = cel.All(`request.?name.orValue("") != ""`, setsOption("propagationPolicy")+" == "+setsOption("preconditions"))
	isFromGarbageCollector = cel.All(isFromController, setsOption("preconditions"))
)

func setsOption(name string) string {
	return cel.All(cel.IsMap("request.options"), "has(request.options."+name+")")
}
