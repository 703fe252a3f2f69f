package config

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// protection leaves a setting empty until compile, since its default is another setting.
type protection struct {
	CRDs        policy.Action `json:"crds,omitzero" enum:"Deny,Warn,Allow"`
	ClusterAPI  policy.Action `json:"clusterAPI,omitzero" enum:"Deny,Warn,Allow"`
	JoinSecrets policy.Action `json:"joinSecrets,omitzero" enum:"Deny,Warn,Allow"`
	Works       policy.Action `json:"works,omitzero" enum:"Deny,Warn,Allow"`
	Members     policy.Action `json:"members,omitzero" enum:"Deny,Warn,Allow"`
}

func (f *file) validateProtection() (errs field.ErrorList) {
	for _, action := range []policy.Action{f.Protection.CRDs, f.Protection.ClusterAPI, f.Protection.JoinSecrets, f.Protection.Works, f.Protection.Members} {
		if f.Site == policy.Cluster && cmp.Or(action, policy.Allow) != policy.Allow {
			return field.ErrorList{field.Forbidden(field.NewPath("protection"), "guards Karmada's own objects, so it needs site: ControlPlane")}
		}
	}
	return nil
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
	return policy.Protection{
		CRDs: resolve(&p.CRDs, deletion), ClusterAPI: resolve(&p.ClusterAPI, deletion), JoinSecrets: resolve(&p.JoinSecrets, deletion),
		Works: resolve(&p.Works, deletion), Members: resolve(&p.Members, policy.Allow),
	}
}
