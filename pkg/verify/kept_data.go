package verify

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var keepDataProbe = probe{
	rule:   rules.KeepData,
	run:    (*verifier).claimBinding,
	rights: rules.May(karmada.ResourceBindings, "create"),
}

var keepDataOnUnjoinProbe = probe{
	rule:          rules.KeepDataOnUnjoin,
	run:           (*verifier).dataWork,
	rights:        append(rules.May(karmada.Works, "get", "list", "delete"), onBindings("get")...),
	needsClusters: true,
}

func (v *verifier) claimBinding(ctx context.Context) error {
	trial := fmt.Sprintf(`{"apiVersion":%[1]q,"kind":"ResourceBinding","metadata":{"name":%[2]q},"spec":{"clusters":[{"name":%[2]q}],`+
		`"resource":{"apiVersion":"v1","kind":"PersistentVolumeClaim","namespace":"default","name":%[2]q}}}`,
		karmada.ResourceBindings.APIVersion(), trialName)
	outcome, err := v.client.Objects(karmada.ResourceBindings).DryRun().Create(ctx, metav1.NamespaceDefault, []byte(trial))
	want := expectation{
		rule: rules.KeepData, attempt: "binding a claim without the guard's entry", action: policy.Strip,
		edited: func(o *policy.Object) bool { return o.Binding != nil && slices.Contains(o.Binding.Listed(), trialName) },
	}
	return v.conclude(want.rule, true, v.judge(want, outcome, err), "the API server has no bindings")
}

// dataWork deletes as 'karmadactl unregister' does. The guard answers a dry run with its warning, and patches nothing.
func (v *verifier) dataWork(ctx context.Context) error {
	const none = "no Work holds a claim, a Namespace or a CRD at present"
	spaces := v.spaces(joined)
	for _, space := range spaces[:min(len(spaces), maxCandidates)] {
		found, err := firstMatching(ctx, v.client.Objects(karmada.Works).In(space.Name), func(work *policy.Object) bool {
			return rules.DataIn(v.policy, work) != nil
		})
		if err != nil {
			return v.conclude(rules.KeepDataOnUnjoin, false, err, none)
		}
		for _, work := range found {
			deletion := policy.Request{Operation: policy.Delete, Resource: karmada.Works, Old: work, Named: true}
			if v.breaks(ctx, rules.KeepDataOnUnjoin, deletion) {
				outcome, err := v.client.Objects(karmada.Works).DryRun().DeleteLikeKarmada(ctx, work)
				want := expectation{rule: rules.KeepDataOnUnjoin, attempt: "deleting " + work.String() + " as an unjoin does", action: policy.Warn}
				return v.conclude(want.rule, true, v.judge(want, outcome, err), none)
			}
		}
	}
	return v.conclude(rules.KeepDataOnUnjoin, false, nil, none)
}
