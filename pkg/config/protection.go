package config

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// protection leaves a setting empty until resolveProtection, since its default is another setting.
type protection struct {
	CRDs        policy.Action      `json:"crds" enum:"Deny,Warn,Allow"`
	ClusterAPI  policy.Action      `json:"clusterAPI" enum:"Deny,Warn,Allow"`
	JoinSecrets policy.Action      `json:"joinSecrets" enum:"Deny,Warn,Allow"`
	Works       policy.Action      `json:"works" enum:"Deny,Warn,Allow"`
	Members     policy.Action      `json:"members" enum:"Deny,Warn,Allow"`
	Bindings    policy.Action      `json:"bindings" enum:"Deny,Warn,Allow"`
	Placement   policy.Action      `json:"placement" enum:"Deny,Warn,Allow"`
	KeepData    *bool              `json:"keepData"`
	Objects     []protectedObjects `json:"objects,omitempty"`
}

func (f *file) validateProtection() field.ErrorList {
	p, path := &f.Protection, field.NewPath("protection")
	errs := validateObjects(path.Child("objects"), p.Objects)
	if f.Site == policy.SiteCluster && p.KeepData != nil && *p.KeepData {
		errs = append(errs, field.Forbidden(path.Child("keepData"), "works on Karmada's bindings, so it needs site: ControlPlane"))
	}
	for _, action := range []policy.Action{p.CRDs, p.ClusterAPI, p.JoinSecrets, p.Works, p.Members, p.Bindings, p.Placement} {
		if f.Site == policy.SiteCluster && cmp.Or(action, policy.Allow) != policy.Allow {
			return append(errs, field.Forbidden(path, "guards Karmada's own objects, so it needs site: ControlPlane; only protection.objects does not"))
		}
	}
	return errs
}

func (f *file) resolveProtection() {
	p, deletion := &f.Protection, f.Namespaces.Deletion
	if f.Site == policy.SiteCluster {
		deletion = policy.Allow
	}
	for _, action := range []*policy.Action{&p.CRDs, &p.ClusterAPI, &p.JoinSecrets, &p.Works, &p.Bindings, &p.Placement} {
		*action = cmp.Or(*action, deletion)
	}
	p.KeepData = cmp.Or(p.KeepData, new(deletion == policy.Deny))
	p.Members = cmp.Or(p.Members, policy.Allow)
}

func (p *protection) compile() policy.Protection {
	return policy.Protection{
		CRDs:        p.CRDs,
		ClusterAPI:  p.ClusterAPI,
		JoinSecrets: p.JoinSecrets,
		Works:       p.Works,
		Bindings:    p.Bindings,
		Placement:   p.Placement,
		KeepData:    *p.KeepData,
		Members:     p.Members,
	}
}
