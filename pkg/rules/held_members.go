package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// No webhook is called for a Cluster, so its deletion cannot be refused. These three hold the
// member's workloads in place. HeldWorks is for the Works that Karmada deletes without changing a binding.
const (
	HeldBindings policy.Rule = "held-bindings"
	HeldSpace    policy.Rule = "held-space"
	HeldWorks    policy.Rule = "held-works"
)

// IsHold is true for those three.
func IsHold(name policy.Rule) bool {
	return name == HeldBindings || name == HeldSpace || name == HeldWorks
}

var heldBindings = rule{
	name:     HeldBindings,
	setting:  protectMembers,
	requests: when(protectMembers.isOn, bindingUpdates...),
	validating: &phase{
		// A condition cannot see that a Cluster is being deleted, and every move drops a member.
		condition: fixed(dropsMemberCEL(stillScheduledCEL, nil)),
		second:    &secondWebhook{suffix: "-known", condition: dropsHeldMemberCEL, failClosed: true},
		decide:    judgeHeldBinding,
	},
	rights:   holdLookups,
	overlaps: true,
}

var heldSpace = rule{
	name:       HeldSpace,
	setting:    protectMembers,
	requests:   protectMembers.deletionsOf(karmada.Namespaces),
	validating: whileLocked(deletesExecutionSpaceCEL, protectMembers.denies, judgeHeldSpace),
	// The leader watches the Clusters, to record each hold.
	rights: func(p *policy.Policy) []Right {
		return append(holdLookups(p), May(karmada.Clusters, "list", "watch")...)
	},
	overlaps: true,
}

// Karmada deletes Works itself, so every shape of deletion counts.
var heldWorks = rule{
	name:       HeldWorks,
	setting:    protectMembers,
	requests:   protectMembers.deletionsOf(karmada.Works),
	validating: whileLocked(mayDeleteHeldWorkCEL, nil, judgeHeldWork),
	rights: func(p *policy.Policy) []Right {
		return slices.Concat(holdLookups(p), bindingRights("get"), May(karmada.Works, "get", "patch"))
	},
	hasSideEffects: true,
	overlaps:       true,
}

func holdLookups(p *policy.Policy) []Right {
	return append(clusterLookups(p), May(karmada.Works, "list")...)
}

func dropsHeldMemberCEL(p *policy.Policy) string {
	if len(p.Held) == 0 {
		return match.False
	}
	return dropsMemberCEL(stillScheduledCEL, p.Held)
}

func deletesExecutionSpaceCEL(p *policy.Policy) string {
	return isExecutionSpaceCEL(p, "oldObject.metadata.name")
}

func mayDeleteHeldWorkCEL(p *policy.Policy) string {
	return match.All(isExecutionSpaceCEL(p, oldNamespaceCEL), isOutboundCEL("oldObject"))
}

