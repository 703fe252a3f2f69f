package override

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// Report compares the stored policies with those that a guard would keep.
type Report struct {
	// Wanted leaves out the contested keys.
	Wanted    []policy.Key
	Contested Contested
	// Missing and Outdated are about the first policy, and both false if it is as it should be.
	Missing, Outdated bool
	// NamespacesMissing is true if only the second is missing, or does not select Namespaces.
	NamespacesMissing bool

	// remarks are about the other policies.
	remarks []string
}

// What to tell a user of each fault.
const (
	MissingNote = "there is no " + Kind + " " + Name + ", so Works with excluded keys depend on the guard; a running guard's log says what it lacks, " +
		"and with --register=false you apply 'karmada-guard print override-policy' yourself"
	OutdatedNote = Kind + " " + Name + " is out of date for this config; a running guard's log says what it lacks. " + RemovalWarning

	AdmissionPolicyNote = "ValidatingAdmissionPolicy " + Name + " or its binding is missing or out of date, " +
		"so an override policy that conflicts with the guard's own may be admitted"

	NamespacesMissingNote = Kind + " " + NamespacesName + " is missing or wrong, so the copies of existing namespaces keep their excluded keys"
)

// Inspect lists every override policy once.
func Inspect(ctx context.Context, client dynamic.Interface, p *policy.Policy) (Report, error) {
	report, own := Report{Contested: Contested{}}, map[string]*unstructured.Unstructured{}
	for _, resource := range Resources {
		_, err := watch.List(ctx, client.Resource(resource.GVR()), "", func(stored *unstructured.Unstructured) {
			other := Summarise(stored)
			if other.Kind == Kind && (other.Name == Name || other.Name == NamespacesName) {
				own[other.Name] = stored
			}
			report.Contested.Add(p, other)
			for _, remark := range Remarks(p, other) {
				report.remarks = append(report.remarks, nameOf(other)+": "+remark.Text)
			}
		})
		if err != nil {
			_, err = Explain(err)
			return Report{}, fmt.Errorf("cannot read the override policies: %w", err)
		}
	}
	report.Wanted = report.Contested.Without(p.OverriddenKeys())
	want, stored := Manifest(report.Wanted), own[Name]
	report.Missing = stored == nil && want != nil
	report.Outdated = stored != nil && !hasSpecOf(stored, want)
	report.NamespacesMissing = hasSpecOf(stored, want) && !hasSpecOf(own[NamespacesName], NamespacesManifest(want))
	return report, nil
}

func hasSpecOf(stored, want *unstructured.Unstructured) bool {
	return stored != nil && want != nil && equality.Semantic.DeepEqual(stored.Object["spec"], want.Object["spec"])
}
