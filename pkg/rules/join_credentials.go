package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// JoinCredentials refuses a Work that would deliver the credentials of a member.
const JoinCredentials policy.Rule = "join-credentials"

var joinCredentials = rule{
	name:       JoinCredentials,
	requests:   when((*policy.Policy).OnControlPlane, workWrites),
	validating: &phase{condition: workDeliversSystemSecretCEL, decide: judgeCredentials(labelledCredentials), failClosed: always},
	rights: func(p *policy.Policy) []Right {
		return append(May(karmada.Namespaces, "get"), onlyIf(p.Discovers(), May(karmada.Clusters, "get"))...)
	},
	overlaps: true,
}

// workDeliversSystemSecretCEL leaves the Secret's namespace to the guard: a join
// writes its Secrets before anything names that namespace.
func workDeliversSystemSecretCEL(*policy.Policy) string {
	return onlyIfChangedCEL(boundedManifestCEL("object", maxSearchedManifests, match.All(isSecretCEL, hasSystemLabelCEL)))
}

// maxSearchedManifests keeps the condition quick. This webhook always fails closed, so
// it must not take a longer Work unseen: UnlabelledCredentials sees to it that the guard does.
const maxSearchedManifests = 2000

// These test the manifest m.
var (
	isSecretCEL       = match.All(`has(m.kind) && m.kind == "Secret"`, match.IsMap("m.metadata"))
	hasSystemLabelCEL = match.All(match.IsMap("m.metadata.labels"), match.HasValue("m.metadata.labels", karmada.SystemLabel, "true"))
)

// onlyIfChangedCEL passes over an update that leaves the manifests as they were.
func onlyIfChangedCEL(condition string) string {
	unchanged := match.All("oldObject != null", deliversCEL("oldObject"), "oldObject"+manifestsPath+" == "+manifestsCEL)
	return match.All(condition, match.Not(unchanged))
}

// skippedByDefault is the default of Karmada's flag, which setting the flag replaces.
const skippedByDefault = "kube-.*"

// DeliveredCredentials returns the manifest that would deliver join credentials, if there is one.
// With an error, it returns the manifest that could not be judged.
func DeliveredCredentials(p *policy.Policy, work *policy.Object, lookups policy.Lookups) (*policy.Object, error) {
	if work.Terminating || !work.Outbound() {
		return nil, nil
	}
	if secret, err := labelledCredentials(p, work, lookups); secret != nil {
		return secret, err
	}
	return unlabelledCredentials(p, work, lookups)
}

func labelledCredentials(p *policy.Policy, work *policy.Object, lookups policy.Lookups) (*policy.Object, error) {
	for i := range work.Manifests {
		if secret := &work.Manifests[i]; secret.IsSystemSecret() {
			if managed, err := fromManagedNamespace(p, secret, lookups); managed || err != nil {
				return secret, err
			}
		}
	}
	return nil, nil
}

func fromManagedNamespace(p *policy.Policy, secret *policy.Object, lookups policy.Lookups) (bool, error) {
	namespace := &policy.Object{Name: secret.Namespace}
	if role, _ := p.Role(namespace); role != "" || !p.Discovers() || namespace.Name == "" || p.Ignores(namespace.Name) {
		return role != "", nil
	}
	stored, err := lookups.Namespace(namespace.Name)
	if err != nil {
		return false, err
	}
	if role, _, err := p.OwnRole(cmp.Or(stored, namespace), lookups); role != "" || err != nil || secret.Name == "" {
		return role != "", err
	}
	// A join through a namespace that someone made by hand writes its Secrets, named
	// after the Cluster, a moment before the Cluster. Karmada propagates them faster
	// than discovery hears of it.
	referenced, err := lookups.JoinedThrough(strings.TrimSuffix(secret.Name, "-impersonator"))
	return slices.Contains(referenced, namespace.Name), err
}

// SkipFlag is the flag that keeps all of a namespace's contents on the control plane.
func SkipFlag(namespace string) string {
	return "--skipped-propagating-namespaces=" + message.ShellWord(skippedByDefault+","+regexp.QuoteMeta(namespace))
}

// judgeCredentials takes the way to find them in a Work.
func judgeCredentials(
	find func(*policy.Policy, *policy.Object, policy.Lookups) (*policy.Object, error),
) func(*policy.Policy, policy.Request) policy.Decision {
	return func(p *policy.Policy, r policy.Request) policy.Decision {
		// Refusing this would stop nothing, and would block the Work's clean-up.
		if !r.Object.Outbound() || r.SameManifests && r.Old.Outbound() {
			return policy.Decision{}
		}
		switch secret, err := find(p, r.Object, r.Lookups); {
		case err != nil:
			return refuseUnknownSecret(secret, err)
		case secret != nil:
			return refuseCredentials(secret)
		}
		return policy.Decision{}
	}
}

func refuseUnknownSecret(secret *policy.Object, err error) policy.Decision {
	return policy.Decision{Refusal: fmt.Sprintf(
		"%s may hold join credentials, and the guard could not look that up: %v; try again", secret, err)}
}

func refuseCredentials(secret *policy.Object) policy.Decision {
	return policy.Decision{Cause: match.SourceBuiltIn, Refusal: fmt.Sprintf(
		"%s holds the credentials of a member cluster, which must stay on the control plane; "+
			"narrow the propagation policy that selects it, or start karmada-controller-manager with %s",
		secret, SkipFlag(secret.Namespace))}
}
