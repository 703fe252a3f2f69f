package property

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func acts(d policy.Decision) bool { return len(d.Edits) > 0 || len(d.Warnings) > 0 || d.Refusal != "" }

func (r request) decoded(t *testing.T, state policy.State) policy.Request {
	t.Helper()
	review, err := decode.AdmissionReview(r.review())
	require.NoError(t, err)
	review.Lookups = state
	return review.Request
}

// ruleOf takes the name of either of a rule's webhooks.
func ruleOf(webhook string) policy.Rule {
	for _, suffix := range []string{"-by-controller", "-takeover", "-token"} {
		webhook = strings.TrimSuffix(webhook, suffix)
	}
	return policy.Rule(webhook)
}

// hasTakeoverLabel is true for a Work whose empty keys pass, though the conditions ask about them.
func (r request) hasTakeoverLabel(t *testing.T) bool {
	return r.object != nil && r.decoded(t, policy.State{}).Object.Has(policy.Labels, policy.TakeoverLabel)
}

// namesNeededKey is true for a policy that no config can state.
func namesNeededKey(p *policy.Policy) bool {
	return slices.ContainsFunc(slices.Concat(p.Exclusions.Exclude.Labels.List(), p.Exclusions.Exclude.Annotations.List()),
		func(pattern match.Pattern) bool { return policy.NeverExcluded.Matches(pattern.Text) })
}

// On small objects outside trees the conditions are exact, so this also shows that they send nothing idle.
func TestConditionsCallTheGuardWhenThePolicyActs(t *testing.T) {
	// Only a lookup can tell whether these have anything to do.
	needState := []policy.Rule{rules.JoinCredentials, rules.UnlabelledCredentials, rules.JoinSecretDeletion, rules.WorkDeletion, rules.HeldSpace, rules.HeldWorks}
	// These are there to fail while the guard is down, or ask about every Work that may take an object over, or every unlock.
	oftenIdle := []string{string(rules.StrippedWorkDeletion), string(rules.WorkExclusions) + "-takeover", string(rules.UnlockRecord)}
	calls, registered := map[string]int{}, map[string]bool{}
	for seed := range 400 {
		g := newGenerator(seed)
		p, state := g.world()
		mutating, validating := compile(t, p)
		for phase, hooks := range map[string]webhooks{"mutating": mutating, "validating": validating} {
			for _, hook := range hooks {
				registered[phase+" "+hook.name] = true
			}
		}
		for range 130 {
			r := g.request(p, state)
			brief, err := decode.MutatingReview(r.review())
			require.NoError(t, err)
			brief.Lookups = state
			mutation := rules.Mutate(p, brief.Request)
			require.Equal(t, rules.Mutate(p, r.decoded(t, state)), mutation, "seed %d: the mutating decoder dropped a field: %s", seed, r.review())
			for phase, check := range map[string]struct {
				hooks    webhooks
				decision policy.Decision
			}{
				"mutating":   {mutating, mutation},
				"validating": {validating, rules.Validate(p, r.decoded(t, state))},
			} {
				called := check.hooks.called(t, r)
				for _, name := range called {
					if slices.Contains(oftenIdle, name) || acts(check.decision) && ruleOf(name) == check.decision.Rule {
						calls[phase+" "+name]++
					}
				}
				if check.decision.Unlocked {
					require.NotEmpty(t, called, "seed %d: an unlock would leave no record: %s", seed, r.review())
				}
				if acts(check.decision) {
					isOwn := func(name string) bool { return ruleOf(name) == check.decision.Rule }
					require.True(t, slices.ContainsFunc(called, isOwn), "seed %d: %s called only %v: %s\n%+v", seed, phase, called, r.review(), check.decision)
				} else if !namesNeededKey(p) && !p.HasTrees() && !r.hasTakeoverLabel(t) {
					called = slices.DeleteFunc(called, func(name string) bool {
						return slices.Contains(needState, ruleOf(name)) || slices.Contains(oftenIdle, name) ||
							name == string(rules.NamespaceDeletion) && r.old["metadata"].(loose)["name"] == karmada.ExecutionPrefix
					})
					require.Empty(t, called, "seed %d: %s called for nothing: %s", seed, phase, r.review())
				}
			}
		}
	}
	t.Log(calls)
	// TestConditionsOnBindingsPoliciesAndListedObjects makes the requests for this one.
	delete(registered, "validating held-bindings")
	for hook := range registered {
		assert.Greater(t, calls[hook], 50, "too few requests exercise the webhook %q", hook)
	}
	// A rule that no generated config enables would escape the check above. These have tests of their own.
	elsewhere := []policy.Rule{
		rules.BindingDeletion, rules.BindingPlacement, rules.PolicyPlacement, rules.HeldBindings,
		rules.ObjectDeletion, rules.OverrideConflicts, rules.KeepData, rules.KeepDataOnUnjoin,
	}
	for _, rule := range rules.Names {
		isRegistered := registered["mutating "+string(rule)] || registered["validating "+string(rule)]
		assert.True(t, isRegistered || slices.Contains(elsewhere, rule), "no generated config enables %q", rule)
	}
}

