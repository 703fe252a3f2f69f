package policy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// JoinCredentials refuses a Work that would deliver the credentials of a member.
const JoinCredentials Rule = "join-credentials"

var joinCredentials = rule{
	name:       JoinCredentials,
	requests:   when(onControlPlane, workWrites),
	validating: &phase{condition: workDeliversSystemSecret, decide: judgeCredentials, failClosed: always},
	rights: func(p *Policy) []Right {
		return append(may(true, NamespaceResource, "get"), may(p.Discovers(), clusters, "get")...)
	},
	verifyRights: func(*Policy) []Right { return may(true, WorkResource, "create") },
	overlaps:     true,
}

// workDeliversSystemSecret leaves the Secret's namespace to the guard: a join
// writes its Secrets before anything names that namespace.
func workDeliversSystemSecret(*Policy) string {
	searchable := cel.Not(hasMoreManifestsThan(maxSearchedForCredentials))
	return onlyIfChanged(cel.All(delivers("object"), searchable, someManifest(cel.All(isSecret, hasSystemLabel))))
}

// maxSearchedForCredentials keeps the condition quick. This webhook always fails closed, so
// it must not take a longer Work unseen: UnlabelledCredentials sees to it that the guard does.
const maxSearchedForCredentials = 2000

// These test the manifest m.
var (
	isSecret       = cel.All(`has(m.kind) && m.kind == "Secret"`, cel.IsMap("m.metadata"))
	hasSystemLabel = cel.All(cel.IsMap("m.metadata.labels"), cel.HasValue("m.metadata.labels", SystemLabel, "true"))
)

// onlyIfChanged passes over an update that leaves the manifests as they were.
func onlyIfChanged(condition string) string {
	unchanged := cel.All("oldObject != null", delivers("oldObject"), "oldObject"+manifestsPath+" == "+manifests)
	return cel.All(condition, cel.Not(unchanged))
}

// skippedByDefault is the default of Karmada's flag, which setting the flag replaces.
const skippedByDefault = "kube-.*"

// IsSecret is true for a core Secret.
func (o *Object) IsSecret() bool { return o.Group == "" && o.Kind == "Secret" }

// IsSystemSecret is true for a Secret that Karmada made, as it does for each join.
func (o *Object) IsSystemSecret() bool { return o.IsSecret() && o.Labels[SystemLabel] == "true" }

// DeliveredCredentials returns the manifest that would deliver join credentials, if there is one.
// With an error, it returns the manifest that could not be judged.
func (p *Policy) DeliveredCredentials(work *Object, live Live) (*Object, error) {
	if work.Terminating || !outbound(work) {
		return nil, nil
	}
	if secret, err := p.labelledCredentials(work, live); secret != nil {
		return secret, err
	}
	return p.unlabelledCredentials(work, live)
}

func (p *Policy) labelledCredentials(work *Object, live Live) (*Object, error) {
	for i := range work.Manifests {
		if secret := &work.Manifests[i]; secret.IsSystemSecret() {
			if managed, err := p.fromManagedNamespace(secret, live); managed || err != nil {
				return secret, err
			}
		}
	}
	return nil, nil
}

func (p *Policy) fromManagedNamespace(secret *Object, live Live) (bool, error) {
	namespace := &Object{Name: secret.Namespace}
	if role, _ := p.Role(namespace); role != "" || !p.Discovers() || namespace.Name == "" || p.ignores(namespace.Name) {
		return role != "", nil
	}
	stored, err := live.Namespace(namespace.Name)
	if err != nil {
		return false, err
	}
	if role, _, err := p.ownLiveRole(cmp.Or(stored, namespace), live); role != "" || err != nil || secret.Name == "" {
		return role != "", err
	}
	// A join through a namespace that someone made by hand writes its Secrets, named
	// after the Cluster, a moment before the Cluster. Karmada propagates them faster
	// than discovery hears of it.
	referenced, err := live.JoinedThrough(strings.TrimSuffix(secret.Name, "-impersonator"))
	return slices.Contains(referenced, namespace.Name), err
}

// SkipFlag is the flag that keeps all of a namespace's contents on the control plane.
func SkipFlag(namespace string) string {
	return "--skipped-propagating-namespaces=" + ShellWord(skippedByDefault+","+regexp.QuoteMeta(namespace))
}

func judgeCredentials(p *Policy, r Request) Decision {
	// Refusing this would stop nothing, and would block the Work's clean-up.
	if !outbound(r.Object) || r.SameManifests && outbound(r.Old) {
		return Decision{}
	}
	switch secret, err := p.labelledCredentials(r.Object, r.Live); {
	case err != nil:
		return Decision{Refusal: fmt.Sprintf("%s may hold join credentials, and the guard could not look up its namespace: %v; try again", secret, err)}
	case secret != nil:
		return refuseCredentials(secret)
	}
	return Decision{}
}

func refuseCredentials(secret *Object) Decision {
	return Decision{Cause: builtIn, Refusal: fmt.Sprintf(
		"%s holds the credentials of a member cluster, which must stay on the control plane; "+
			"narrow the propagation policy that selects it, or start karmada-controller-manager with %s",
		secret, SkipFlag(secret.Namespace))}
}
