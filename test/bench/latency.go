package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	latencyRounds = 6
	// The widest entry of protection.objects must add no call to a write that is no deletion.
	latencyConfig = baseConfig + "protection: {objects: [{resources: ['*'], namespaces: ['*']}]}\n"
)

// rendering is the state in which a GitOps user's Work arrives.
type rendering int

const (
	clean rendering = iota
	underPolicy
	withKeys
	// These two mark the rows that update one, in place of a Work.
	aBinding
	aConfigMap
)

// timedWrites are updates of a Work, or of another kind if size is 0.
var timedWrites = []struct {
	name           string
	size, perRound int
	rendering      rendering
}{
	{"Ordinary namespace", 0, 300, clean},
	{"Binding", 0, 300, aBinding},
	{"Protected ConfigMap", 0, 300, aConfigMap},
	{"10 KB Work, clean", 10_000, 300, clean},
	{"10 KB Work, under the override policy", 10_000, 300, underPolicy},
	{"10 KB Work, with its keys", 10_000, 300, withKeys},
	{"1 MB Work, clean", megabyte, 15, clean},
	{"1 MB Work, under the override policy", megabyte, 15, underPolicy},
	{"1 MB Work, with its keys", megabyte, 15, withKeys},
}

type subject struct {
	api      *harness.APIServer
	writes   []func(revision string) error
	register func(on bool) error
}

// latency sends each write to two API servers in turn, so that both meet the same noise. One has the
// registration, and they swap each round.
func (b *bench) latency(ctx context.Context) (err error) {
	twin := &bench{ca: b.ca}
	if twin.api, err = harness.StartAPIServer(); err != nil {
		return err
	}
	defer func() {
		b.started = append(b.started, twin.started...)
		err = errors.Join(err, twin.api.Stop())
	}()
	var subjects [2]subject
	for i, side := range []*bench{b, twin} {
		if subjects[i], err = side.subject(ctx); err != nil {
			return err
		}
	}

	const without, with = 0, 1
	samples, calls := make([][2][]float64, len(timedWrites)), make([]int, len(timedWrites))
	for range latencyRounds {
		subjects[without], subjects[with] = subjects[with], subjects[without]
		if err := errors.Join(subjects[without].register(false), subjects[with].register(true), b.api.SyncAdmission(ctx), twin.api.SyncAdmission(ctx)); err != nil {
			return err
		}
		for kind, write := range timedWrites {
			before, beforeErr := subjects[with].api.Count(ctx, harness.GuardCalls)
			for i := range 2 * write.perRound {
				side, start := i%2, time.Now()
				if err := subjects[side].writes[kind](fmt.Sprint(start.UnixNano())); err != nil {
					return err
				}
				samples[kind][side] = append(samples[kind][side], time.Since(start).Seconds()*1000)
			}
			after, afterErr := subjects[with].api.Count(ctx, harness.GuardCalls)
			if err := errors.Join(beforeErr, afterErr); err != nil {
				return err
			}
			calls[kind] += after - before
		}
	}
	header("Median update through kube-apiserver", "No guard, ms", "Registered, ms", "Added", "Calls to the guard, for each")
	for kind, write := range timedWrites {
		bare, guarded := median(samples[kind][without]), median(samples[kind][with])
		fmt.Printf("| %s | %.2f | %.2f | %.0f%% | %g |\n", write.name, bare, guarded, (guarded/bare-1)*100, float64(calls[kind])/float64(latencyRounds*write.perRound))
	}
	return nil
}

