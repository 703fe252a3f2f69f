package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func newPrintOverridePolicyCommand() *cobra.Command {
	return printSettings(&cobra.Command{
		Use:   "override-policy",
		Short: "Write the two ClusterOverridePolicies with which Karmada removes excluded keys",
		Long: `Write the ClusterOverridePolicy with which Karmada removes the exact excluded
keys, and a second one, which makes Karmada apply it to existing namespaces.
Before them come a ValidatingAdmissionPolicy and its binding, which refuse an
override policy that would conflict with the first.
serve writes all four by itself, unless it runs with --register=false.`,
		Example: "  karmada-guard print override-policy --config config.yaml | kubectl --kubeconfig karmada.config apply -f -",
	}, func(p *policy.Policy) (string, []string, error) {
		if why := override.WhyNone(p); why != "" {
			return "", []string{"this config has no override policy, since " + why}, nil
		}
		var text strings.Builder
		first := override.Manifest(p.OverriddenKeys())
		admission := override.AdmissionPolicy(p)
		err := printManifests(&text, admission[0].Manifest, admission[1].Manifest, first, override.NamespacesManifest(first))
		return text.String(), append(override.Notes(p), "this policy has every exact key, even one that another override policy contests. "+override.RemovalWarning), err
	})
}
