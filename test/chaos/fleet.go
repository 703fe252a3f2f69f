package main

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// probePeriod is how fast the proxy follows readiness. A kubelet is slower: see docs/performance.md.
const probePeriod = 500 * time.Millisecond

// fleet is an API server and two replicas behind a proxy that plays their Service.
type fleet struct {
	api      *harness.APIServer
	proxy    *harness.Proxy
	replicas [2]*harness.Guard
	// only, unless it is nil, gets every new connection.
	only    atomic.Pointer[harness.Guard]
	traffic *traffic
	// notes are printed below the table.
	notes []string

	stopProbing context.CancelFunc
	probing     sync.WaitGroup
}

func (f *fleet) start(ctx context.Context) (err error) {
	if f.api, err = harness.StartAPIServer(); err != nil {
		return err
	}
	if f.proxy, err = harness.StartProxy(); err != nil {
		return err
	}
	for _, name := range []string{"karmada-system", "shop", newNamespace, space} {
		if _, err := f.api.CreateNamespace(ctx, name, nil); err != nil {
			return err
		}
	}
	ca, err := harness.NewCA()
	if err != nil {
		return err
	}
	for i := range f.replicas {
		g, err := f.api.NewGuard("")
		if err != nil {
			return err
		}
		f.replicas[i], g.Args = g, []string{"--url=https://" + f.proxy.Address(), "--shutdown-delay=5s"}
		if err := errors.Join(g.SetCertificate(ca), f.api.Grant(ctx, g), g.Start(ctx)); err != nil {
			return err
		}
	}
	f.probe(ctx)
	var probing context.Context
	probing, f.stopProbing = context.WithCancel(ctx)
	f.probing.Go(func() { wait.UntilWithContext(probing, f.probe, probePeriod) })
	return f.api.AwaitConfig(ctx, f.replicas[0].ConfigFile)
}

func (f *fleet) probe(ctx context.Context) {
	var ready []string
	for _, g := range f.replicas {
		probe, cancel := context.WithTimeout(ctx, time.Second)
		if only := f.only.Load(); (only == nil || only == g) && harness.Probe(probe, "http://"+g.ProbeAddress+"/readyz") == nil {
			ready = append(ready, g.WebhookAddress)
		}
		cancel()
	}
	f.proxy.SetBackends(ready...)
}

func (f *fleet) stop() error {
	if f.stopProbing != nil {
		f.stopProbing()
		f.probing.Wait()
	}
	for _, g := range f.replicas {
		if g != nil && g.Process != nil {
			g.Kill()
		}
	}
	if f.proxy != nil {
		f.proxy.Close()
	}
	if f.api == nil {
		return nil
	}
	return f.api.Stop()
}

func awaitMetric(ctx context.Context, g *harness.Guard, line string) error {
	return harness.Await(ctx, harness.Patience, func() error {
		exported, err := g.Metrics(ctx)
		if !strings.Contains(exported, "\nkarmada_guard_"+line+"\n") {
			return errors.Join(errors.New("no metric "+line), err)
		}
		return nil
	})
}

// roles waits until there is a leader.
func (f *fleet) roles(ctx context.Context) (leader, follower *harness.Guard, err error) {
	err = harness.Await(ctx, harness.Patience, func() error {
		for i, g := range f.replicas {
			if exported, _ := g.Metrics(ctx); strings.Contains(exported, "\nkarmada_guard_leader 1\n") {
				leader, follower = g, f.replicas[1-i]
				return nil
			}
		}
		return errors.New("there is no leader")
	})
	return leader, follower, err
}
