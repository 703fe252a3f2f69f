package rules

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// WorkDeletion refuses to delete a Work that Karmada still wants, and would not put back.
const WorkDeletion policy.Rule = "work-deletion"

var byNamespace = ownerKind{"v1", "Namespace"}

var workDeletion = deletion{
	name:              WorkDeletion,
	setting:           setting{"protection.works", func(p *policy.Policy) policy.Action { return p.Protection.Works }},
	resources:         []karmada.Resource{karmada.Works},
	conditionCEL:      mayDeleteWantedWorkCEL,
	risk:              riskToWork,
	controllersDelete: true,
	rights:            bindingLookups,
}

func bindingLookups(p *policy.Policy) []Right {
	return append(clusterLookups(p), bindingRights("get")...)
}

func mayDeleteWantedWorkCEL(p *policy.Policy) string {
	preserved := match.All(match.IsMap("oldObject.spec"), match.HasTrue("oldObject.spec.preserveResourcesOnDeletion"))
	madeByKarmada := match.Any(wasBoundCEL, byNamespace.ownsCEL())
	return match.All(match.Not(isFromControllerCEL), isExecutionSpaceCEL(p, oldNamespaceCEL), match.Not(preserved), madeByKarmada)
}

func riskToWork(p *policy.Policy, r policy.Request) risk {
	work := r.Old
	if fromController(r) || work.Preserved || !p.IsExecutionSpace(work.Namespace) {
		return risk{}
	}
	switch space, err := r.Lookups.Namespace(work.Namespace); {
	case err != nil:
		return notChecked("its namespace", err)
	case space != nil && (space.Terminating || space.Unlocked()):
		return risk{}
	}
	switch isLive, err := r.Lookups.ClusterIsLive(work.Member()); {
	case err != nil:
		return notChecked("its Cluster", err)
	case !isLive:
		return risk{}
	}
	found, err := riskToDelivery(work, r.Lookups)
	if err != nil {
		return notChecked("whether Karmada still wants it", err)
	}
	return found
}

func riskToDelivery(work *policy.Object, lookups policy.Lookups) (risk, error) {
	to := "to member cluster " + message.Quote(work.Member())
	if at, isBound := work.BoundBy(); isBound {
		binding, err := lookups.Binding(at)
		if !binding.Wants(work.Member()) {
			return risk{}, err
		}
		wayOut := "delete the template or change its propagation policy instead, or run"
		if slices.Contains(KeptCopies(binding.Binding), work.Member()) {
			wayOut = "to delete a kept copy, use " + deleteKeptCommand(binding.Template()) +
				" --member " + message.ShellWord(work.Member()) + " instead, or run"
		}
		delivered := "an object"
		if len(work.Manifests) > 0 {
			delivered = work.Manifests[0].String()
		}
		return risk{
			loss:   fmt.Sprintf("delivers %s %s, which would lose it, and Karmada does not put it back", delivered, to),
			wayOut: wayOut,
		}, nil
	}
	owner, owned := byNamespace.ownerOf(work)
	if !owned {
		return risk{}, nil
	}
	namespace, err := lookups.Namespace(owner.Name)
	if namespace == nil || namespace.Terminating || !owner.Is(namespace.UID) {
		return risk{}, err
	}
	return risk{
		loss:   fmt.Sprintf("delivers namespace %s %s, which would lose it with all that is in it", message.Quote(owner.Name), to),
		wayOut: fmt.Sprintf("to stop propagating it, use karmada-guard detach %s instead, or run", message.ShellWord(owner.Name)),
	}, nil
}
