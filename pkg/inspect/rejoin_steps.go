package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

const (
	memberKubeconfig = `"${MEMBER_KUBECONFIG:?}"`
	// The control plane does not know where an agent runs. The default is that of 'karmadactl register'.
	agentDeployment = `deployment/karmada-agent --namespace "${AGENT_NAMESPACE:-karmada-system}"`
)

// rejoinSteps returns the commands that are still needed to join a held member again, with nothing moved.
func (h *heldMember) rejoinSteps() (steps []string) {
	name := message.ShellWord(h.name)
	if !h.isBack() {
		// This step fails if the variable is not set or the member is unreachable, and nothing has changed by then.
		steps = append(steps, "kubectl --kubeconfig "+memberKubeconfig+" get --raw /version")
		if h.was.Pull {
			steps = append(steps, "kubectl --kubeconfig "+memberKubeconfig+" get "+agentDeployment)
		}
	}
	if len(h.ownedWorks) > 0 {
		steps = append(steps, patchCommand(karmada.Works, h.space.Name, h.ownedWorks, `{"metadata":{"ownerReferences":null}}`))
	}
	for _, work := range h.sharedWorks {
		steps = append(steps, jsonPatchCommand(karmada.Works, work.at, removeOwnerPatch(work.cluster)))
	}
	if h.cluster != nil && h.cluster.Terminating {
		steps = append(steps, patchCommand(karmada.Clusters, "", []string{h.name}, `{"metadata":{"finalizers":null}}`))
	}
	switch {
	case h.isBack():
	case h.was.Pull:
		steps = append(steps,
			"kubectl --kubeconfig "+memberKubeconfig+" rollout restart "+agentDeployment,
			"until kubectl get "+karmada.Clusters.String()+" "+name+"; do sleep 2; done")
	default:
		steps = append(steps, fmt.Sprintf("karmadactl join %s --cluster-kubeconfig %s --cluster-namespace %s",
			name, memberKubeconfig, message.ShellWord(cmp.Or(h.was.Namespace, karmada.ClusterNamespace))))
	}
	if h.was.Settings != nil && (!h.isBack() || !includes(h.cluster.Settings, h.was.Settings)) {
		patch, _ := json.Marshal(h.was.Settings) // Strings always encode.
		steps = append(steps, patchCommand(karmada.Clusters, "", []string{h.name}, string(patch)))
	}
	// These come last. While the member is away, the scheduler notes the next group at each attempt.
	for _, group := range h.groups {
		if !h.isBack() || group.observed != group.name {
			quotedName, _ := json.Marshal(group.name) // A string always encodes.
			patch := fmt.Sprintf(`{"status":{"schedulerObservingAffinityName":%s}}`, quotedName)
			at := group.binding
			steps = append(steps, patchCommand(karmada.Bindings.For(at.Namespace), at.Namespace, []string{at.Name}, patch)+" --subresource=status")
		}
	}
	return steps
}

// includes is true if a Cluster has all of the earlier settings.
func includes(now, earlier *karmada.ClusterSettings) bool {
	lacksTaint := func(taint karmada.Taint) bool { return !slices.Contains(now.Spec.Taints, taint) }
	return now != nil &&
		labels.ValidatedSetSelector(earlier.Metadata.Labels).Matches(labels.Set(now.Metadata.Labels)) &&
		!slices.ContainsFunc(earlier.Spec.Taints, lacksTaint) &&
		(earlier.Spec.Provider == "" || earlier.Spec.Provider == now.Spec.Provider) &&
		(earlier.Spec.Region == "" || earlier.Spec.Region == now.Spec.Region) &&
		(earlier.Spec.Zones == nil || slices.Equal(earlier.Spec.Zones, now.Spec.Zones))
}
