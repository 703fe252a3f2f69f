package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// transientResources are left out by "*". Controllers delete these in their ordinary work, often with no owner to show it.
var transientResources = []karmada.Resource{
	karmada.Events, {Group: "events.k8s.io", Name: "events"}, karmada.Leases,
	{Name: "endpoints"}, {Group: "discovery.k8s.io", Name: "endpointslices"},
	{Name: "pods"}, {Group: "batch", Name: "jobs"},
	// These have rules of their own.
	karmada.Works, karmada.ResourceBindings, karmada.ClusterResourceBindings,
}

// transient describes objects that a tool deletes in its ordinary work, or that come back by themselves.
// Each field that is set must match.
type transient struct {
	resources []karmada.Resource
	name      *regexp.Regexp
	marker    policy.Key
}

var configResources = []karmada.Resource{karmada.ConfigMaps, karmada.Secrets}

// neverListed are left out even by an entry that names their resource.
var neverListed = []transient{
	// Helm deletes the record of its oldest revision.
	{resources: configResources, name: regexp.MustCompile(`^sh\.helm\.release\.v1\.`)},
	// Every namespace has these, so none would count as empty.
	{resources: []karmada.Resource{karmada.ConfigMaps}, name: regexp.MustCompile(`^kube-root-ca\.crt$`)},
	{resources: []karmada.Resource{karmada.ServiceAccounts}, name: regexp.MustCompile(`^default$`)},
}

// leftOutByWildcard are protected only by an entry that names their resource.
var leftOutByWildcard = []transient{
	{resources: transientResources},
	// Helm and Argo CD delete a hook before or after they run it.
	{marker: policy.Key{Field: policy.Annotations, Name: "helm.sh/hook"}},
	{marker: policy.Key{Field: policy.Annotations, Name: "argocd.argoproj.io/hook"}},
	// Kustomize names what it generates after its content, so Flux and Argo CD prune one with each edit.
	{resources: configResources, name: regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)},
	// A token goes with its ServiceAccount, and the Service that Karmada derives with its ServiceImport.
	{marker: policy.Key{Field: policy.Annotations, Name: "kubernetes.io/service-account.name"}},
	{resources: []karmada.Resource{karmada.Services}, name: regexp.MustCompile(`^derived-`)},
	// An unjoin deletes what its join made.
	{marker: policy.Key{Field: policy.Labels, Name: karmada.SystemLabel}},
	// A copy goes with its source.
	{marker: Accurate.Marker},
	{marker: HNC.Marker},
}

func (t transient) matches(resource karmada.Resource, o *policy.Object) bool {
	return (t.resources == nil || slices.Contains(t.resources, resource)) &&
		(t.name == nil || t.name.MatchString(o.Name)) &&
		(t.marker.Name == "" || o.Has(t.marker.Field, t.marker.Name))
}

func (t transient) matchesCEL() string {
	var terms []string
	if t.resources != nil {
		terms = append(terms, isOneOfCEL(t.resources...))
	}
	if t.name != nil {
		terms = append(terms, "oldObject.metadata.name.matches("+match.Quote(t.name.String())+")")
	}
	if t.marker.Name != "" {
		terms = append(terms, hadKeyCEL(t.marker))
	}
	return match.All(terms...)
}

func anyMatches(rows []transient, resource karmada.Resource, o *policy.Object) bool {
	return slices.ContainsFunc(rows, func(t transient) bool { return t.matches(resource, o) })
}

func anyMatchesCEL(rows []transient) string {
	var terms []string
	for _, t := range rows {
		terms = append(terms, t.matchesCEL())
	}
	return match.Any(terms...)
}

func hadKeyCEL(key policy.Key) string {
	return match.HasKey(fmt.Sprintf("oldObject.metadata.?%s.orValue({})", key.Field), key.Name)
}

func isOneOfCEL(resources ...karmada.Resource) string {
	var names []string
	for _, resource := range resources {
		names = append(names, resource.Group+"/"+resource.Name)
	}
	return match.In(`request.resource.group + "/" + request.resource.resource`, names)
}

// ProtectsObject returns the first entry of protection.objects that covers the object.
func ProtectsObject(p *policy.Policy, resource karmada.Resource, o *policy.Object) (cause string, found bool) {
	for _, entry := range p.Objects {
		if EntryCovers(p, entry, resource, o) {
			return entry.Source, true
		}
	}
	return "", false
}

