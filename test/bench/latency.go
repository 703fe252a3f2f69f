package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	latencyRounds  = 9
	writesPerRound = 200
)

// latency times ordinary updates, with the registration there and not there in turn.
// No guard runs, so a write that called it would fail.
func (b *bench) latency(ctx context.Context) error {
	writes, err := b.ordinaryWrites(ctx)
	if err != nil {
		return err
	}
	toggle, err := b.registrationSwitch(ctx)
	if err != nil {
		return err
	}
	var medians [2][2][]float64
	for range latencyRounds {
		for registered := range 2 {
			if err := errors.Join(toggle(registered == 1), b.api.SyncAdmission(ctx)); err != nil {
				return err
			}
			for kind, write := range writes {
				samples := make([]float64, writesPerRound)
				for i := range samples {
					start := time.Now()
					if err := write(fmt.Sprint(start.UnixNano())); err != nil {
						return err
					}
					samples[i] = time.Since(start).Seconds() * 1000
				}
				medians[registered][kind] = append(medians[registered][kind], median(samples))
			}
		}
	}
	added := func(kind int) float64 {
		var percents []float64
		for round, without := range medians[0][kind] {
			percents = append(percents, (medians[1][kind][round]/without-1)*100)
		}
		return median(percents)
	}
	header("Median update through kube-apiserver", "Ordinary namespace", "Clean 10 KB Work")
	row("No guard, ms", "%.2f", median(medians[0][0]), median(medians[0][1]))
	row("Registered, ms", "%.2f", median(medians[1][0]), median(medians[1][1]))
	row("Added, median of the rounds", "%.0f%%", added(0), added(1))
	return nil
}

func (b *bench) ordinaryWrites(ctx context.Context) (writes [2]func(revision string) error, err error) {
	if _, err := b.api.CreateNamespace(ctx, "karmada-es-member1", nil); err != nil {
		return writes, err
	}
	namespace, err := b.api.CreateNamespace(ctx, "shop", nil)
	if err != nil {
		return writes, err
	}
	work, err := cleanWork(10_000)
	if err != nil {
		return writes, err
	}
	work, err = b.api.CreateWork(ctx, work)
	writes[0] = func(revision string) (err error) {
		namespace.Labels["revision"] = revision
		namespace, err = b.api.CoreV1().Namespaces().Update(ctx, namespace, metav1.UpdateOptions{})
		return err
	}
	writes[1] = func(revision string) (err error) {
		work.Manifest().Object["revision"] = revision
		work, err = b.api.UpdateWork(ctx, work)
		return err
	}
	return writes, err
}

// cleanWork is a recorded Deployment's Work, without Argo CD's keys.
func cleanWork(size int) (*harness.Work, error) {
	work, err := harness.RecordedWork("create.deployment-argocd")
	if err != nil {
		return nil, err
	}
	labels, annotations := work.Manifest().GetLabels(), work.Manifest().GetAnnotations()
	delete(labels, "argocd.argoproj.io/instance")
	delete(annotations, "argocd.argoproj.io/tracking-id")
	work.Manifest().SetLabels(labels)
	work.Manifest().SetAnnotations(annotations)
	text, err := json.Marshal(work)
	if err != nil {
		return nil, err
	}
	return work, json.Unmarshal(harness.Padded(text, size, false), work)
}

func (b *bench) registrationSwitch(ctx context.Context) (func(on bool) error, error) {
	g, err := b.api.NewGuard(baseConfig)
	if err != nil {
		return nil, err
	}
	p, configErr := config.Load(g.ConfigFile)
	endpoint, endpointErr := registration.ParseURL(g.URL())
	client, clientErr := cluster.New(b.api.Config)
	return func(on bool) error {
		if !on {
			_, err := registration.Remove(ctx, client)
			return err
		}
		r := registration.Build(p, endpoint, nil)
		_, mutatingErr := client.Admission.MutatingWebhookConfigurations().Create(ctx, r.Mutating, metav1.CreateOptions{})
		_, validatingErr := client.Admission.ValidatingWebhookConfigurations().Create(ctx, r.Validating, metav1.CreateOptions{})
		return errors.Join(mutatingErr, validatingErr)
	}, errors.Join(configErr, endpointErr, clientErr)
}
