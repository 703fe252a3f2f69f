package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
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

// AnchorResource is the object, in the parent, from which HNC makes a subnamespace.
var AnchorResource = Resource{Group: "hnc.x-k8s.io", Name: "subnamespaceanchors"}

// HNCExclusions keeps the excluded keys off HNC's copies.
const HNCExclusions Rule = "hnc-exclusions"

var hncKeys = []string{"*hnc.x-k8s.io/*"}

var hnc = Copier{
	Name:     "HNC",
	Rule:     HNCExclusions,
	Marker:   Key{Labels, HNCMarker},
	Selector: HNCMarker,
	Path:     "hnc.user",
	settings: func(p *Policy) *Propagator { return &p.HNC },
	tree: &tree{
		parent:      Key{Annotations, HNCParent},
		anchor:      AnchorResource,
		labelBelow:  func(ancestor string) string { return ancestor + hncDepthSuffix },
		declaration: Resource{Group: AnchorResource.Group, Name: "hierarchyconfigurations"},
		optOut:      PropagateNonePrefix,
		manages:     (*Object).InHNCTree,
		inherited: func(p *Policy, namespace, _ *Object, live Live) ([]Edit, error) {
			return p.InheritedByHNC(namespace, live)
		},
	},
}

// InheritedByHNC returns the edits that undo the inheritance of keys that should not be inherited.
// HNC lets the highest ancestor's value win, so a namespace's own has to be put back.
func (p *Policy) InheritedByHNC(namespace *Object, live Live) ([]Edit, error) {
	// Under another manager, the namespace's own metadata is its declaration. With no ancestor, it inherits nothing.
	if manager := namespace.Annotations[hncManagedBy]; manager != "" && manager != "hnc.x-k8s.io" || namespace.Name == "" || !namespace.InHNCTree() {
		return nil, nil
	}
	var edits []Edit
	for _, e := range p.notInheritedKeys(namespace) {
		own, err := live.Hierarchy(namespace.Name)
		if err != nil {
			return nil, err
		}
		edits = restoreOrRemove(edits, namespace, e, own)
	}
	for _, e := range p.optedOutKeys(namespace) {
		source, err := highestSource(namespace, e, live)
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
func (p *Policy) optedOutKeys(namespace *Object) []Edit {
	causes := map[string]string{}
	for _, marker := range sortedKeys(namespace.Annotations) {
		if strings.HasPrefix(marker, PropagateNonePrefix) {
			for _, key := range splitKeys(namespace.Annotations[marker]) {
				causes[key] = marker
			}
		}
	}
	var edits []Edit
	for _, field := range Fields {
		for _, key := range sortedKeys(causes) {
			if namespace.Has(field, key) && !p.NotInherited.For(field).Matches(key) && !p.alwaysInherited(field, key) {
				edits = append(edits, Edit{Manifest: Itself, Field: field, Key: key, Remove: true, Cause: causes[key]})
			}
		}
	}
	return edits
}

// IdleOptOut is an entry under PropagateNonePrefix that does nothing.
type IdleOptOut struct{ Problem, Remedy string }

// IdleOptOuts returns those of one namespace's declaration.
func IdleOptOuts(namespace string, declared Declaration) (idle []IdleOptOut) {
	own := PropagateNonePrefix + namespace
	for _, entry := range sortedKeys(declared.Annotations) {
		if entry != own && strings.HasPrefix(entry, PropagateNonePrefix) {
			idle = append(idle, IdleOptOut{"declares " + quoted(entry) + ", which is named after another namespace and does nothing", "rename the entry to " + own})
		}
	}
	for _, key := range splitKeys(declared.Annotations[own]) {
		if o := (&Object{Labels: declared.Labels, Annotations: declared.Annotations}); key != "" && !o.Has(Labels, key) && !o.Has(Annotations, key) {
			idle = append(idle, IdleOptOut{own + " names " + quoted(key) + ", which the namespace does not declare", "correct the key, or opt out where it is declared"})
		}
	}
	return idle
}

// highestSource returns the declaration that HNC would have used, had it known of the opt-outs.
func highestSource(namespace *Object, e Edit, live Live) (Declaration, error) {
	for _, ancestor := range hncAncestors(namespace) {
		declaration, err := live.Hierarchy(ancestor)
		_, declares := declaration.keys(e.Field)[e.Key]
		if err != nil || declares && !slices.Contains(splitKeys(declaration.Annotations[PropagateNonePrefix+ancestor]), e.Key) {
			return declaration, err
		}
	}
	return live.Hierarchy(namespace.Name)
}

// hncAncestors reads the tree labels, and returns the root first.
func hncAncestors(namespace *Object) []string {
	depths := map[string]int{}
	for key, value := range namespace.Labels {
		if name, isTreeLabel := strings.CutSuffix(key, hncDepthSuffix); isTreeLabel && name != namespace.Name {
			depths[name], _ = strconv.Atoi(value)
		}
	}
	names := sortedKeys(depths)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(depths[b], depths[a]) })
	return names
}

// InHNCTree is true for a namespace to which HNC has given an ancestor.
func (o *Object) InHNCTree() bool { return len(hncAncestors(o)) > 0 }
