package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	space    = "karmada-es-member1"
	excluded = "argocd.argoproj.io/instance"
)

type harm int

const (
	leakedKey harm = iota
	lostNamespace
	// failedOrdinary is a write that should not need the guard at all.
	failedOrdinary
	// failedGuarded is a request that needed the guard, and failed closed.
	failedGuarded
)

type sightings struct {
	count int
	// From the start of the first harmed request to the end of the last.
	first, last time.Time
	example     error
}

func (s sightings) window() time.Duration { return s.last.Sub(s.first) }

func (s sightings) String() string {
	if s.count == 0 {
		return "0"
	}
	return fmt.Sprintf("%d in %.1f s", s.count, s.window().Seconds())
}

type write func(context.Context, *harness.APIServer) (harm, error)

type traffic struct {
	// add starts one more writer.
	add func(write)

	mu       sync.Mutex
	requests int
	harms    [failedGuarded + 1]sightings
}

func startTraffic(ctx context.Context, api *harness.APIServer) (t *traffic, stop func()) {
	t = &traffic{}
	flowing, cancel := context.WithCancel(ctx)
	var writers sync.WaitGroup
	t.add = func(w write) {
		writers.Go(func() {
			wait.UntilWithContext(flowing, func(context.Context) {
				start := time.Now()
				kind, err := w(ctx, api)
				t.record(start, kind, err)
			}, 10*time.Millisecond)
		})
	}
	for _, w := range []write{ordinaryNamespace, cleanWork, workWith(excluded), deletionOf("karmada-system")} {
		t.add(w)
	}
	return t, func() {
		cancel()
		writers.Wait()
	}
}

func (t *traffic) record(start time.Time, kind harm, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests++
	if err == nil {
		return
	}
	seen := &t.harms[kind]
	if seen.count == 0 {
		seen.first, seen.example = start, err
	}
	seen.count++
	seen.last = time.Now()
}

func unique() string { return fmt.Sprint("w", time.Now().UnixNano()) }

func ordinaryNamespace(ctx context.Context, api *harness.APIServer) (harm, error) {
	_, err := api.CoreV1().Namespaces().Patch(ctx, "shop", types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"revision":%q}}}`, unique()), metav1.PatchOptions{})
	return failedOrdinary, err
}

func cleanWork(ctx context.Context, api *harness.APIServer) (harm, error) {
	_, err := api.CreateWork(ctx, harness.NewWork(space, unique()+"-clean", map[string]string{"app": "shop"}, nil))
	return failedOrdinary, err
}

func workWith(key string) write {
	return func(ctx context.Context, api *harness.APIServer) (harm, error) {
		stored, err := api.CreateWork(ctx, harness.NewWork(space, unique(), map[string]string{key: "shop"}, nil))
		if err == nil && stored.Manifest().GetLabels()[key] != "" {
			return leakedKey, errors.New("a Work was stored with the key")
		}
		return failedGuarded, err
	}
}

// deletionOf is a dry run, so that the namespace can be lost more than once.
func deletionOf(namespace string) write {
	return func(ctx context.Context, api *harness.APIServer) (harm, error) {
		err := api.CoreV1().Namespaces().Delete(ctx, namespace, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil {
			return lostNamespace, errors.New("the deletion was allowed")
		}
		if apierrors.IsForbidden(err) {
			err = nil
		}
		return failedGuarded, err
	}
}
