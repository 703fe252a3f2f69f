// Package property checks claims about all configs and objects, on seeded random ones.
package property

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// loose is JSON of no fixed shape; odd shapes are the point here.
type loose = map[string]any

// generator draws from small pools, so that patterns and objects often meet.
// Its policies skip config validation, and so cover more than any file can say.
type generator struct{ *rand.Rand }

func newGenerator(seed int) generator { return generator{rand.New(rand.NewPCG(uint64(seed), 1))} }

var (
	namePool = []string{
		"demo", "demo-2", "creds", "team-a", "karmada-system", "karmada-cluster", "karmada-es-tokyo", "karmada-es-", "default", "kube-public",
	}
	keyPool = []string{
		"app", "a.b/c", "a.b/c.d", "aXb/c", "x~y", "x~1y/z", "~0", "/", "", `qu"ote`, "it's", `back\slash`, `\d+`, `a\`, "new\nline", "ünï/çødé", "日本語", "a,b", "(a|b)", "$", "a*b",
		"argocd.argoproj.io/instance", "karmada.io/managed", "work.karmada.io/name", "kubernetes.io/service-account.name", "tree.hnc.x-k8s.io/depth",
	}
)

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// pattern replaces up to two runs of a text with stars.
func (g generator) pattern(pool []string) string {
	text := []rune(pick(g, pool...))
	for range g.IntN(3) {
		from := g.IntN(len(text) + 1)
		to := pick(g, len(text), from+g.IntN(len(text)-from+1))
		text = []rune(string(text[:from]) + "*" + string(text[to:]))
	}
	return string(text)
}

func (g generator) patterns(pool []string, most int, fixed ...match.Pattern) match.Patterns {
	for range g.IntN(most + 1) {
		fixed = append(fixed, match.Pattern{Text: g.pattern(pool), Source: "generated"})
	}
	return match.NewPatterns(fixed...)
}

// world returns a policy, and a state in which it acts on many requests.
func (g generator) world() (*policy.Policy, policy.State) {
	p := &policy.Policy{
		Site: pick(g, policy.SiteControlPlane, policy.SiteControlPlane, policy.SiteCluster),
		Namespaces: policy.Namespaces{
			Install:   g.patterns(namePool, 2, match.Pattern{Text: karmada.InstallNamespace}),
			Cluster:   g.patterns(namePool, 2, match.Pattern{Text: karmada.ClusterNamespace}),
			Ignore:    g.patterns(namePool, 1),
			Propagate: g.patterns(namePool, 2),
			Deletion:  pick(g, policy.Deny, policy.Warn),
			Discover:  !g.oneIn(4),
		},
		Exclusions: policy.Exclusions{
			Action:   pick(g, policy.Strip, policy.Strip, policy.Deny, policy.Warn),
			Exclude:  policy.KeyPatterns{Labels: g.patterns(keyPool, 4), Annotations: g.patterns(keyPool, 4)},
			Keep:     policy.KeyPatterns{Labels: g.patterns(keyPool, 1), Annotations: g.patterns(keyPool, 1)},
			FailOpen: g.oneIn(2),
		},
	}
	if g.oneIn(2) {
		// No config can have a star there, which a condition would take for a pattern.
		p.Namespaces.Labels = map[string]string{strings.ReplaceAll(pick(g, keyPool...), "*", ""): pick(g, "", "v", `"\`)}
	}
	if p.Discovers() {
		p.Discovered = policy.Discovered{Install: []string{pick(g, namePool...)}, Cluster: []string{pick(g, namePool...), pick(g, namePool...)}}
		slices.Sort(p.Discovered.Cluster)
	}
	state := policy.State{
		Discovered: p.Discovered,
		Accounts:   map[string][]string{}, Namespaces: map[string]*policy.Object{}, Declarations: map[string]policy.Declaration{},
	}
	for _, name := range namePool {
		state.Accounts[name] = []string{"karmada-tokyo"}
		state.Namespaces[name] = &policy.Object{
			Name: name, Labels: map[string]string{karmada.SystemLabel: pick(g, "true", "false")}, Annotations: map[string]string{},
		}
	}
	g.protect(p, &state)
	g.addCopiers(p)
	if g.oneIn(2) {
		g.plantTrees(p, &state)
		g.addCopierBesideHNC(p)
	}
	return p, state
}

