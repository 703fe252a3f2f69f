package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/health"
	"github.com/karmada-guard/karmada-guard/pkg/internal/repair"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func (a *Audit) works(ctx context.Context, check *health.Check) error {
	reached := map[string][]string{}
	err := a.each(ctx, a.Client.Objects(cluster.Works), cluster.Works.Resource, "", func(work *policy.Object) {
		for _, name := range work.DeliveredNamespaces() {
			if namespace, exists := a.state.Namespaces[name]; exists && a.Policy.StaysHome(namespace) {
				reached[name] = append(reached[name], work.Member())
			}
		}
		check.Unlock(ctx, policy.WorkResource, work)
		for _, manifest := range work.Delivered() {
			a.lookForPresets(&manifest)
		}
		// A Work that delivers credentials has to go, so its keys are beside the point.
		if !a.credentials(work) {
			a.keys(work)
		}
	})
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		members := slices.Compact(slices.Sorted(slices.Values(reached[name])))
		finding := about(propagatedNamespace, a.state.Namespaces[name], "is propagated to "+policy.Enumerate(members), "run karmada-guard detach "+name+"; never delete the Works by hand")
		finding.Members = members
		a.Report(finding)
	}
	return err
}

func (a *Audit) credentials(work *policy.Object) (found bool) {
	secret, _ := a.Policy.DeliveredCredentials(work, a.state) // A State never fails.
	if secret == nil {
		return false
	}
	finding := about(deliveredCredentials, work, fmt.Sprintf("delivers %s to %s", secret, work.Member()),
		"narrow the propagation policy or set "+policy.SkipFlag(secret.Namespace)+"; then unjoin and rejoin the Secret's cluster, which replaces it and removes the copies")
	finding.Members = []string{work.Member()}
	a.Report(finding)
	return true
}

func (a *Audit) keys(work *policy.Object) {
	removals := a.Policy.ExcludedKeys(work)
	if len(removals) == 0 {
		return
	}
	finding := about(excludedKeys, work, describeKeys(work, removals), byFix)
	finding.Members = []string{work.Member()}
	if a.Policy.Exclusions.Action != policy.Strip {
		finding.Remedy = "remove the keys from the template, or set exclusions.action: Strip and run audit --fix"
		if a.Repairer != nil {
			finding.FixError = "the guard removes keys only under exclusions.action: Strip"
		}
		a.Report(finding)
		return
	}
	a.repairable(finding, func(ctx context.Context) error {
		return repair.Work(ctx, a.Client, a.Policy, policy.Reference{Namespace: finding.Namespace, Name: finding.Name})
	})
}

func describeKeys(holder *policy.Object, removals []policy.Edit) string {
	var parts []string
	for len(removals) > 0 {
		first := removals[0]
		var keys []string
		for ; len(removals) > 0 && removals[0].Manifest == first.Manifest; removals = removals[1:] {
			keys = append(keys, removals[0].Key)
		}
		parts = append(parts, fmt.Sprintf("%s has %s", first.Target(holder), policy.Enumerate(keys)))
	}
	return strings.Join(parts, "; ")
}
