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
	latencyRounds  = 6
	writesPerRound = 300
)

type subject struct {
	writes   [2]func(revision string) error
	register func(on bool) error
}

// latency sends each write to two API servers in turn, so that both meet the same noise. One has the
// registration, and they swap each round. No guard runs, so a write that called it would fail.
func (b *bench) latency(ctx context.Context) (err error) {
	twin := &bench{}
	if twin.api, err = harness.StartAPIServer(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, twin.api.Stop()) }()
	var subjects [2]subject
	for i, side := range []*bench{b, twin} {
		var writesErr error
		subjects[i].writes, writesErr = side.ordinaryWrites(ctx)
		if subjects[i].register, err = side.registrationSwitch(ctx); err != nil || writesErr != nil {
			return errors.Join(err, writesErr)
		}
	}

	const without, with = 0, 1
	var samples [2][2][]float64
	for range latencyRounds {
		subjects[without], subjects[with] = subjects[with], subjects[without]
		if err := errors.Join(subjects[without].register(false), subjects[with].register(true), b.api.SyncAdmission(ctx), twin.api.SyncAdmission(ctx)); err != nil {
			return err
		}
		for i := range 4 * writesPerRound {
			side, kind, start := i%2, i/(2*writesPerRound), time.Now()
			if err := subjects[side].writes[kind](fmt.Sprint(start.UnixNano())); err != nil {
				return err
			}
			samples[side][kind] = append(samples[side][kind], time.Since(start).Seconds()*1000)
		}
	}
	typical := func(side int) []float64 { return []float64{median(samples[side][0]), median(samples[side][1])} }
	header("Median update through kube-apiserver", "Ordinary namespace", "Clean 10 KB Work")
	row("No guard, ms", "%.2f", typical(without)...)
	row("Registered, ms", "%.2f", typical(with)...)
	row("Added", "%.0f%%", (typical(with)[0]/typical(without)[0]-1)*100, (typical(with)[1]/typical(without)[1]-1)*100)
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
