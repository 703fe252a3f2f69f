package health

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var (
	declarations = &source{
		what:       "the keys that namespaces inherit",
		applies:    func(s *Snapshot) bool { return s.Policy.HasTrees() },
		requiredBy: Audit,
		read:       readInheritedKeys,
	}
	hierarchies = &source{
		what:    "HNC's propagate-none entries",
		applies: func(s *Snapshot) bool { return s.Policy.Copier(rules.HNCExclusions) != nil },
		read:    readHierarchies,
	}
)

func readInheritedKeys(_ context.Context, s *Snapshot) (err error) {
	s.inherited = map[string][]policy.Edit{}
	for _, namespace := range s.Namespaces {
		if s.inherited[namespace.Name], err = rules.InheritedKeys(s.Policy, namespace, s.lookups()); err != nil {
			return err
		}
	}
	return nil
}

func readHierarchies(ctx context.Context, s *Snapshot) error {
	s.hierarchies = map[string]policy.Declaration{}
	err := s.client.EachHierarchy(ctx, func(namespace string, declared policy.Declaration) { s.hierarchies[namespace] = declared })
	// Without HNC's CRDs, nothing is declared.
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func inheritedKeys(s *Snapshot) (found findings) {
	for _, namespace := range s.Namespaces {
		var keys []string
		template := s.State.Namespaces[namespace.Labels[rules.AccurateTemplate]]
		for _, edit := range s.inherited[namespace.Name] {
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

func idleOptOuts(s *Snapshot) (found findings) {
	for _, name := range slices.Sorted(maps.Keys(s.hierarchies)) {
		for _, idle := range rules.IdleOptOuts(name, s.hierarchies[name]) {
			found = append(found, about(&policy.Object{Kind: "Namespace", Name: name}, idle.Problem, idle.Remedy))
		}
	}
	return found
}
