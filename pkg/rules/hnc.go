package rules

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// What HNC writes on copies and namespaces.
const (
	// HNCMarker is the label that makes an object a copy.
	HNCMarker = "hnc.x-k8s.io/inherited-from"
	// HNCParent is an annotation on a subnamespace.
	HNCParent = "hnc.x-k8s.io/subnamespace-of"
	// PropagateNonePrefix and a namespace's name make the annotation in which that
	// namespace lists the keys that it does not pass down. HNC passes the annotation
	// itself down, which is what makes it revisit the descendants after an edit.
	PropagateNonePrefix = "propagate-none.karmada-guard.io/"

	hncManagedBy   = "hnc.x-k8s.io/managed-by"
	hncDepthSuffix = ".tree.hnc.x-k8s.io/depth"
)

// HNCExclusions keeps the excluded keys off HNC's copies.
const HNCExclusions policy.Rule = "hnc-exclusions"

// HNC is its row in the table of copiers. The config adds the users and the resources.
var HNC = policy.Copier{
	Name:     "HNC",
	Rule:     HNCExclusions,
	Path:     "hnc.user",
	Marker:   policy.Key{Field: policy.Labels, Name: HNCMarker},
	Selector: HNCMarker,
	Tree: &policy.Tree{
		Parent:      policy.Key{Field: policy.Annotations, Name: HNCParent},
		Anchor:      karmada.Anchors,
		LabelBelow:  func(ancestor string) string { return ancestor + hncDepthSuffix },
		Declaration: karmada.Hierarchies,
		OptOut:      PropagateNonePrefix,
		Manages:     inHNCTree,
		Inherited:   inheritedByHNC,
	},
}

var hncExclusions = copierRule{name: HNCExclusions}

// inheritedByHNC returns the edits that undo the inheritance of keys that should not be inherited.
// HNC lets the highest ancestor's value win, so a namespace's own has to be put back.
func inheritedByHNC(p *policy.Policy, namespace, _ *policy.Object, lookups policy.Lookups) ([]policy.Edit, error) {
	// Under another manager, the namespace's own metadata is its declaration. With no ancestor, it inherits nothing.
	if manager := namespace.Annotations[hncManagedBy]; manager != "" && manager != "hnc.x-k8s.io" || namespace.Name == "" || !inHNCTree(namespace) {
		return nil, nil
	}
	var edits []policy.Edit
	for _, e := range notInheritedKeys(p, namespace) {
		own, err := lookups.Hierarchy(namespace.Name)
		if err != nil {
			return nil, err
		}
		edits = restoreOrRemove(edits, namespace, e, own)
	}
	for _, e := range optedOutKeys(p, namespace) {
		source, err := highestSource(namespace, e, lookups)
		if err != nil {
			return nil, err
		}
		edits = restoreOrRemove(edits, namespace, e, source)
	}
	return edits, nil
}

func splitKeys(list string) []string {
	keys := strings.Split(list, ",")
	for i := range keys {
		keys[i] = strings.TrimSpace(keys[i])
	}
	return keys
}

// optedOutKeys returns a removal for each of the namespace's keys that some declaration opts out.
func optedOutKeys(p *policy.Policy, namespace *policy.Object) []policy.Edit {
	causes := map[string]string{}
	for _, marker := range slices.Sorted(maps.Keys(namespace.Annotations)) {
		if strings.HasPrefix(marker, PropagateNonePrefix) {
			for _, key := range splitKeys(namespace.Annotations[marker]) {
				causes[key] = marker
			}
		}
	}
	var edits []policy.Edit
	for _, field := range policy.Fields {
		for _, key := range slices.Sorted(maps.Keys(causes)) {
			if namespace.Has(field, key) && !p.NotInherited.For(field).Matches(key) && !alwaysInherited(p, field, key) {
				edits = append(edits, policy.Edit{Manifest: policy.Itself, Field: field, Key: key, Remove: true, Cause: causes[key]})
			}
		}
	}
	return edits
}

// IdleOptOut is an entry under PropagateNonePrefix that does nothing.
type IdleOptOut struct{ Problem, Remedy string }

// IdleOptOuts returns those of one namespace's declaration.
func IdleOptOuts(namespace string, declared policy.Declaration) (idle []IdleOptOut) {
	own := PropagateNonePrefix + namespace
	for _, entry := range slices.Sorted(maps.Keys(declared.Annotations)) {
		if entry != own && strings.HasPrefix(entry, PropagateNonePrefix) {
			idle = append(idle, IdleOptOut{"declares " + message.Quote(entry) + ", which is named after another namespace and does nothing", "rename the entry to " + own})
		}
	}
	for _, key := range splitKeys(declared.Annotations[own]) {
		if o := (&policy.Object{Labels: declared.Labels, Annotations: declared.Annotations}); key != "" && !o.Has(policy.Labels, key) && !o.Has(policy.Annotations, key) {
			idle = append(idle, IdleOptOut{own + " names " + message.Quote(key) + ", which the namespace does not declare", "correct the key, or opt out where it is declared"})
		}
	}
	return idle
}

// highestSource returns the declaration that HNC would have used, had it known of the opt-outs.
func highestSource(namespace *policy.Object, e policy.Edit, lookups policy.Lookups) (policy.Declaration, error) {
	for _, ancestor := range hncAncestors(namespace) {
		declaration, err := lookups.Hierarchy(ancestor)
		_, declares := declaration.Keys(e.Field)[e.Key]
		if err != nil || declares && !slices.Contains(splitKeys(declaration.Annotations[PropagateNonePrefix+ancestor]), e.Key) {
			return declaration, err
		}
	}
	return lookups.Hierarchy(namespace.Name)
}

// hncAncestors reads the tree labels, and returns the root first.
func hncAncestors(namespace *policy.Object) []string {
	depths := map[string]int{}
	for key, value := range namespace.Labels {
		if name, isTreeLabel := strings.CutSuffix(key, hncDepthSuffix); isTreeLabel && name != namespace.Name {
			depths[name], _ = strconv.Atoi(value)
		}
	}
	names := slices.Sorted(maps.Keys(depths))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(depths[b], depths[a]) })
	return names
}

// inHNCTree is true for a namespace to which HNC has given an ancestor.
func inHNCTree(o *policy.Object) bool { return len(hncAncestors(o)) > 0 }
