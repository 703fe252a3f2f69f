package policy

import "fmt"

// UnlockAnnotation permits the deletion of a managed namespace. Its value must
// be the namespace's own name, so that a copy of it unlocks nothing.
const UnlockAnnotation = "karmada-guard.io/allow-deletion"

func (p *Policy) judgeDeletion(namespace *Object) Decision {
	role, _ := p.Role(namespace)
	if role == "" || namespace.Annotations[UnlockAnnotation] == namespace.Name {
		return Decision{}
	}
	if role == InstallRole {
		return p.protect(namespace, "holds Karmada's control plane, which stops without it", "to delete it on purpose, first run")
	}
	return p.protect(namespace, "holds the credentials with which Karmada reaches its members", "to delete it on purpose, first run")
}

func (p *Policy) protect(namespace *Object, loss, wayOut string) Decision {
	problem := fmt.Sprintf("namespace %s %s", quoted(namespace.Name), loss)
	if p.Namespaces.Deletion == Warn {
		return Decision{Warnings: []string{problem + "; namespaces.deletion: Deny would refuse this"}}
	}
	unlock := fmt.Sprintf("kubectl annotate namespace %s %s",
		shellWord(namespace.Name), shellWord(UnlockAnnotation+"="+namespace.Name))
	if _, copied := namespace.Annotations[UnlockAnnotation]; copied {
		unlock += " --overwrite"
	}
	return Decision{Refusal: fmt.Sprintf("%s; %s: %s", problem, wayOut, unlock)}
}
