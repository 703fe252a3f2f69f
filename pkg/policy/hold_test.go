package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

func TestHoldState(t *testing.T) {
	const name = "karmada-es-tokyo"
	space := &Object{Name: name}
	recorded := &Object{Name: name, Annotations: map[string]string{HoldAnnotation: "{}"}}
	unlocked := &Object{Name: name, Annotations: map[string]string{HoldAnnotation: "{}", UnlockAnnotation: name}}
	live, terminating := &karmada.Cluster{New: true}, &karmada.Cluster{Terminating: true}
	for title, c := range map[string]struct {
		space   *Object
		cluster *karmada.Cluster
		want    HoldState
		isHeld  bool
	}{
		"a live Cluster":                   {space, live, Joined, false},
		"a space that never had a Cluster": {space, nil, ClusterMissing, false},
		"a deletion that is not recorded":  {space, terminating, ClusterTerminating, true},
		"a deletion that is":               {recorded, terminating, Held, true},
		"a Cluster that has gone since":    {recorded, nil, Held, true},
		"a member that is back":            {recorded, live, Rejoined, true},
		"an unlock":                        {unlocked, nil, NotHoldable, false},
		"an ordinary namespace":            {&Object{Name: "shop"}, nil, NotHoldable, false},
	} {
		state := new(Policy).HoldState(c.space, c.cluster)
		assert.Equal(t, c.want, state, title)
		assert.Equal(t, c.isHeld, state.IsHeld(), title)
	}
}

func TestOnlyDenyHoldsMembers(t *testing.T) {
	for action, want := range map[Action]bool{Deny: true, Warn: false, Allow: false} {
		p := Policy{Site: SiteControlPlane, Protection: Protection{Members: action}}
		assert.Equal(t, want, p.HoldsMembers(), action)
	}
}