// request is one write, as the API server holds it.
type request struct {
	operation         policy.Operation
	resource          karmada.Resource
	subresource, user string
	object, old       loose
	// These are for a deletion.
	name    string
	options *metav1.DeleteOptions
}

// review has the resource and the object before the old object, as the API server's has.
func (r request) review() []byte {
	type ordered struct {
		Resource    loose                 `json:"resource"`
		UID         string                `json:"uid"`
		Subresource string                `json:"subResource"`
		Name        string                `json:"name"`
		Operation   policy.Operation      `json:"operation"`
		UserInfo    loose                 `json:"userInfo"`
		Object      loose                 `json:"object"`
		Old         loose                 `json:"oldObject"`
		Options     *metav1.DeleteOptions `json:"options"`
	}
	body, err := json.Marshal(loose{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": ordered{
		Resource: loose{"group": r.resource.Group, "resource": r.resource.Name}, UID: "1", Subresource: r.subresource, Name: r.name,
		Operation: r.operation, UserInfo: loose{"username": r.user}, Object: r.object, Old: r.old, Options: r.options,
	}})
	if err != nil {
		panic(err)
	}
	return body
}

func (g generator) request(p *policy.Policy, state policy.State) request {
	if g.oneIn(4) {
		return g.deletion()
	}
	if len(p.Copiers) > 0 && g.oneIn(6) {
		return g.copyOf(p.Copiers)
	}
	r := request{operation: pick(g, policy.Create, policy.Update, policy.Delete), resource: karmada.Namespaces, user: pick(g, "", accurateUser, hncUser)}
	name := pick(g, namePool...)
	generate := func() loose {
		namespace := g.namespace(p, name)
		if p.HasTrees() {
			asStored(namespace, state.Namespaces[name])
			g.writtenByController(namespace["metadata"].(loose))
		}
		return namespace
	}
	switch kind := g.IntN(8); {
	case kind < 3:
	case kind < 6 && p.HasTrees():
		r.resource, generate = copied, g.widget
	case kind == 6 && p.HasTrees():
		r.operation, r.resource = policy.Delete, pick(g, karmada.SubNamespaces, karmada.Anchors)
		generate = func() loose { return g.anchor(p, state.Namespaces[name]) }
	default:
		r.resource, generate = karmada.Works, g.work
	}
	if r.operation != policy.Delete {
		r.object = generate()
	}
	if r.operation != policy.Create {
		r.old = generate()
	}
	switch {
	case r.operation == policy.Update && r.resource == karmada.Namespaces:
		r.subresource = pick(g, "", "status", "finalize")
	case r.operation == policy.Update && g.oneIn(3):
		r.old = r.object
	case r.operation == policy.Create && g.oneIn(8):
		metadata := r.object["metadata"].(loose)
		delete(metadata, "name")
		metadata["generateName"] = name
	}
	return r
}

func (g generator) metadata(name string) loose {
	metadata := loose{"name": name}
	if g.oneIn(15) {
		metadata["deletionTimestamp"] = "2026-01-01T00:00:00Z"
	}
	return metadata
}

