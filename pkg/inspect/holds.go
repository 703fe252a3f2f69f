package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var _ = register(topic[[]*heldMember]{
	order:   100,
	applies: func(s *Snapshot) bool { return s.Policy.HoldsMembers() },
	read:    readHolds,
	checks:  checks[[]*heldMember]{{"held-member", inBoth | inPause, heldMembers}},
})

type heldMember struct {
	name  string
	space *policy.Object
	// cluster is nil if it is gone, or the Clusters cannot be listed. was is the deleted one.
	cluster *karmada.Cluster
	was     policy.HeldCluster
	// ownedWorks would go with the deleted Cluster. sharedWorks have other owners too, which must stay.
	ownedWorks  []string
	sharedWorks []sharedWork
	groups      []affinityGroup
	// err is why the way back may lack steps.
	err error
}

type sharedWork struct {
	at      karmada.Reference
	cluster policy.Owner
}

func (h *heldMember) isBack() bool { return h.cluster != nil && !h.cluster.Terminating }

func (s *Snapshot) isHeld(member string) bool {
	space := s.State.Namespaces[karmada.ExecutionPrefix+member]
	return s.Policy.HoldsMembers() && space != nil && s.Policy.HoldState(space, s.Clusters[member]).IsHeld()
}

// readHolds returns no error, since a hold must be reported even if the way back cannot be worked out whole.
func readHolds(ctx context.Context, s *Snapshot) (held []*heldMember, _ error) {
	settings := map[string]*karmada.ClusterSettings{}
	for name, member := range s.Clusters {
		settings[name] = member.Settings
	}
	for _, space := range s.Namespaces {
		name := strings.TrimPrefix(space.Name, karmada.ExecutionPrefix)
		if !s.Policy.HoldState(space, s.Clusters[name]).IsHeld() {
			continue
		}
		h := &heldMember{name: name, space: space, cluster: s.Clusters[name], was: policy.HeldClusterOf(s.Clusters[name])}
		if record, found := space.Annotations[policy.HoldAnnotation]; found {
			h.was = policy.ParseHeldCluster(record)
		}
		h.err = errors.Join(s.ClustersErr, h.readOwnedWorks(ctx, s.client))
		held, settings[name] = append(held, h), h.was.Settings
	}
	if len(held) == 0 {
		return nil, nil
	}
	groups, err := readAffinityGroups(ctx, s.client, settings)
	for _, h := range held {
		h.groups = slices.DeleteFunc(slices.Clone(groups), func(g affinityGroup) bool { return !slices.Contains(g.members, h.name) })
		h.err = errors.Join(h.err, err)
	}
	return held, nil
}

func (h *heldMember) readOwnedWorks(ctx context.Context, client *cluster.Client) error {
	return client.Objects(karmada.Works).In(h.space.Name).MetadataOnly().Each(ctx, "!"+karmada.BindingLabels[0], func(work *policy.Object) {
		ownedByDeleted := func(owner policy.Owner) bool {
			return owner.Kind == "Cluster" && (!h.isBack() || owner.UID != h.cluster.UID)
		}
		switch i := slices.IndexFunc(work.Owners, ownedByDeleted); {
		case i < 0:
		case work.OwnerCount == 1:
			h.ownedWorks = append(h.ownedWorks, work.Name)
		default:
			h.sharedWorks = append(h.sharedWorks, sharedWork{work.Reference(), work.Owners[i]})
		}
	}, nextPage)
}

func heldMembers(_ *Snapshot, held []*heldMember) (found findings) {
	for _, h := range held {
		steps := h.rejoinSteps()
		if h.isBack() && len(steps) == 0 && h.err == nil {
			found = append(found, notes(fmt.Sprintf("member %q is back; it stays held until %d minutes after its join",
				h.name, karmada.NewClusterMinutes))...)
			continue
		}
		detail := fmt.Sprintf("Cluster %q was deleted, and the member is held: %s", h.name, rules.HoldConsequences)
		remedy := rules.FinishUnjoin(h.space) + h.revokeToken() + "\nto take the member back, set MEMBER_KUBECONFIG, and run: "
		if h.isBack() {
			detail = fmt.Sprintf("member %q is back, but not yet as it was, and its hold ends %d minutes after its join",
				h.name, karmada.NewClusterMinutes)
			remedy = "to keep its placements, run: "
		}
		if h.err != nil {
			detail += fmt.Sprintf("; the steps to take it back may be incomplete (%v)", h.err)
		}
		f := about(h.space, detail, remedy+strings.Join(steps, " &&\n"))
		f.Members = []string{h.name}
		found = append(found, f)
	}
	return found
}

// revokeToken does what 'karmadactl unjoin' leaves undone when it gives up waiting for a held member.
func (h *heldMember) revokeToken() string {
	if h.was.Pull {
		return ""
	}
	account := "karmada-" + h.name
	return fmt.Sprintf("\nthat leaves Karmada's administrator token on the member; to revoke it afterwards, set MEMBER_KUBECONFIG, and run: "+
		"kubectl wait --for=delete namespace/%s --timeout=10m && kubectl --kubeconfig %s delete --ignore-not-found --namespace %s %s %s",
		message.ShellWord(h.space.Name), memberKubeconfig, message.ShellWord(cmp.Or(h.was.Namespace, karmada.ClusterNamespace)),
		message.ShellWord("clusterrolebinding/karmada-controller-manager:"+account), message.ShellWord("serviceaccount/"+account))
}
