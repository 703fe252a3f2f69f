package recordings_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// deletionCases gives a part of the refusal by default, and with protection.members.
var deletionCases = map[string]struct{ refusal, held string }{
	"deletions/apiservice.by-kubectl":               {refusal: "serves Karmada's Clusters"},
	"deletions/crd.by-kubectl":                      {refusal: "removes every propagated object"},
	"deletions/secret.by-kubectl":                   {refusal: `reaches member cluster "member1"`},
	"deletions/secret.unjoin-by-garbage-collector":  {},
	"deletions/work.by-garbage-collector":           {},
	"deletions/work.collection":                     {refusal: `delivers ConfigMap "shop/c"`},
	"deletions/work.moved":                          {},
	"deletions/work.of-binding.by-kubectl":          {refusal: `delivers ConfigMap "shop/a"`},
	"deletions/work.of-namespace.by-kubectl":        {refusal: `delivers namespace "shop"`},
	"deletions/work.template-deleted":               {},
	"deletions/work.unjoin-by-namespace-controller": {held: `member cluster "member2", whose Cluster was deleted`},
}

// deletionSetting has member1 live and wanted by every binding, so that only its shape spares a deletion there.
func deletionSetting(*testing.T, string) (string, policy.State) {
	state := policy.State{
		Clusters: map[string]*karmada.Cluster{"member1": {Secrets: []karmada.Reference{{Namespace: "karmada-cluster", Name: "member1"}}}},
		Bindings: map[karmada.Reference]*policy.Object{}, Namespaces: map[string]*policy.Object{},
	}
	onMember1 := &karmada.Binding{Clusters: []karmada.TargetCluster{{Name: "member1"}}}
	for _, name := range []string{"a", "b", "c"} {
		state.Bindings[karmada.Reference{Namespace: "shop", Name: name + "-configmap"}] = &policy.Object{Binding: onMember1}
	}
	for _, name := range strings.Fields("shop spare karmada-es-member1 karmada-es-member2") {
		state.Namespaces[name] = &policy.Object{Name: name}
	}
	return "", state
}

func TestDeletionRecordings(t *testing.T) {
	assert.ElementsMatch(t, recorded(t, "deletions"), slices.Collect(maps.Keys(deletionCases)))
	for name, want := range deletionCases {
		t.Run(path.Base(name), func(t *testing.T) {
			_, state := deletionSetting(t, name)
			admit(t, harness.InProcess{Policy: load(t, ""), State: state}, name, want.refusal)
			admit(t, harness.InProcess{Policy: load(t, "protection: {members: Deny}"), State: state}, name, want.refusal+want.held)
		})
	}
}