func TestConditionsStayWithinTheCostLimit(t *testing.T) {
	const excluded = "team7.example.com/owner"
	for style, pattern := range map[string]func(i int) string{
		"exact":    func(i int) string { return fmt.Sprintf("team%d.example.com/owner", i) },
		"prefixes": func(i int) string { return fmt.Sprintf("team%d.%sexample.com/*", i, strings.Repeat("a", i/20)) },
		"regexes":  func(i int) string { return fmt.Sprintf("*team%d.*.com/own*", i) },
		"too long": func(i int) string { return fmt.Sprintf("*team%d.%s*", i, strings.Repeat("a.", 50*min(1, i/10))) },
	} {
		t.Run(style, func(t *testing.T) {
			var list []match.Pattern
			for i := range 500 {
				list = append(list, match.Pattern{Text: pattern(i), Source: "generated"})
			}
			both := match.NewPatterns(list...)
			p := &policy.Policy{Site: policy.SiteControlPlane, Exclusions: policy.Exclusions{Action: policy.Strip, Exclude: policy.KeyPatterns{Labels: both, Annotations: both}}}
			if style != "too long" {
				// 1,000 patterns on one map are dearer than 500 on each.
				for i := range 500 {
					list = append(list, match.Pattern{Text: pattern(i + 500), Source: "generated"})
				}
				p.Exclusions.Exclude = policy.KeyPatterns{Labels: match.NewPatterns(list...), Annotations: match.NewPatterns(list[:100]...)}
			}
			_, hooks := compile(t, p)

			for _, size := range []struct{ manifests, keys, keyLength int }{
				{1, 1, 1}, {1, 10, 40}, {1, 20, 1}, {1, 60, 20}, {1, 150, 1}, {1, 300, 1}, {1, 500, 60}, {1, 5000, 1}, {1, 1, 300_000},
				{10, 30, 1}, {250, 1, 1}, {250, 0, 0}, {5000, 0, 0}, {5000, 3, 1},
			} {
				clean := request{operation: policy.Create, resource: karmada.Works, object: largeWork(size.manifests, size.keys, size.keyLength, "app")}
				if called := hooks.called(t, clean); style != "too long" && size.manifests == 1 && size.keys <= 1 && size.keyLength <= 1 {
					assert.Empty(t, called, "a small clean Work needs no call")
				}
				dirty := request{operation: policy.Create, resource: karmada.Works, object: largeWork(size.manifests, size.keys, size.keyLength, excluded)}
				require.True(t, acts(rules.Mutate(p, dirty.decoded(t, policy.State{}))))
				assert.NotEmpty(t, hooks.called(t, dirty), "%+v", size)
			}
		})
	}
}

// Walking tens of thousands of manifests holds the API server for seconds before it reaches the cost limit.
func TestConditionsLeaveLongListsOfManifestsToTheGuard(t *testing.T) {
	exclude := policy.KeyPatterns{Labels: match.NewPatterns(match.Pattern{Text: "argocd.argoproj.io/*"})}
	hooks, _ := compile(t, &policy.Policy{Site: policy.SiteControlPlane, Exclusions: policy.Exclusions{Action: policy.Strip, Exclude: exclude}})
	cleanWork := func(manifests int) request {
		return request{operation: policy.Create, resource: karmada.Works, object: largeWork(manifests, 0, 0, "app")}
	}
	assert.Empty(t, hooks.called(t, cleanWork(250)))
	assert.NotEmpty(t, hooks.called(t, cleanWork(251)))
}

