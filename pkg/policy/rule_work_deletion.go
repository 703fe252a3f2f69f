package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// WorkDeletion refuses to delete a Work that Karmada still wants, and would not put back.
const WorkDeletion Rule = "work-deletion"

// The annotations in which a Work names its binding.
const (
	bindingNamespace   = "resourcebinding.karmada.io/namespace"
	bindingName        = "resourcebinding.karmada.io/name"
	clusterBindingName = "clusterresourcebinding.karmada.io/name"
)

var (
	protectWorks = setting{"protection.works", func(p *Policy) Action { return p.Protection.Works }}
	byNamespace  = ownerKind{"v1", "Namespace"}
)

var workDeletion = rule{
	name:       WorkDeletion,
	setting:    protectWorks,
	requests:   protectWorks.covers(WorkResource, "v1alpha1"),
	validating: whileLocked(mayDeleteWantedWork, nil, judgeWorkDeletion),
	rights:     bindingLookups,
	verifyRights: func(p *Policy) []Right {
		return append(bindingLookups(p), may(true, WorkResource, "list", "delete")...)
	},
}

func bindingLookups(p *Policy) []Right { return append(clusterLookups(p), bindingRights("get")...) }

const oldNamespace = `oldObject.metadata.?namespace.orValue("")`

func mayDeleteWantedWork(p *Policy) string {
	has := func(key string) string {
		return fmt.Sprintf(`oldObject.metadata.?annotations[?%s].orValue("") != ""`, cel.Quote(key))
	}
	preserved := cel.All(cel.IsMap("oldObject.spec"), cel.HasTrue("oldObject.spec.preserveResourcesOnDeletion"))
	madeByKarmada := cel.Any(has(bindingName), has(clusterBindingName), byNamespace.owns())
	return cel.All(cel.Not(isFromController), p.executionSpaceExpression(oldNamespace), cel.Not(preserved), madeByKarmada)
}

func judgeWorkDeletion(p *Policy, r Request) Decision {
	work := r.Old
	if r.fromController() || work.Preserved || !p.isExecutionSpace(work.Namespace) {
		return Decision{}
	}
	switch space, err := r.Live.Namespace(work.Namespace); {
	case err != nil:
		return unchecked(work, "its namespace", err)
	case space != nil && (space.Terminating || space.Unlocked()):
		return Decision{}
	}
	switch isLive, err := r.Live.ClusterIsLive(work.Member()); {
	case err != nil:
		return unchecked(work, "its Cluster", err)
	case !isLive:
		return Decision{}
	}
	switch found, err := riskToDelivery(work, r.Live); {
	case err != nil:
		return unchecked(work, "whether Karmada still wants it", err)
	case found != risk{}:
		return protectWorks.protect(p, r, found)
	}
	return Decision{}
}

func riskToDelivery(work *Object, live Live) (risk, error) {
	to := "to member cluster " + quoted(work.Member())
	if name := cmp.Or(work.Annotations[bindingName], work.Annotations[clusterBindingName]); name != "" {
		wanted, err := detailsOf(live).BoundTo(work.Annotations[bindingNamespace], name)
		if !slices.Contains(wanted, work.Member()) {
			return risk{}, err
		}
		delivered := "an object"
		if len(work.Manifests) > 0 {
			delivered = work.Manifests[0].String()
		}
		return risk{
			loss:   fmt.Sprintf("delivers %s %s, which would lose it, and Karmada does not put it back", delivered, to),
			wayOut: "delete the template or change its propagation policy instead, or run",
		}, nil
	}
	owner, owned := byNamespace.ownerOf(work)
	if !owned {
		return risk{}, nil
	}
	namespace, err := live.Namespace(owner.Name)
	if namespace == nil || namespace.Terminating || !owner.is(namespace.UID) {
		return risk{}, err
	}
	return risk{
		loss:   fmt.Sprintf("delivers namespace %s %s, which would lose it with all that is in it", quoted(owner.Name), to),
		wayOut: fmt.Sprintf("to stop propagating it, use karmada-guard detach %s instead, or run", ShellWord(owner.Name)),
	}, nil
}
