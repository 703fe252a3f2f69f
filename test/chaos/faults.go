package main

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// faults gives, for each, the harms that the docs admit to and the longest that they may last.
var faults = []struct {
	name    string
	cause   func(*fleet, context.Context) error
	windows map[harm]time.Duration
}{
	{"Roll both replicas with SIGTERM", (*fleet).roll, nil},
	{"Reload good and bad configs", (*fleet).reload, nil},
	{"Renew the certificates, then change the CA", (*fleet).rotate, nil},
	{"Kill the leader", (*fleet).kill, map[harm]time.Duration{failedGuarded: 2 * time.Second}},
	{"Freeze the leader", (*fleet).freeze, map[harm]time.Duration{failedGuarded: 15 * time.Second}},
	{"Restart the API server", (*fleet).restart, map[harm]time.Duration{failedOrdinary: time.Minute, failedGuarded: time.Minute}},
	{"Delete the webhook configurations", (*fleet).unregister, map[harm]time.Duration{leakedKey: time.Second, lostNamespace: time.Second, failedGuarded: time.Second}},
}

func (f *fleet) roll(ctx context.Context) error {
	for _, g := range f.replicas {
		time.Sleep(2 * probePeriod)
		if err := errors.Join(g.Stop(), g.Start(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// reload gives the replicas each config at different times, as kubelets do.
func (f *fleet) reload(ctx context.Context) error {
	for _, step := range []struct{ config, successful string }{
		{"exclusions: {labels: [/bad]}", "0"}, {"exclusions: {presets: [argocd, flux]}", "1"}, {"[", "0"}, {"", "1"},
	} {
		for _, g := range f.replicas {
			if err := errors.Join(g.SetConfig(step.config), awaitMetric(ctx, g, "config_last_reload_successful "+step.successful)); err != nil {
				return err
			}
		}
	}
	return f.api.AwaitConfig(ctx, f.replicas[0].ConfigFile)
}

// rotate ends with a roll's worth of new connections, since open ones hide a bad certificate.
func (f *fleet) rotate(ctx context.Context) error {
	next, err := harness.NewCA()
	if err != nil {
		return err
	}
	for _, ca := range []*harness.CA{f.replicas[0].CA, next} {
		for _, g := range f.replicas {
			served := func() int { return strings.Count(g.Output(), "serving a certificate") }
			before := served()
			err := errors.Join(g.SetCertificate(ca), harness.Await(ctx, harness.Patience, func() error {
				if served() == before {
					return errors.New("the new certificate is not served")
				}
				return nil
			}))
			if err != nil {
				return err
			}
		}
	}
	return f.roll(ctx)
}

func (f *fleet) kill(ctx context.Context) error {
	leader, follower, err := f.leaderWithTheTraffic(ctx)
	if err != nil {
		return err
	}
	leader.Kill()
	return errors.Join(awaitMetric(ctx, follower, "leader 1"), leader.Start(ctx))
}

func (f *fleet) freeze(ctx context.Context) error {
	leader, follower, err := f.leaderWithTheTraffic(ctx)
	if err != nil {
		return err
	}
	leader.Signal(syscall.SIGSTOP)
	err = awaitMetric(ctx, follower, "leader 1")
	leader.Signal(syscall.SIGCONT)
	return errors.Join(err, awaitMetric(ctx, leader, "leader 0"))
}

// leaderWithTheTraffic restarts the follower, which moves every connection to the leader: the worst case.
func (f *fleet) leaderWithTheTraffic(ctx context.Context) (leader, follower *harness.Guard, err error) {
	if leader, follower, err = f.roles(ctx); err == nil {
		err = errors.Join(follower.Stop(), follower.Start(ctx))
		time.Sleep(2 * probePeriod)
	}
	return leader, follower, err
}

func (f *fleet) restart(ctx context.Context) error {
	return errors.Join(f.api.Halt(), f.api.Resume(), f.api.SyncAdmission(ctx))
}

func (f *fleet) unregister(ctx context.Context) error {
	if _, _, err := f.roles(ctx); err != nil {
		return err
	}
	_, err := f.api.Kubectl(ctx, "", "delete", "--wait=false", "mutatingwebhookconfiguration,validatingwebhookconfiguration", "karmada-guard")
	return errors.Join(err, f.api.AwaitConfig(ctx, f.replicas[0].ConfigFile))
}
