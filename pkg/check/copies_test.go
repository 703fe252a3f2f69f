package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestCopiesOfASource(t *testing.T) {
	p, err := config.FromSettings(`{apiVersion: karmada-guard.io/v1alpha1, kind: GuardConfiguration,
  namespaces: {install: [demo]}, accurate: {enabled: true}, hnc: {enabled: true}}`)
	require.NoError(t, err)
	configMaps := karmada.Resource{Name: "configmaps"}
	optedIn := map[string]string{rules.AccurateMode: "update"}
	for _, c := range []struct {
		resource karmada.Resource
		source   policy.Object
		by       []string
	}{
		{configMaps, policy.Object{Namespace: "shop", Name: "web"}, []string{"Karmada", "HNC"}},
		{configMaps, policy.Object{Namespace: "shop", Name: "web", Annotations: optedIn}, []string{"Karmada", "Accurate", "HNC"}},
		{karmada.Namespaces, policy.Object{Name: "shop"}, []string{"Karmada"}},
		{karmada.Namespaces, policy.Object{Name: "demo"}, nil},
	} {
		var by []string
		for _, copied := range copiesOf(p, c.resource, &c.source) {
			by = append(by, copied.Propagator)
		}
		assert.Equal(t, c.by, by, c.source)
	}
}