// subject runs a guard just long enough to write its override policy and labels,
// and then one that leaves the registration to the run.
func (b *bench) subject(ctx context.Context) (subject, error) {
	if _, err := b.api.CreateNamespace(ctx, "karmada-es-member1", nil); err != nil {
		return subject{}, err
	}
	first, err := b.startGuard(ctx, latencyConfig, true)
	if err != nil {
		return subject{}, err
	}
	overrides, policyErr := b.api.AwaitOverridePolicy(ctx)
	// A repair that is left for the second guard would count as a call.
	labelErr := harness.Await(ctx, harness.Patience, func() error {
		space, err := b.api.CoreV1().Namespaces().Get(ctx, "karmada-es-member1", metav1.GetOptions{})
		if err == nil && space.Labels[policy.RoleLabel] == "" {
			return errors.New("the execution space is not labelled")
		}
		return err
	})
	stopErr := first.Stop()
	// Its repair of the Works with keys would conflict with the timed writes.
	g, guardErr := b.startGuard(ctx, latencyConfig+"exclusions: {fixExisting: false}", false)
	if err := errors.Join(policyErr, labelErr, stopErr, guardErr); err != nil {
		return subject{}, err
	}
	s := subject{api: b.api}
	if s.register, err = b.registrationSwitch(ctx, g); err != nil {
		return s, err
	}
	if err := errors.Join(s.register(false), b.api.SyncAdmission(ctx)); err != nil {
		return s, err
	}
	s.writes = make([]func(string) error, len(timedWrites))
	for i, write := range timedWrites {
		switch {
		case write.rendering == aBinding:
			s.writes[i], err = b.bindingWrite(ctx)
		case write.rendering == aConfigMap:
			s.writes[i], err = b.configMapWrite(ctx)
		case write.size == 0:
			s.writes[i], err = b.namespaceWrite(ctx)
		default:
			s.writes[i], err = b.workWrite(ctx, write.size, write.rendering, overrides)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (b *bench) namespaceWrite(ctx context.Context) (func(revision string) error, error) {
	namespace, err := b.api.CreateNamespace(ctx, "shop", nil)
	return func(revision string) (err error) {
		namespace.Labels["revision"] = revision
		namespace, err = b.api.CoreV1().Namespaces().Update(ctx, namespace, metav1.UpdateOptions{})
		return err
	}, err
}

func (b *bench) configMapWrite(ctx context.Context) (func(revision string) error, error) {
	configMaps := b.api.CoreV1().ConfigMaps(metav1.NamespaceDefault)
	stored, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}, metav1.CreateOptions{})
	return func(revision string) (err error) {
		stored.Data = map[string]string{"revision": revision}
		stored, err = configMaps.Update(ctx, stored, metav1.UpdateOptions{})
		return err
	}, err
}

// workWrite sends the same manifest each time, as Karmada does, whatever admission made of the last one.
func (b *bench) workWrite(ctx context.Context, size int, r rendering, overrides *harness.OverridePolicy) (func(revision string) error, error) {
	work, err := harness.RecordedWork("create.deployment-argocd")
	if err != nil {
		return nil, err
	}
	work.Name = fmt.Sprint("web-", size, "-", r)
	text, err := json.Marshal(work)
	if err = errors.Join(err, json.Unmarshal(harness.Padded(text, size, false), work)); err != nil {
		return nil, err
	}
	if annotations := maps.Clone(work.Annotations); r != withKeys {
		if err := overrides.Render(work); err != nil {
			return nil, err
		}
		if r == clean {
			work.Annotations = annotations
		}
	}
	stored, err := b.api.CreateWork(ctx, work)
	return func(revision string) (err error) {
		work.Manifest().Object["revision"], stored.Spec = revision, work.Spec
		stored, err = b.api.UpdateWork(ctx, stored)
		return err
	}, err
}

func (b *bench) registrationSwitch(ctx context.Context, g *harness.Guard) (func(on bool) error, error) {
	p, configErr := config.Load(g.ConfigFile)
	endpoint, endpointErr := registration.ParseURL(g.URL())
	client, clientErr := cluster.New(b.api.Config)
	return func(on bool) error {
		if !on {
			_, err := registration.Remove(ctx, client)
			return err
		}
		r := registration.Build(p, endpoint, g.CA.PEM)
		_, mutatingErr := client.Admission.MutatingWebhookConfigurations().Create(ctx, r.Mutating, metav1.CreateOptions{})
		_, validatingErr := client.Admission.ValidatingWebhookConfigurations().Create(ctx, r.Validating, metav1.CreateOptions{})
		return errors.Join(mutatingErr, validatingErr)
	}, errors.Join(configErr, endpointErr, clientErr)
}
