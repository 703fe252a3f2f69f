//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

const (
	seedVariable   = "E2E_SEED"
	operationCount = 200
)

// sequence is a run of ordinary operations on a few apps.
type sequence struct {
	*fleet
	random *rand.Rand
	// claims are the copies that must stay for as long as their template does.
	claims map[placedClaim]types.UID
	// deleted are the templates that are gone at present.
	deleted map[object]bool
}

type placedClaim struct {
	app    app
	member *member
}

// operation does not wait for Karmada, so the next one often finds it still at work.
type operation struct {
	name   string
	weight int
	run    func(s *sequence, a app)
}

var operations = []operation{
	{"scale", 8, func(s *sequence, a app) {
		s.ensure(a)
		s.kubectl("scale", "deployment/web", "--namespace", string(a), "--replicas", fmt.Sprint(s.random.IntN(3)))
	}},
	{"move", 10, func(s *sequence, a app) {
		s.ensure(a)
		s.place(a, s.someMembers()...)
	}},
	{"edit claimName", 5, func(s *sequence, a app) {
		s.ensure(a)
		s.setClaimName(a, []string{"data", "data", "dtaa"}[s.random.IntN(3)])
	}},
	{"evict", 2, func(s *sequence, _ app) {
		s.setTaints(s.both()[s.random.IntN(2)], `[{"key":"maintenance","effect":"NoExecute"}]`)
	}},
	{"end the evictions", 4, func(s *sequence, _ app) { s.untaint() }},
	{"delete the policy", 2, func(s *sequence, a app) {
		s.deleteTemplate(object{"policy.karmada.io/v1alpha1", "PropagationPolicy", string(a), "web"})
	}},
	{"delete the Deployment", 2, func(s *sequence, a app) { s.deleteTemplate(a.deployment()) }},
	{"delete the claim", 1, func(s *sequence, a app) {
		s.deleteTemplate(a.claim())
		maps.DeleteFunc(s.claims, func(c placedClaim, _ types.UID) bool { return c.app == a })
	}},
	{"kill the guard", 2, func(s *sequence, _ app) {
		if s.guard.running() {
			s.guard.Kill()
		}
	}},
	{"start the guard", 4, func(s *sequence, _ app) { s.startGuard() }},
	{"restart Karmada's controllers", 1, func(s *sequence, _ app) { s.ask("enable-failover") }},
}

func randomOperations(f *fleet) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv(seedVariable), "1"), 10, 64)
	require.NoError(f, err, seedVariable)
	f.guarded("")
	f.ask("enable-failover")
	f.afterwards(func(f *fleet) { f.ask("disable-failover") })
	f.afterwards((*fleet).untaint)
	s := &sequence{
		fleet: f, random: rand.New(rand.NewPCG(seed, 0)),
		claims: map[placedClaim]types.UID{}, deleted: map[object]bool{},
	}
	var apps []app
	for i := range 4 {
		apps = append(apps, f.deploy(fmt.Sprint("random-", i), f.both()[i%2]))
	}
	var weighted []operation
	for _, o := range operations {
		weighted = append(weighted, slices.Repeat([]operation{o}, o.weight)...)
	}

	for i := range operationCount {
		s.check(apps)
		o, a := weighted[s.random.IntN(len(weighted))], apps[s.random.IntN(len(apps))]
		f.Logf("seed %d, operation %d: %s, %s; %d copies must stay", seed, i+1, o.name, a, len(s.claims))
		o.run(s, a)
		time.Sleep(time.Duration(s.random.IntN(1000)) * time.Millisecond)
	}
	f.untaint()
	f.guardWith("")
	f.throughout(20*time.Second, func() { s.check(apps) })
	require.NotEmpty(f, s.claims)
	for _, a := range apps {
		s.deleteTemplate(a.deployment())
		s.deleteTemplate(a.claim())
	}
}

func (s *sequence) startGuard() {
	if !s.guard.running() {
		require.NoError(s, s.guard.Start(s.ctx))
		s.awaitAllKept()
	}
}

// awaitAllKept ends an outage. After a kill, the leader's repair has to wait for the Lease.
func (f *fleet) awaitAllKept() {
	f.eventually(func(c *assert.CollectT) {
		exported, err := f.guard.Metrics(f.ctx)
		require.NoError(c, err)
		assert.Contains(c, exported, `karmada_guard_bindings_at_risk{reason="unkept-data"} 0`)
	})
}

func (f *fleet) untaint() {
	for _, m := range f.both() {
		f.setTaints(m, "null")
	}
}

func (s *sequence) someMembers() []*member {
	return [][]*member{{s.first}, {s.second}, s.both()}[s.random.IntN(3)]
}

// ensure applies the app again if a part of it was deleted, as GitOps would.
func (s *sequence) ensure(a app) {
	before, isClaimNew := len(s.deleted), s.deleted[a.claim()]
	if maps.DeleteFunc(s.deleted, func(o object, _ bool) bool { return o.namespace == string(a) }); len(s.deleted) == before {
		return
	}
	// No guard can keep a claim that is made during an outage, and moved to another member in the same one.
	if isClaimNew {
		s.startGuard()
		s.untaint()
	}
	s.applyApp(a, s.someMembers()...)
	if isClaimNew {
		s.eventually(func(c *assert.CollectT) { assert.True(c, s.isListed(a), "the guard has yet to list the claim") })
	}
}

// deleteTemplate returns once no member has a copy.
func (s *sequence) deleteTemplate(o object) {
	s.kubectl("delete", o.kind, o.name, "--namespace", o.namespace, "--ignore-not-found", "--wait=false")
	s.deleted[o] = true
	s.awaitGone(s.karmada, o)
	if o.kind != "PropagationPolicy" {
		s.awaitGone(s.first.apiServer, o)
		s.awaitGone(s.second.apiServer, o)
	}
}

// check fails for a claim that is lost, and notes the new ones.
func (s *sequence) check(apps []app) {
	for c, uid := range s.claims {
		require.Equal(s, uid, s.live(s, c.member.apiServer, c.app.claim()).UID, "%v was replaced on %s", c.app.claim(), c.member.name)
	}
	for _, a := range apps {
		for _, m := range s.both() {
			if found := s.find(s, m.apiServer, a.claim()); found != nil && found.DeletionTimestamp == nil {
				s.claims[placedClaim{a, m}] = found.UID
			}
		}
	}
}

// isListed is true once the binding of the app's claim has the guard's entry.
func (s *sequence) isListed(a app) bool {
	stored := s.kubectl("get", "resourcebinding", claimBinding, "--namespace", string(a), "--ignore-not-found", "--output=jsonpath={.spec}")
	var binding karmada.Binding
	assert.NoError(s, json.Unmarshal([]byte(cmp.Or(stored, "{}")), &binding))
	binding.SetOwnEntryApart(claimBinding)
	return binding.Own != nil
}
