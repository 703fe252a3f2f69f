package decode

import (
	"encoding/json"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// specReaders is by kind. These objects seldom reach the guard, so they are decoded into structs.
// A field of the wrong type stays empty, and that is the only error left once the syntax has been checked.
var specReaders = map[string]func(o *policy.Object, spec []byte){
	"ResourceBinding":          readBinding,
	"ClusterResourceBinding":   readBinding,
	"PropagationPolicy":        readPropagationPolicy,
	"ClusterPropagationPolicy": readPropagationPolicy,
	"OverridePolicy":           readOverridePolicy,
	"ClusterOverridePolicy":    readOverridePolicy,
}

func (r *reader) spec(o *policy.Object, d depth) {
	switch read := specReaders[o.Kind]; {
	case o.Kind == "PersistentVolumeClaim":
		r.field("storageClassName", func() {
			o.HasStorageClass = r.at('"')
			r.skip()
		})
	case d != withWork:
		r.skip()
	case read != nil:
		read(o, r.raw())
	default:
		r.workSpec(o)
	}
}

func readBinding(o *policy.Object, spec []byte) {
	o.Binding = new(karmada.Binding)
	_ = json.Unmarshal(spec, o.Binding)
}

type clusterAffinity struct {
	Name               string   `json:"affinityName"`
	ClusterNames       []string `json:"clusterNames"`
	OverflowAffinities []struct {
		ClusterNames []string `json:"clusterNames"`
	} `json:"overflowAffinities"`
}

func readPropagationPolicy(o *policy.Object, text []byte) {
	var spec struct {
		Preserved bool `json:"preserveResourcesOnDeletion"`
		Placement struct {
			ClusterAffinity   clusterAffinity   `json:"clusterAffinity"`
			ClusterAffinities []clusterAffinity `json:"clusterAffinities"`
		} `json:"placement"`
	}
	_ = json.Unmarshal(text, &spec)
	groups := spec.Placement.ClusterAffinities
	if len(groups) == 0 {
		groups = []clusterAffinity{spec.Placement.ClusterAffinity}
	}
	o.ClusterNames, o.Preserved = map[string][]string{}, spec.Preserved
	for _, group := range groups {
		names := group.ClusterNames
		for _, overflow := range group.OverflowAffinities {
			names = append(names, overflow.ClusterNames...)
		}
		o.ClusterNames[group.Name] = names
	}
}
