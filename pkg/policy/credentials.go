package policy

import (
	"fmt"
	"regexp"
)

// skippedByDefault is the default of Karmada's flag, which setting the flag replaces.
const skippedByDefault = "kube-.*"

// IsSystemSecret is true for a Secret that Karmada made, as it does for each join.
func (o *Object) IsSystemSecret() bool {
	return o.Group == "" && o.Kind == "Secret" && o.Labels[SystemLabel] == "true"
}

// JoinCredentials returns the manifest that would deliver join credentials, if there is one.
// With an error, it returns the manifest that could not be judged.
func (p *Policy) JoinCredentials(work *Object, live Live) (*Object, error) {
	if work.Terminating || !outbound(work) {
		return nil, nil
	}
	for i := range work.Manifests {
		if secret := &work.Manifests[i]; secret.IsSystemSecret() {
			if role, err := p.roleByName(secret.Namespace, live); role != "" || err != nil {
				return secret, err
			}
		}
	}
	return nil, nil
}

// SkipFlag is the flag that keeps all of a namespace's contents on the control plane.
func SkipFlag(namespace string) string {
	return "--skipped-propagating-namespaces=" + shellWord(skippedByDefault+","+regexp.QuoteMeta(namespace))
}

func (p *Policy) judgeCredentials(r Request) Decision {
	// Refusing this would stop nothing, and would block the Work's clean-up.
	if r.SameManifests && outbound(r.Old) {
		return Decision{}
	}
	switch secret, err := p.JoinCredentials(r.Object, r.Live); {
	case err != nil:
		return Decision{Refusal: fmt.Sprintf("%s may hold join credentials, and the guard could not look up its namespace: %v; try again", secret, err)}
	case secret != nil:
		return Decision{Refusal: fmt.Sprintf(
			"%s holds the credentials of a member cluster, which must stay on the control plane; "+
				"narrow the propagation policy that selects it, or start karmada-controller-manager with %s",
			secret, SkipFlag(secret.Namespace))}
	}
	return Decision{}
}
