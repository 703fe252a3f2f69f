package inspect

import (
	"context"
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

var members = register(topic[none]{
	order:   110,
	what:    "the members",
	applies: hasClusterAPI,
	read:    func(_ context.Context, s *Snapshot) (none, error) { return none{}, s.ClustersErr },
	checks:  checks[none]{{"missing-execution-space", inBoth, missingExecutionSpaces}},
})

func hasClusterAPI(s *Snapshot) bool { return onControlPlane(s) && !s.NoClusterAPI }

const restartKarmada = "restart karmada-controller-manager, which then writes the Works again"

func aboutMember(member *karmada.Cluster, detail, remedy string) Finding {
	return Finding{Kind: "Cluster", Name: member.Name, Detail: detail, Members: []string{member.Name}, Remedy: remedy}
}

func missingExecutionSpaces(s *Snapshot, _ none) (found findings) {
	for _, member := range sorted(s.Clusters) {
		name := karmada.ExecutionPrefix + member.Name
		switch space := s.State.Namespaces[name]; {
		case member.Terminating:
		case space == nil:
			f := aboutMember(member, fmt.Sprintf("has no namespace %q, so nothing is delivered to it", name),
				"put it back, then "+restartKarmada+"; run: kubectl create namespace "+message.ShellWord(name))
			// Karmada makes it a moment after the Cluster.
			f.since = parseTime(member.Created)
			found = append(found, f)
		case space.Terminating:
			found = append(found, aboutMember(member, fmt.Sprintf("is losing its workloads, since namespace %q is being deleted", name),
				"wait until it has gone, then "+restartKarmada))
		}
	}
	return found
}
