package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const fleetSize = 10_000

func fleetName(i int) string { return fmt.Sprintf("team-%05d-production-east", i) }

func (b *bench) createNamespaces(ctx context.Context, from, to int, name func(int) string, labels map[string]string) error {
	var creations errgroup.Group
	creations.SetLimit(16)
	for i := from; i < to; i++ {
		creations.Go(func() error {
			_, err := b.api.CreateNamespace(ctx, name(i), labels)
			return err
		})
	}
	return creations.Wait()
}

func (b *bench) manyClusters(ctx context.Context) error {
	clusters := b.api.StartClusterAPI()
	for i := range fleetSize {
		clusters.Add(fmt.Sprint("member-", i), fleetName(i), fleetName(i))
	}
	if err := errors.Join(clusters.Register(ctx, metav1.NamespaceDefault), b.createNamespaces(ctx, 0, fleetSize, fleetName, nil)); err != nil {
		return err
	}
	return b.largeFleet(ctx, "10,000 Clusters, each with its own namespace", "", `managed_namespaces{role="cluster"} 10000`)
}

func (b *bench) manySubNamespaces(ctx context.Context) error {
	_, err := b.api.CreateNamespace(ctx, "demo", nil)
	if err := errors.Join(err, b.createNamespaces(ctx, 0, fleetSize, fleetName, map[string]string{rules.AccurateParent: "demo"})); err != nil {
		return err
	}
	return b.largeFleet(ctx, "10,000 sub-namespaces under a managed root", baseConfig+"site: Cluster\naccurate: {enabled: true}", `managed_namespaces{role="install"} 10001`)
}

// largeFleet starts a guard among unlabelled namespaces, kills it, and starts it again.
func (b *bench) largeFleet(ctx context.Context, title, config, managed string) error {
	start := time.Now()
	g, err := b.startGuard(ctx, config, true)
	if err != nil {
		return err
	}
	covered := func() error {
		return harness.Await(ctx, 10*time.Minute, func() error {
			time.Sleep(time.Second)
			exported, err := g.Metrics(ctx)
			for _, line := range []string{managed, `uncovered_namespaces{reason="unlabelled"} 0`, "registration_in_sync 1"} {
				if !strings.Contains(exported, line+"\n") {
					return errors.Join(errors.New("no metric "+line), err)
				}
			}
			return nil
		})
	}
	if err := covered(); err != nil {
		return err
	}
	labelling := time.Since(start)
	if err := b.probeFleet(ctx, "alive", apierrors.IsForbidden); err != nil {
		return err
	}
	first := memory(g.PID(), peak)
	g.Kill()
	if err := errors.Join(b.probeFleet(ctx, "dead", apierrors.IsInternalError), g.Start(ctx)); err != nil {
		return err
	}
	b.started = append(b.started, g.Process)
	if err := errors.Join(b.probeFleet(ctx, "restarted", apierrors.IsForbidden), covered(), b.probeFleet(ctx, "leading", apierrors.IsForbidden)); err != nil {
		return err
	}
	header("Fleet", "All covered after, s", "Peak RSS, MiB", "After a restart, MiB")
	row(title, "%.0f", labelling.Seconds(), first, memory(g.PID(), peak))
	return nil
}

// probeFleet fails unless an ordinary namespace's life needs no call, and the first and last managed ones are protected.
func (b *bench) probeFleet(ctx context.Context, state string, refused func(error) bool) error {
	namespaces, ordinary := b.api.CoreV1().Namespaces(), "shop-"+state
	if err := b.api.SyncAdmission(ctx); err != nil {
		return err
	}
	// The leader may still be labelling those that the conditions name.
	var before int
	err := harness.Await(ctx, 5*time.Minute, func() error {
		now, err := b.api.Count(ctx, harness.GuardCalls)
		if time.Sleep(time.Second); now != before {
			before = now
			return errors.New("the guard is still being called")
		}
		return err
	})
	_, createErr := b.api.CreateNamespace(ctx, ordinary, nil)
	_, patchErr := namespaces.Patch(ctx, ordinary, types.MergePatchType, []byte(`{"metadata":{"labels":{"a":"b"}}}`), metav1.PatchOptions{})
	deleteErr := namespaces.Delete(ctx, ordinary, metav1.DeleteOptions{})
	after, countErr := b.api.Count(ctx, harness.GuardCalls)
	if err := errors.Join(err, createErr, patchErr, deleteErr, countErr); err != nil || after != before {
		return errors.Join(fmt.Errorf("%s: ordinary writes made %d calls", state, after-before), err)
	}
	for _, name := range []string{fleetName(0), fleetName(fleetSize - 1)} {
		if err := namespaces.Delete(ctx, name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}); !refused(err) {
			return errors.Join(fmt.Errorf("%s: deleting %s was not refused as it should be", state, name), err)
		}
	}
	return nil
}

// accurate times an update-mode copy in a leaf, for which the guard must know that nothing lies below.
func (b *bench) accurate(ctx context.Context) error {
	header("Accurate's copy among", "Median write, ms", "Guard's CPU, ms")
	const user, repeats = "accurate", 500
	access, _, err := b.api.User(user, "system:masters")
	if err != nil {
		return err
	}
	client := kubernetes.NewForConfigOrDie(access).CoreV1().ConfigMaps(fleetName(0))
	copied := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: "settings", Labels: map[string]string{instanceLabel: "shop"}, Annotations: map[string]string{rules.AccurateMarker: "root", rules.AccurateMode: "update"},
	}}
	created := 0
	for _, count := range []int{500, 5000} {
		if err := b.createNamespaces(ctx, created, count, fleetName, map[string]string{rules.AccurateParent: "root"}); err != nil {
			return err
		}
		g, err := b.startGuard(ctx, "site: Cluster\naccurate: {enabled: true, user: "+user+"}", true)
		if err = errors.Join(err, b.api.AwaitConfig(ctx, g.ConfigFile)); err != nil {
			return err
		}
		time.Sleep(3 * time.Second)
		var took []float64
		var cpu time.Duration
		// The pause keeps the guard's lookups under its own rate limit.
		for before := cpuTime(g.PID()); len(took) < repeats; time.Sleep(10 * time.Millisecond) {
			start := time.Now()
			stored, err := client.Create(ctx, copied, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			if err != nil || len(stored.Labels) > 0 {
				return errors.Join(errors.New("the copy was not stripped"), err)
			}
			took, cpu = append(took, time.Since(start).Seconds()*1000), cpuTime(g.PID())-before
		}
		row(fmt.Sprint(count, " namespaces"), "%.2f", median(took), cpu.Seconds()*1000/repeats)
		if created = count; g.Stop() != nil {
			return g.Wait()
		}
	}
	return nil
}
