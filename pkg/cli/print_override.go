package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func newPrintOverridePolicyCommand() *cobra.Command {
	return printSettings(&cobra.Command{
		Use:   "override-policy",
		Short: "Write the ClusterOverridePolicy with which Karmada removes the exact excluded keys",
		Long: `Write the ClusterOverridePolicy with which Karmada removes the exact excluded keys.
serve keeps it by itself, unless it runs with --register=false.`,
		Example: "  karmada-guard print override-policy --config config.yaml | kubectl --kubeconfig karmada.config apply -f -",
	}, func(p *policy.Policy) (string, []string, error) {
		if why := override.WhyNone(p); why != "" {
			return "", []string{"this config has no override policy, since " + why}, nil
		}
		var text strings.Builder
		err := printManifests(&text, override.Manifest(override.Keys(p)))
		return text.String(), append(override.Notes(p), "this has every exact key, even one that another override policy mentions. "+override.Unkept), err
	})
}
