package config

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// protection leaves a setting empty until compile, since its default is another setting.
type protection struct {
	CRDs        policy.Action      `json:"crds,omitzero" enum:"Deny,Warn,Allow"`
	ClusterAPI  policy.Action      `json:"clusterAPI,omitzero" enum:"Deny,Warn,Allow"`
	JoinSecrets policy.Action      `json:"joinSecrets,omitzero" enum:"Deny,Warn,Allow"`
	Works       policy.Action      `json:"works,omitzero" enum:"Deny,Warn,Allow"`
	Members     policy.Action      `json:"members,omitzero" enum:"Deny,Warn,Allow"`
	Bindings    policy.Action      `json:"bindings,omitzero" enum:"Deny,Warn,Allow"`
	Placement   policy.Action      `json:"placement,omitzero" enum:"Deny,Warn,Allow"`
	Objects     []protectedObjects `json:"objects,omitempty"`
}

func (f *file) validateProtection() field.ErrorList {
	p, path := &f.Protection, field.NewPath("protection")
	errs := validateObjects(path.Child("objects"), p.Objects)
	for _, action := range []policy.Action{p.CRDs, p.ClusterAPI, p.JoinSecrets, p.Works, p.Members, p.Bindings, p.Placement} {
		if f.Site == policy.Cluster && cmp.Or(action, policy.Allow) != policy.Allow {
			return append(errs, field.Forbidden(path, "guards Karmada's own objects, so it needs site: ControlPlane; only protection.objects does not"))
		}
	}
	return errs
}

// compileProtection also clears each setting that only spells out its default, so that it leaves the hash alone.
func (f *file) compileProtection() policy.Protection {
	resolve := func(action *policy.Action, byDefault policy.Action) policy.Action {
		if *action == byDefault {
			*action = ""
		}
		return cmp.Or(*action, byDefault)
	}
	p, deletion := &f.Protection, f.Namespaces.Deletion
	if len(p.Objects) == 0 {
		p.Objects = nil
	}
	return policy.Protection{
		CRDs:        resolve(&p.CRDs, deletion),
		ClusterAPI:  resolve(&p.ClusterAPI, deletion),
		JoinSecrets: resolve(&p.JoinSecrets, deletion),
		Works:       resolve(&p.Works, deletion),
		Bindings:    resolve(&p.Bindings, deletion),
		Placement:   resolve(&p.Placement, policy.Warn),
		Members:     resolve(&p.Members, policy.Allow),
	}
}