func (g generator) namespace(p *policy.Policy, name string) loose {
	metadata, labels := g.metadata(name), loose{}
	choices := [][]string{
		{policy.ManagedByLabel, "karmada", "Helm", ""},
		{karmada.SkipLabel, "true", "true", "true", "True"},
		{policy.RoleLabel, "install", "cluster", "execution", ""},
		{karmada.SystemLabel, "true", "true", "false"},
		{karmada.CopyLabel, "true", "false", "false"},
	}
	for key, value := range p.Namespaces.Labels {
		choices = append(choices, []string{key, value, value, "other"})
	}
	for _, choice := range choices {
		if !g.oneIn(4) {
			labels[choice[0]] = pick(g, choice[1:]...)
		}
	}
	if !g.oneIn(6) {
		metadata["labels"] = labels
	}
	if g.oneIn(3) {
		metadata["annotations"] = loose{policy.UnlockAnnotation: pick(g, name, "true", "")}
	}
	return loose{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
}

// set usually stores the value, and otherwise nothing or JSON of another type.
func (g generator) set(parent loose, key string, value any) {
	switch g.IntN(20) {
	case 0:
	case 1:
		parent[key] = pick[any](g, nil, nil, loose{}, []any{}, []any{"app"}, "text", int64(7), true)
	default:
		parent[key] = value
	}
}

func (g generator) work() loose {
	manifests := []any{}
	for range g.IntN(4) {
		holder := loose{}
		g.set(holder, "manifest", g.manifest())
		manifests = append(manifests, holder["manifest"])
	}
	work, spec, workload := newWork(nil), loose{}, loose{}
	metadata := g.metadata("work")
	if g.oneIn(2) {
		metadata["labels"] = loose{pick(g, "other", karmada.BindingLabels[0], karmada.BindingLabels[1], "propagation.karmada.io/instruction"): pick(g, "", "suppressed")}
	}
	if g.oneIn(10) {
		subMap(metadata, "labels")[policy.TakeoverLabel] = "true"
	}
	if status := (loose{}); g.oneIn(3) {
		g.set(status, "conditions", []any{loose{"type": "Applied", "status": pick(g, "True", "False")}})
		g.set(work, "status", status)
	}
	work["metadata"] = metadata
	g.set(workload, "manifests", manifests)
	g.set(spec, "workload", workload)
	g.set(spec, "suspendDispatching", g.oneIn(3))
	g.set(work, "spec", spec)
	return work
}

func (g generator) manifest() loose {
	maps, lists := map[policy.Field]loose{}, loose{}
	for _, field := range policy.Fields {
		maps[field] = loose{}
		var keys []string
		for range g.IntN(4) {
			keys = append(keys, pick(g, keyPool...))
			g.set(maps[field], keys[len(keys)-1], "value")
		}
		lists[string(field)] = strings.Join(keys, ",")
	}
	metadata, kind := loose{"name": pick(g, "one", "two")}, pick(g, "ConfigMap", "Secret")
	g.set(metadata, "namespace", pick(g, namePool...))
	if g.oneIn(3) {
		g.set(maps[policy.Labels], karmada.SystemLabel, "true")
	}
	if g.oneIn(6) {
		g.set(maps[policy.Annotations], karmada.ConflictResolutionAnnotation, "overwrite")
	}
	if g.oneIn(4) {
		g.set(maps[policy.Annotations], policy.StrippedAnnotation, "true")
	}
	for _, field := range policy.Fields {
		g.set(maps[policy.Annotations], "resourcetemplate.karmada.io/managed-"+string(field), lists[string(field)])
		g.set(metadata, string(field), maps[field])
	}
	manifest := loose{"apiVersion": "v1", "spec": loose{"template": loose{"metadata": loose{"labels": loose{"app": "x"}}}}}
	if g.oneIn(8) {
		kind, metadata["name"] = "ValidatingWebhookConfiguration", pick(g, policy.OwnName, "one")
		g.set(manifest, "apiVersion", "admissionregistration.k8s.io/v1")
	}
	g.set(manifest, "data", loose{pick(g, "token", "token", "other"): "a"})
	g.set(manifest, "kind", kind)
	g.set(manifest, "metadata", metadata)
	return manifest
}

func newWork(manifests []any) loose {
	return loose{
		"apiVersion": "work.karmada.io/v1alpha1", "kind": "Work", "metadata": loose{"name": "work"},
		"spec": loose{"workload": loose{"manifests": manifests}},
	}
}

// largeWork has clean keys, and the extra label on its last manifest.
func largeWork(manifests, keys, keyLength int, extra string) loose {
	list := make([]any, manifests)
	for i := range list {
		labels, annotations := loose{}, loose{}
		for k := range keys {
			key := fmt.Sprintf("clean.example.com/%0*d", keyLength, k)
			labels[key], annotations[key] = "v", "v"
		}
		if i == manifests-1 {
			labels[extra] = "v"
		}
		list[i] = loose{"metadata": loose{"labels": labels, "annotations": annotations}}
	}
	return newWork(list)
}