// EntryCovers is ProtectsObject for one entry.
func EntryCovers(p *policy.Policy, entry policy.ProtectedObjects, resource karmada.Resource, o *policy.Object) bool {
	isListed := slices.Contains(entry.Resources, resource) || entry.HasWildcard() && wildcardCovers(p, resource, o)
	// Karmada must be able to take its copy off a member.
	return isListed && entry.Selects(o) && !isKarmadasCopy(p, o) && !anyMatches(neverListed, resource, o)
}

// wildcardCovers leaves an object that has an owner to that owner. A claim holds data, so it is always covered.
func wildcardCovers(p *policy.Policy, resource karmada.Resource, o *policy.Object) bool {
	isCopy := slices.ContainsFunc(p.Copiers, func(c *policy.Copier) bool { return c.IsCopy(o) })
	isTransient := o.OwnerCount > 0 || isCopy || anyMatches(leftOutByWildcard, resource, o)
	return o.Namespace != "" && !strings.HasPrefix(o.Namespace, karmada.ExecutionPrefix) && (resource == karmada.Claims || !isTransient)
}

func wildcardCoversCEL(p *policy.Policy) string {
	isTransient := []string{hasOwnerCEL, anyMatchesCEL(leftOutByWildcard)}
	for _, c := range p.Copiers {
		isCopy := hadKeyCEL(c.Marker)
		if c.Unless.Name != "" {
			isCopy = match.All(isCopy, match.Not(hadKeyCEL(c.Unless)))
		}
		isTransient = append(isTransient, isCopy)
	}
	return match.All(oldNamespaceCEL+` != ""`, match.Not(isInExecutionSpaceCEL(oldNamespaceCEL)),
		match.Any(isOneOfCEL(karmada.Claims), match.Not(match.Any(isTransient...))))
}

func isInExecutionSpaceCEL(namespace string) string {
	return namespace + ".startsWith(" + match.Quote(karmada.ExecutionPrefix) + ")"
}

func isKarmadasCopy(p *policy.Policy, o *policy.Object) bool {
	return !p.OnControlPlane() && o.Labels[karmada.CopyLabel] == "true"
}

func isKarmadasCopyCEL(p *policy.Policy) string {
	return match.All(match.Bool(!p.OnControlPlane()), match.HasValue(oldLabelsCEL, karmada.CopyLabel, "true"))
}

// isListedCEL is ProtectsObject in CEL. It tests what the wildcard covers once, however many entries have one.
func isListedCEL(p *policy.Policy) string {
	var byResource, byWildcard []string
	for _, entry := range p.Objects {
		byResource = append(byResource, match.All(isOneOfCEL(entry.NamedResources()...), selectsCEL(entry)))
		byWildcard = append(byWildcard, match.All(match.Bool(entry.HasWildcard()), selectsCEL(entry)))
	}
	return match.All(
		match.Any(match.Any(byResource...), match.All(match.Any(byWildcard...), wildcardCoversCEL(p))),
		match.Not(isKarmadasCopyCEL(p)), match.Not(anyMatchesCEL(neverListed)))
}

func selectsCEL(entry policy.ProtectedObjects) string {
	named := match.True
	if !entry.Names.Empty() {
		named = match.Let("name", "oldObject.metadata.name", entry.Names.CEL("name").Expression)
	}
	return match.All(named, appliesInCEL(entry, oldNamespaceCEL), match.SelectorCEL(entry.Selector, oldLabelsCEL))
}

func appliesInCEL(entry policy.ProtectedObjects, namespace string) string {
	if entry.Namespaces.Empty() {
		return match.True
	}
	return match.Let("name", namespace, match.All(`name != ""`, entry.Namespaces.CEL("name").Expression))
}

// SearchFor asks for all that the entry covers, locked or not.
func SearchFor(p *policy.Policy, entry policy.ProtectedObjects) policy.Search {
	return policy.Search{
		Resources: entry.Resources, Except: transientResources, Selector: entry.Selector,
		Matches: func(resource karmada.Resource, o *policy.Object) bool {
			return !o.Terminating && !o.Skipped() && EntryCovers(p, entry, resource, o)
		},
	}
}
