package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	firstConfig  = "namespaces:\n  install: [demo]\n"
	secondConfig = firstConfig + "exclusions:\n  presets: [argocd, kubectl]\n"
)

// tour prints only what the API server answered, and fails on a wrong answer.
type tour struct {
	api      *harness.APIServer
	guard    *harness.Guard
	clusters *harness.ClusterAPI
}

type step struct {
	title string
	show  func(context.Context) error
}

func (t *tour) run(ctx context.Context) error {
	promises := []struct {
		title string
		steps []step
	}{
		{"KARMADA'S NAMESPACES ARE SAFE", []step{
			{`Karmada is installed in the namespace "demo". The guard starts, and labels it.`, t.label},
			{"A cluster administrator deletes it by mistake.", func(ctx context.Context) error { return t.refuse(ctx, "demo") }},
			{`The member "tokyo" joins. Someone deletes its execution space by mistake.`, t.joinAndSlip},
		}},
		{"TRACKING KEYS STAY OFF COPIES", []step{
			{"The guard has Karmada itself take Argo CD's keys off every copy.", t.showOverridePolicy},
			{"A Work arrives with those keys all the same (a recorded one). The webhook strips them.", t.strip},
			{"The guard is stopped, and Karmada moves a Deployment that Argo CD tracks.", t.outage},
			{"The config is edited while the guard runs.", t.reload},
		}},
		{"DATA LEAVES A MEMBER ONLY WHEN YOU DELETE IT", []step{
			{"Someone deletes the CRD of Works, which would empty every member.", t.refuseCRD},
			{`Someone runs "kubectl delete work --all" in tokyo's execution space.`, t.deleteWorks},
			{`A database moves from tokyo to "oslo". Karmada takes tokyo out of its claim's binding.`, t.moveClaim},
			{"The data has been copied, so you delete the old claim.", t.deleteKeptClaim},
			{"Tokyo is unjoined. Karmada deletes its execution space, as the same user as in step 3.", t.unjoin},
		}},
	}
	number := 0
	for _, promise := range promises {
		fmt.Printf("\n%s\n", promise.title)
		for _, s := range promise.steps {
			number++
			fmt.Printf("\n%d. %s\n", number, s.title)
			if err := s.show(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tour) label(ctx context.Context) error {
	before, err := t.api.CreateNamespace(ctx, "demo", nil)
	if err != nil {
		return err
	}
	showConfig(firstConfig)
	if err := t.guard.Start(ctx); err != nil {
		return err
	}
	if err := t.api.AwaitConfig(ctx, t.guard.ConfigFile); err != nil {
		return err
	}
	return harness.Await(ctx, harness.Patience, func() error {
		after, err := t.api.CoreV1().Namespaces().Get(ctx, "demo", metav1.GetOptions{})
		if err != nil || after.Labels[policy.RoleLabel] == "" {
			return errors.Join(errors.New("the namespace was not labelled"), err)
		}
		for _, key := range missingFrom(before.Labels, after.Labels) {
			fmt.Printf("   + %s=%s\n", key, after.Labels[key])
		}
		return nil
	})
}

func (t *tour) refuse(ctx context.Context, namespace string) error {
	return showRefusal(t.api.CoreV1().Namespaces().Delete(ctx, namespace, metav1.DeleteOptions{}))
}

func (t *tour) refuseCRD(ctx context.Context) error {
	return showRefusal(t.api.Dynamic.Resource(karmada.CRDs.GVR()).Delete(ctx, karmada.WorkCRD, metav1.DeleteOptions{}))
}

func showRefusal(err error) error {
	if !apierrors.IsForbidden(err) {
		return errors.Join(errors.New("the deletion was not refused"), err)
	}
	fmt.Printf("   403 %s\n", strings.NewReplacer("request: ", "request:\n       ", "; ", ";\n       ", "run:\n", "run:\n       ").Replace(err.Error()))
	return nil
}

func (t *tour) strip(ctx context.Context) error {
	if _, err := t.api.CreateNamespace(ctx, "karmada-es-member1", nil); err != nil {
		return err
	}
	return t.propagate(ctx, "first", 2)
}

func (t *tour) reload(ctx context.Context) error {
	showConfig(secondConfig)
	edited := time.Now()
	if err := errors.Join(t.guard.SetConfig(secondConfig), t.api.AwaitConfig(ctx, t.guard.ConfigFile)); err != nil {
		return err
	}
	fmt.Printf("   In force after %.1f s. The same Work again:\n", time.Since(edited).Seconds())
	return t.propagate(ctx, "second", 3)
}

func (t *tour) propagate(ctx context.Context, name string, wantRemoved int) error {
	sent, err := harness.RecordedWork("create.configmap-argocd")
	if err != nil {
		return err
	}
	sent.Name, sent.Finalizers = name, nil
	stored, err := t.api.CreateWork(ctx, sent)
	if err != nil {
		return err
	}
	labels := missingFrom(stored.Manifest().GetLabels(), sent.Manifest().GetLabels())
	annotations := missingFrom(stored.Manifest().GetAnnotations(), sent.Manifest().GetAnnotations())
	showRemoved(labels, annotations)
	if removed := len(labels) + len(annotations); removed != wantRemoved {
		return fmt.Errorf("the Work lost %d keys, not %d", removed, wantRemoved)
	}
	return nil
}

func showRemoved(labels, annotations []string) {
	for _, key := range labels {
		fmt.Println("   - label", key)
	}
	for _, key := range annotations {
		fmt.Println("   - annotation", key)
	}
}

func showConfig(config string) {
	for line := range strings.Lines(config) {
		fmt.Print("   | ", line)
	}
}

func missingFrom(some, all map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool {
		_, found := some[key]
		return found
	})
}