func TestConditionsSurviveAHugeNamespaceName(t *testing.T) {
	p := &policy.Policy{Namespaces: policy.Namespaces{Install: match.NewPatterns(match.Pattern{Text: "*" + strings.Repeat("a", 60) + "*"})}}
	hooks, _ := compile(t, p)
	r := request{operation: policy.Create, resource: karmada.Namespaces, object: loose{"metadata": loose{"name": strings.Repeat("a", 2<<20)}}}
	assert.NotEmpty(t, hooks.called(t, r))
}

func TestNoSizeMakesAnOrdinaryWriteFailClosed(t *testing.T) {
	for _, size := range []struct{ count, length int }{{1000, 63}, {1450, 63}, {3500, 63}, {10_000, 5}, {10_000, 20}} {
		for _, list := range []string{"clusters", "sub-namespaces", "ancestors"} {
			p := &policy.Policy{Site: policy.SiteControlPlane, Copiers: []*policy.Copier{enabled(rules.Accurate, accurateUser)},
				Namespaces: policy.Namespaces{Discover: true, Deletion: policy.Deny}, Discovered: policy.Discovered{Install: []string{"zz-install"}}}
			var names []string
			for i := range size.count {
				names = append(names, fmt.Sprintf("%0*d", size.length, i))
			}
			switch p.Discovered.Inherited = map[string]policy.Role{}; list {
			case "clusters":
				p.Discovered.Cluster = names
			case "ancestors":
				p.Discovered.Cascading = names
			default:
				for _, name := range names {
					p.Discovered.Inherited[name] = policy.ExecutionRole
				}
			}
			mutating, validating := compile(t, p)
			called := func(operation policy.Operation, name string, labels, oldLabels loose) []string {
				r := request{operation: operation, resource: karmada.Namespaces, old: loose{"metadata": loose{"name": name, "labels": oldLabels}}}
				if operation == policy.Update {
					r.object = loose{"metadata": loose{"name": name, "labels": labels}}
					return slices.Concat(mutating.called(t, r), validating.called(t, r))
				}
				return validating.called(t, r)
			}
			last, labelled := names[size.count-1], loose{policy.RoleLabel: "cluster"}
			assert.Empty(t, called(policy.Update, "shop", loose{"a": "b"}, nil), "%s %v", list, size)
			assert.Contains(t, called(policy.Delete, "zz-install", nil, nil), "namespace-deletion", "%s %v", list, size)
			assert.Contains(t, called(policy.Delete, names[0], nil, nil), "namespace-deletion", "%s %v", list, size)
			if list == "ancestors" && !rules.NamesFit(p) {
				assert.Equal(t, []string{"namespace-deletion-omitted"}, called(policy.Delete, last, nil, nil), "%v", size)
			} else {
				assert.Empty(t, called(policy.Delete, "shop", nil, nil), "%s %v", list, size)
				assert.Contains(t, called(policy.Delete, last, nil, labelled), "namespace-deletion", "%s %v", list, size)
			}
			if !rules.NamesFit(p) {
				assert.Equal(t, []string{"namespace-labels", "namespace-labels"}, called(policy.Update, last, nil, labelled), "%s %v", list, size)
			}

			r := registration.Build(p, registration.Endpoint{}, nil)
			for _, w := range r.Validating.Webhooks {
				assert.Equal(t, "has-work-to-do", w.MatchConditions[1].Name, w.Name)
				assert.False(t, strings.Contains(w.Name, "-omitted") && *w.FailurePolicy == admissionv1.Fail, w.Name)
			}
			stored := cluster.ParseDiscovered(r.Validating.Annotations[cluster.DiscoveredAnnotation])
			assert.Equal(t, !rules.NamesFit(p), stored.Omitted.Names)
			assert.Greater(t, len(stored.Cluster)+len(stored.Inherited)+len(stored.Cascading), 999, "%s %v", list, size)
		}
	}
}
