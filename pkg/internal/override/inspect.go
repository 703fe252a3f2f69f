package override

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Report compares the stored policy with the one that a guard would keep.
type Report struct {
	// Wanted leaves out the contested keys.
	Wanted []policy.Key
	// Missing and Outdated are both false if the policy is as it should be.
	Missing, Outdated bool

	contested, added Contested
}

// What to tell a user of each fault.
const (
	MissingNote = "there is no " + Kind + " " + Name + ", so Works with excluded keys depend on the guard; a running guard's log says what it lacks, " +
		"and with --register=false you apply 'karmada-guard print override-policy' yourself"
	OutdatedNote = Kind + " " + Name + " is not what this config and the other override policies call for; a running guard's log says what it lacks. " + Unkept
)

// Inspect lists every override policy once.
func Inspect(ctx context.Context, client dynamic.Interface, p *policy.Policy) (Report, error) {
	keys, report := Keys(p), Report{contested: Contested{}, added: Contested{}}
	mentions := Mentions(keys)
	var stored *unstructured.Unstructured
	for _, kind := range sortedKinds {
		_, err := informer.Each(ctx, client.Resource(kinds[kind]), "", func(object *unstructured.Unstructured) {
			if kind == Kind && object.GetName() == Name {
				stored = object
			}
			report.contested.add(kind, cache.MetaObjectToName(object).String(), mentions(object))
			report.added.add(kind, cache.MetaObjectToName(object).String(), Added(p, object))
		})
		if err != nil {
			_, err = Explain(err)
			return Report{}, fmt.Errorf("cannot read the override policies: %w", err)
		}
	}
	report.Wanted = report.contested.Without(keys)
	want := Manifest(report.Wanted)
	report.Missing = stored == nil && want != nil
	report.Outdated = stored != nil && (want == nil || !equality.Semantic.DeepEqual(stored.Object["spec"], want.Object["spec"]))
	return report, nil
}
