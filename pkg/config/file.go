// Package config reads, validates and watches the configuration file.
package config

import "github.com/karmada-guard/karmada-guard/pkg/policy"

const (
	apiVersion = "karmada-guard.io/v1alpha1"
	kind       = "GuardConfiguration"
)

// file is the format. The enum tag lists the values that a field may have.
type file struct {
	APIVersion   string      `json:"apiVersion" enum:"karmada-guard.io/v1alpha1"`
	Kind         string      `json:"kind" enum:"GuardConfiguration"`
	Site         policy.Site `json:"site" enum:"ControlPlane,Cluster"`
	Namespaces   namespaces  `json:"namespaces"`
	Exclusions   exclusions  `json:"exclusions"`
	Accurate     propagator  `json:"accurate"`
	HNC          propagator  `json:"hnc"`
	NotInherited keys        `json:"notInherited"`
	Protection   protection  `json:"protection"`
	Copiers      []copier    `json:"copiers,omitempty"`
}

type namespaces struct {
	Install   []string          `json:"install"`
	Cluster   []string          `json:"cluster"`
	Discover  bool              `json:"discover"`
	Ignore    []string          `json:"ignore"`
	Propagate []string          `json:"propagate"`
	Labels    map[string]string `json:"labels"`
	Deletion  policy.Action     `json:"deletion" enum:"Deny,Warn"`
	Protect   []string          `json:"protect,omitempty"`
}

// exclusions leaves two settings empty until resolveExclusions, since their defaults follow others.
type exclusions struct {
	Action         policy.Action `json:"action" enum:"Strip,Deny,Warn"`
	Presets        []string      `json:"presets" enum:"argocd,argocd-instance-label,flux,helm,kubectl,applyset,fleet,config-sync,kpt,kapp"`
	Labels         []string      `json:"labels"`
	Annotations    []string      `json:"annotations"`
	Keep           keys          `json:"keep"`
	FixExisting    *bool         `json:"fixExisting"`
	FailurePolicy  string        `json:"failurePolicy" enum:"Fail,Ignore"`
	OverridePolicy bool          `json:"overridePolicy"`
	Conflicts      policy.Action `json:"conflicts" enum:"Warn,Deny"`
}

type keys struct {
	Labels      []string `json:"labels"`
	Annotations []string `json:"annotations"`
}

func defaults() file {
	return file{
		Site:       policy.SiteControlPlane,
		Namespaces: namespaces{Discover: true, Labels: map[string]string{}, Deletion: policy.Deny},
		Exclusions: exclusions{Action: policy.Strip, Presets: []string{"argocd"}, FailurePolicy: "Fail", OverridePolicy: true},
		Accurate:   defaultPropagator("system:serviceaccount:accurate:accurate-controller-manager", "resourcequotas"),
		HNC:        defaultPropagator("system:serviceaccount:hnc-system:default"),
	}
}
