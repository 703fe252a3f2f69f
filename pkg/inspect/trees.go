package inspect

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

var _ = register(topic[inheritedEdits]{
	order:      60,
	what:       "the keys that namespaces inherit",
	applies:    func(s *Snapshot) bool { return s.Policy.HasTrees() },
	requiredBy: inAudit,
	read:       readInheritedKeys,
	checks:     checks[inheritedEdits]{{"inherited-keys", inAudit, inheritedKeys}},
})

var _ = register(topic[declarations]{
	order:   70,
	what:    "HNC's propagate-none entries",
	applies: func(s *Snapshot) bool { return s.Policy.Copier(rules.HNCExclusions) != nil },
	read:    readHierarchies,
	checks:  checks[declarations]{{"idle-opt-out", inAudit, idleOptOuts}},
})

// Both are by namespace.
type (
	inheritedEdits map[string][]policy.Edit
	declarations   map[string]policy.Declaration
)

func readInheritedKeys(_ context.Context, s *Snapshot) (_ inheritedEdits, err error) {
	inherited := inheritedEdits{}
	for _, namespace := range s.Namespaces {
		if inherited[namespace.Name], err = rules.InheritedKeys(s.Policy, namespace, s.lookups()); err != nil {
			return nil, err
		}
	}
	return inherited, nil
}

func readHierarchies(ctx context.Context, s *Snapshot) (declarations, error) {
	declared := declarations{}
	_, err := watch.List(ctx, s.client.Dynamic.Resource(karmada.Hierarchies.GVR()), "", func(hierarchy *unstructured.Unstructured) {
		// It has just been read from JSON.
		text, _ := hierarchy.MarshalJSON()
		declared[hierarchy.GetNamespace()], _ = decode.Hierarchy(text)
	})
	// Without HNC's CRDs, nothing is declared.
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return declared, err
}

func inheritedKeys(s *Snapshot, inherited inheritedEdits) (found findings) {
	for _, namespace := range s.Namespaces {
		var keys []string
		template := s.State.Namespaces[namespace.Labels[rules.AccurateTemplate]]
		for _, edit := range inherited[namespace.Name] {
			// An instance keeps a value that is not its template's.
			if template == nil || template.Keys(edit.Field)[edit.Key] == namespace.Keys(edit.Field)[edit.Key] {
				keys = append(keys, edit.Key)
			}
		}
		if len(keys) > 0 {
			found = append(found, about(namespace, "inherited "+message.Enumerate(keys),
				"with the guard running, add any annotation to the namespace, so that its controller updates it"))
		}
	}
	return found
}

func idleOptOuts(_ *Snapshot, declared declarations) (found findings) {
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		for _, idle := range rules.IdleOptOuts(name, declared[name]) {
			found = append(found, about(&policy.Object{Kind: "Namespace", Name: name}, idle.Problem, idle.Remedy))
		}
	}
	return found
}
