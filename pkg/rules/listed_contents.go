package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Admission cannot save the objects that go with a namespace or a CRD, so their deletion is judged by what they hold.

// namedContents is how many objects a refusal names.
const namedContents = 3

func contentLookups(p *policy.Policy) (rights []Right) {
	for _, entry := range p.Objects {
		for _, resource := range entry.Resources {
			rights = append(rights, May(resource, "list")...)
		}
	}
	return rights
}

func mayBeNamespaced(resource karmada.Resource) bool {
	return !slices.Contains(karmada.ClusterScoped, resource)
}

// mayBeCustom is true for a resource that a CRD may define, since a CRD's group must have a dot.
func mayBeCustom(resource karmada.Resource) bool {
	isBuiltIn := !mayBeNamespaced(resource) && strings.HasSuffix(resource.Group, ".k8s.io")
	return resource == karmada.AnyNamespaced || strings.Contains(resource.Group, ".") && !isBuiltIn
}

// isKarmadaRemovingCopy lets Karmada take a namespace or a CRD off a member. Its request has the shape of kubectl's.
func isKarmadaRemovingCopy(p *policy.Policy, r policy.Request) bool {
	return isKarmadasCopy(p, r.Old) && strings.HasPrefix(r.User, policy.ServiceAccountPrefix)
}

func isKarmadaRemovingCopyCEL(p *policy.Policy) string {
	return match.All(isKarmadasCopyCEL(p), userStartsWithCEL(policy.ServiceAccountPrefix))
}

func userStartsWithCEL(prefixes ...string) string {
	var terms []string
	for _, prefix := range prefixes {
		terms = append(terms, `request.userInfo.?username.orValue("").startsWith(`+match.Quote(prefix)+")")
	}
	return match.Any(terms...)
}

// mayHoldListedObjectsCEL is about the namespace that has the old object's name.
func mayHoldListedObjectsCEL(p *policy.Policy) string {
	const name = "oldObject.metadata.name"
	var entries []string
	for _, entry := range p.Objects {
		// In a tree, any namespace may have one below it to which the entry applies.
		applies := match.Any(match.Bool(p.HasTrees()), appliesInCEL(entry, name))
		entries = append(entries, match.All(match.Bool(slices.ContainsFunc(entry.Resources, mayBeNamespaced)), applies))
	}
	return match.All(match.Any(entries...), match.Not(isInExecutionSpaceCEL(name)), match.Not(isKarmadaRemovingCopyCEL(p)))
}

func riskToNamespaceContents(p *policy.Policy, namespace *policy.Object, r policy.Request) (_ risk, cause string) {
	if strings.HasPrefix(namespace.Name, karmada.ExecutionPrefix) || namespace.Skipped() || isKarmadaRemovingCopy(p, r) {
		return risk{}, ""
	}
	return riskToContents(p, r.Lookups, func(entry policy.ProtectedObjects, search *policy.Search) bool {
		search.Namespace = namespace.Name
		return entry.AppliesIn(namespace.Name) && slices.ContainsFunc(entry.Resources, mayBeNamespaced)
	})
}

func mayDefineListedObjectsCEL(p *policy.Policy) string {
	var entries []string
	for _, entry := range p.Objects {
		var names []string
		for _, resource := range entry.NamedResources() {
			if mayBeCustom(resource) {
				names = append(names, resource.String())
			}
		}
		entries = append(entries, match.Bool(entry.HasWildcard()), match.In("oldObject.metadata.name", names))
	}
	return match.All(isOneOfCEL(karmada.CRDs), match.Any(entries...), match.Not(isKarmadaRemovingCopyCEL(p)))
}

func riskToCustomResources(p *policy.Policy, r policy.Request) (_ risk, cause string) {
	if r.Resource != karmada.CRDs || isKarmadaRemovingCopy(p, r) {
		return risk{}, ""
	}
	defined := karmada.ParseResource(r.Old.Name)
	return riskToContents(p, r.Lookups, func(_ policy.ProtectedObjects, search *policy.Search) bool {
		covered := search.Covers(defined, true) && mayBeCustom(defined)
		search.Resources = []karmada.Resource{defined}
		return covered
	})
}

// riskToContents looks for the locked objects of each entry, until one has any. narrow returns false to skip an entry.
func riskToContents(p *policy.Policy, lookups policy.Lookups, narrow func(policy.ProtectedObjects, *policy.Search) bool) (_ risk, cause string) {
	var firstErr error
	for _, entry := range p.Objects {
		search := SearchFor(p, entry)
		if !narrow(entry, &search) {
			continue
		}
		covers := search.Matches
		search.Matches = func(resource karmada.Resource, o *policy.Object) bool { return !o.Unlocked() && covers(resource, o) }
		found, err := lookups.Find(search)
		if len(found) > 0 {
			loss := fmt.Sprintf("would take with it what %s protects: %s", entry.Source, describeContents(found))
			return risk{loss: loss, wayOut: "to delete all of that on purpose, first run"}, entry.Source
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if firstErr != nil {
		return unknown("may take protected objects with it", "them", firstErr), ""
	}
	return risk{}, ""
}

// describeContents puts claims first, since they hold the data.
func describeContents(found []*policy.Object) string {
	var claims, others []string
	for _, o := range found {
		if o.IsClaim() {
			claims = append(claims, o.String())
		} else {
			others = append(others, o.String())
		}
	}
	names := slices.Concat(claims, others)
	if len(names) > namedContents {
		names = append(names[:namedContents], "and more")
	}
	return strings.Join(names, ", ")
}
