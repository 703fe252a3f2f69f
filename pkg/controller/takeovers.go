package controller

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// Takeovers has the empty keys taken out of each Work with policy.TakeoverLabel once it is applied, on the leader.
// Karmada then deletes them on the member.
type Takeovers struct{ Shared }

// everyWork is the key for a new config, or a new list.
const everyWork = ""

// Run implements Controller.
func (c *Takeovers) Run(ctx context.Context) {
	labelled := watch.WithLabel(c.Client.Dynamic.Resource(karmada.Works.GVR()), policy.TakeoverLabel)
	applied := watch.NewInformer("the Works that take over an object", labelled, "", referenceIfApplied)
	q := watch.NewQueue[string](250*time.Millisecond, time.Minute)
	c.Config.Subscribe(ctx, func() { q.Add(everyWork) })

	var watching toggle
	pacer := cluster.NewPacer(cluster.DefaultRepairRate)
	retries := logging.RetryLogger{Log: c.Log, Failing: "cannot take the empty keys out of a Work", Recovered: "taking empty keys out again"}
	q.Run(ctx, func(ctx context.Context, key string) error {
		if key == everyWork {
			isOn := rules.StripsWorks(c.Config.Current()) && !c.Config.Paused()
			watching.set(ctx, isOn, func(ctx context.Context) { applied.Subscribe(ctx, c.Log, q.Add) })
			return nil
		}
		work := applied.Get(key)
		if work == nil {
			return nil
		}
		err := pacer.Do(ctx, func(ctx context.Context) error { return c.Client.FinishTakeover(ctx, *work) })
		if err != nil {
			// Not the error's text: another webhook's refusal could quote the Work.
			err = fmt.Errorf("the patch of Work %s failed or changed nothing", key)
		}
		if ctx.Err() == nil {
			retries.Report(err)
		}
		return err
	})
}

func referenceIfApplied(stored *unstructured.Unstructured) *karmada.Reference {
	body, _ := stored.MarshalJSON() // It was read from JSON.
	work, err := decode.Object(body)
	if err != nil || !work.OnMember || work.Terminating {
		return nil
	}
	return new(work.Reference())
}
