// Package kept lists the copies that are on a member only because the guard keeps them, and deletes them on purpose.
// It needs no running guard.
package kept

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// Copy is one object on one member. Its JSON form is the output of kept.
type Copy struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Member    string `json:"member"`
	// InUseOn are the members on which the object, or a workload that needs it, is placed now.
	InUseOn []string `json:"inUseOn"`
	// Since is in RFC 3339. It is empty until a guard has seen the copy.
	Since string `json:"since,omitempty"`

	// Preserved is true if Karmada would leave the copy on the member, even if nothing listed it.
	Preserved bool `json:"-"`

	binding    karmada.Reference
	bindingUID string
}

// Filter selects copies. An empty field selects all.
type Filter struct {
	Namespace, Member string
	Names             []string
}

// IsEmpty is true if it selects every copy.
func (f Filter) IsEmpty() bool { return f.Namespace == "" && f.Member == "" && len(f.Names) == 0 }

func (f Filter) selects(c Copy) bool {
	return (f.Member == "" || f.Member == c.Member) && (len(f.Names) == 0 || slices.Contains(f.Names, c.Name))
}

// Placements returns the templates whose placement the guard keeps.
func Placements(ctx context.Context, client *cluster.Client) (templates []string, err error) {
	err = eachBinding(ctx, client, "", func(binding *policy.Object) {
		if rules.IsPlacementKept(binding) {
			templates = append(templates, binding.Template().String())
		}
	})
	return templates, err
}

// eachEntry visits the bindings that have the guard's entry.
func eachEntry(ctx context.Context, client *cluster.Client, namespace string, visit func(binding *policy.Object)) error {
	return eachBinding(ctx, client, namespace, func(binding *policy.Object) {
		if binding.Binding.Own != nil {
			visit(binding)
		}
	})
}

// eachBinding visits those that are not terminating. With a namespace, it visits only the ones in it.
func eachBinding(ctx context.Context, client *cluster.Client, namespace string, visit func(binding *policy.Object)) error {
	for _, resource := range karmada.Bindings {
		if namespace != "" && resource == karmada.ClusterResourceBindings {
			continue
		}
		err := client.Objects(resource).In(namespace).Each(ctx, "", func(binding *policy.Object) {
			if binding.Binding != nil && !binding.Terminating {
				visit(binding)
			}
		}, func() error { return nil })
		if err != nil {
			return err
		}
	}
	return nil
}

// List returns the copies in order.
func List(ctx context.Context, client *cluster.Client, filter Filter) (copies []Copy, err error) {
	err = eachEntry(ctx, client, filter.Namespace, func(binding *policy.Object) {
		template, since := binding.Template(), rules.KeptSince(binding)
		inUseOn := slices.Compact(slices.Sorted(slices.Values(binding.Binding.Members())))
		for _, member := range rules.KeptCopies(binding.Binding) {
			c := Copy{
				Kind: template.Kind, Namespace: template.Namespace, Name: template.Name,
				Member: member, InUseOn: append([]string{}, inUseOn...), Since: since[member], Preserved: binding.Binding.Preserved,
				binding: binding.Reference(), bindingUID: binding.UID,
			}
			if filter.selects(c) {
				copies = append(copies, c)
			}
		}
	})
	slices.SortFunc(copies, func(a, b Copy) int { return cmp.Or(a.binding.Compare(b.binding), cmp.Compare(a.Member, b.Member)) })
	return copies, err
}

// Delete takes the member out of the guard's entry, and Karmada then deletes the copy.
// It reports false for a copy that is in use again, or has gone, since it was listed.
func Delete(ctx context.Context, client *cluster.Client, c Copy) (deleted bool, err error) {
	space, err := client.Lookups(ctx, cluster.RequestTimeout).Namespace(karmada.ExecutionPrefix + c.Member)
	// A tenant may lack the right to see it, and then the guard's own refusal has to do.
	if err == nil && space != nil && space.Has(policy.Annotations, policy.HoldAnnotation) && !space.Unlocked() {
		return false, fmt.Errorf("member cluster %q is held, so nothing on it can be deleted; karmada-guard status gives the ways out", c.Member)
	}
	if err := checkUnused(ctx, client, c); err != nil {
		return false, err
	}
	err = client.PatchBinding(ctx, c.binding, func(binding *policy.Object) ([]policy.PatchOperation, error) {
		deleted = binding.UID == c.bindingUID && slices.Contains(rules.KeptCopies(binding.Binding), c.Member)
		if !deleted {
			return nil, nil
		}
		others := slices.DeleteFunc(slices.Clone(binding.Binding.Listed()), func(member string) bool { return member == c.Member })
		return rules.EntryPatch(binding, others, ""), nil
	})
	return deleted && err == nil, err
}

// checkUnused fails for a Namespace or a CRD that would take with it something that is still placed on the member.
func checkUnused(ctx context.Context, client *cluster.Client, c Copy) error {
	var user *policy.Object
	note := func(binding *policy.Object) {
		if b := binding.Binding; slices.Contains(append(b.Members(), b.Evicting()...), c.Member) {
			user = binding.Template()
		}
	}
	var err error
	switch c.Kind {
	case "Namespace":
		err = eachBinding(ctx, client, c.Name, note)
	case "CustomResourceDefinition":
		// A CRD's name has its group, but not its kind.
		group := schema.ParseGroupResource(c.Name).Group
		err = eachBinding(ctx, client, "", func(binding *policy.Object) {
			if binding.Binding.TemplateKind().Group == group {
				note(binding)
			}
		})
	}
	if user != nil {
		return fmt.Errorf("%s is still placed on that member, and could go with it; move or delete that first", user)
	}
	return err
}

// Trim takes out of each entry the members that need no keeping, for a guard that is going. It deletes no copy,
// and returns how many stay kept.
func Trim(ctx context.Context, client *cluster.Client) (kept int, err error) {
	trim := func(binding *policy.Object) ([]policy.PatchOperation, error) {
		return rules.EntryPatch(binding, rules.KeptCopies(binding.Binding), ""), nil
	}
	var untrimmed []karmada.Reference
	err = eachEntry(ctx, client, "", func(binding *policy.Object) {
		kept += len(rules.KeptCopies(binding.Binding))
		if patch, _ := trim(binding); len(patch) > 0 {
			untrimmed = append(untrimmed, binding.Reference())
		}
	})
	if err != nil {
		return 0, err
	}
	// An uninstall's Job has little time.
	patches, ctx := errgroup.WithContext(ctx)
	patches.SetLimit(8)
	for _, at := range untrimmed {
		patches.Go(func() error { return client.PatchBinding(ctx, at, trim) })
	}
	return kept, patches.Wait()
}