// judgeHeldBinding takes no unlock but that of the execution space. If a binding got through, it would freeze on its held Work.
func judgeHeldBinding(p *policy.Policy, r policy.Request) policy.Decision {
	binding := bindingOf(r.Object)
	dropped := without(bindingOf(r.Old).Scheduled(), binding.Scheduled())
	// Those known to be held come first, since a long list may use up the time for lookups.
	others := without(dropped, p.Held)
	var firstErr error
	for _, member := range slices.Concat(without(dropped, others), others) {
		found, err := findHold(p, member, r)
		if found != nil {
			return forScheduler(found.decide(p, r.Object.Template().String()+" would be removed from"))
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if firstErr != nil {
		return unchecked(r.Object, "whether a member that it drops is held", firstErr)
	}
	return policy.Decision{}
}

func judgeHeldSpace(p *policy.Policy, r policy.Request) policy.Decision {
	if p.HoldState(r.Old, nil) == policy.NotHoldable {
		return policy.Decision{}
	}
	member := strings.TrimPrefix(r.Old.Name, karmada.ExecutionPrefix)
	found, err := findHold(p, member, r)
	if err != nil {
		return protectMembers.protect(p, r, unknown("may hold every workload of member cluster "+message.Quote(member), "that Cluster", err))
	}
	return found.decide(p, r.Old.String()+" is for")
}

func judgeHeldWork(p *policy.Policy, r policy.Request) policy.Decision {
	work := r.Old
	if !work.Outbound() || !p.IsExecutionSpace(work.Namespace) {
		return policy.Decision{}
	}
	found, err := findHold(p, work.Member(), r)
	if err != nil {
		return unchecked(work, "whether its member is held", err)
	}
	if found != nil && p.HoldsMembers() {
		if decision := releaseIfTemplateIsGone(work, r.Lookups); decision.Acts() {
			return decision
		}
	}
	return found.decide(p, work.String()+" is for")
}

// releaseIfTemplateIsGone lets the Work go, and leaves its copy on the member. The binding of a deleted template lasts
// as long as any of its Works, and until then a new template of that name reaches no member.
func releaseIfTemplateIsGone(reviewed *policy.Object, lookups policy.Lookups) policy.Decision {
	// Anyone who reaches the port can post a review, so only what is stored may lead to a patch.
	// After a failed lookup, the Work stays held.
	work, _ := lookups.Work(reviewed.Reference())
	if work == nil {
		return policy.Decision{}
	}
	at, isBound := work.BoundBy()
	if !isBound {
		return policy.Decision{}
	}
	binding, _ := lookups.Binding(at)
	if binding == nil || !binding.Terminating {
		return policy.Decision{}
	}
	decision := policy.Decision{Cause: protectMembers.path, Warnings: []string{fmt.Sprintf(
		"%s stays on member cluster %s, which is held; unless it is made again, delete it there", binding.Template(), message.Quote(work.Member()))}}
	if work.ExecutionFinalizer > 0 {
		decision.Release = work
	}
	return decision
}

// HoldConsequences says why a hold needs a decision soon.
const HoldConsequences = "its workloads stay and still get edits, but none of them can be moved or scaled"

var protectMembers = setting{"protection.members", func(p *policy.Policy) policy.Action { return p.Protection.Members }}

// FinishUnjoin gives the command that ends a hold, and lets the member be emptied.
func FinishUnjoin(space *policy.Object) string {
	return "to finish the unjoin, which empties the member and deletes its data, run: " + UnlockCommand(karmada.Namespaces, space)
}

// hold is why a member must keep its objects.
type hold struct {
	space  *policy.Object
	isBack bool
}

// findHold returns nil unless the member is held, or would be under Deny.
func findHold(p *policy.Policy, member string, r policy.Request) (*hold, error) {
	cluster, clusterErr := r.Lookups.Cluster(member)
	isLive := cluster != nil && !cluster.Terminating
	if isLive && !cluster.New {
		return nil, nil
	}
	space, err := r.Old, error(nil)
	if r.Resource != karmada.Namespaces {
		space, err = r.Lookups.Namespace(karmada.ExecutionPrefix + member)
	}
	switch {
	case err != nil && has(p.Held, member):
		return &hold{space: &policy.Object{Name: karmada.ExecutionPrefix + member}, isBack: isLive}, nil
	case err != nil:
		return nil, err
	case space == nil:
		return nil, nil
	}
	switch state := p.HoldState(space, cluster); {
	case state == policy.NotHoldable, state == policy.Joined:
		return nil, nil
	case state == policy.Held, state == policy.Rejoined:
		return &hold{space: space, isBack: isLive}, nil
	case clusterErr != nil:
		return nil, clusterErr
	case r.Resource == karmada.Works:
		return &hold{space: space}, nil
	}
	// 'karmadactl unregister' deletes the Works first, and a failed 'register' leaves a space that never had any.
	if hasWorks, err := r.Lookups.HasWorks(space.Name); !hasWorks && err == nil {
		return nil, nil
	}
	return &hold{space: space}, nil
}

// decide takes the words that go before the member's name. A nil hold lets the request pass.
func (h *hold) decide(p *policy.Policy, lead string) policy.Decision {
	if h == nil {
		return policy.Decision{}
	}
	problem := fmt.Sprintf("%s member cluster %s", lead, message.Quote(strings.TrimPrefix(h.space.Name, karmada.ExecutionPrefix)))
	decision := protectMembers.refuseOrWarn(p, problem+", whose Cluster was deleted, and the member would lose its workloads",
		"the member is held: "+HoldConsequences+
			"; to take the member back, follow the steps that karmada-guard status gives; "+FinishUnjoin(h.space))
	if h.isBack {
		// An unlock would end it sooner, but would stay, and let a later unjoin delete the member's data.
		decision = protectMembers.refuseOrWarn(p, problem+", which has only just joined again",
			fmt.Sprintf("the hold ends by itself %d minutes after the join", karmada.NewClusterMinutes))
	}
	decision.Cause = protectMembers.path
	return decision
}
