package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	newKey, newNamespace = "team", "payments"
	// kubeletLag is how long after one replica a kubelet may give another the same ConfigMap.
	kubeletLag = time.Minute
	maxEffect  = 5 * time.Second
)

// toTheFollower is the worst case for a config that has reached only the leader.
func (f *fleet) toTheFollower(ctx context.Context) error {
	_, follower, err := f.roles(ctx)
	f.only.Store(follower)
	time.Sleep(2 * probePeriod)
	f.proxy.Disconnect()
	return err
}

// skew adds a key and a namespace, and later takes them away. Each harm counts from the first time that its rule acts.
func (f *fleet) skew(ctx context.Context) error {
	defer f.only.Store(nil)
	leader, follower, err := f.roles(ctx)
	if err != nil {
		return err
	}
	var withdrawn atomic.Bool
	var effects [2]atomic.Int64
	start := time.Now()
	for i, w := range []write{workWith(newKey), deletionOf(newNamespace)} {
		f.traffic.add(func(ctx context.Context, api *harness.APIServer) (harm, error) {
			kind, err := w(ctx, api)
			if err == nil {
				effects[i].CompareAndSwap(0, int64(time.Since(start)))
			} else if kind != failedGuarded && (effects[i].Load() == 0 || withdrawn.Load()) {
				err = nil
			}
			return kind, err
		})
	}

	next := fmt.Sprintf("exclusions: {labels: [%s]}\nnamespaces: {install: [%s]}", newKey, newNamespace)
	err = leader.SetConfig(next)
	time.Sleep(kubeletLag)
	for i := range effects {
		if took := time.Duration(effects[i].Load()); took == 0 || took > maxEffect {
			return fmt.Errorf("the change took effect after %s, or never", took)
		}
	}
	f.notes = append(f.notes, fmt.Sprintf("The new config took effect %.1f s after it reached the leader.", time.Duration(max(effects[0].Load(), effects[1].Load())).Seconds()))
	err = errors.Join(err, follower.SetConfig(next))
	time.Sleep(calm)
	withdrawn.Store(true)
	return errors.Join(err, leader.SetConfig(""), f.api.AwaitConfig(ctx, leader.ConfigFile), follower.SetConfig(""))
}
