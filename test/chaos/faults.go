package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// faults gives, for each, the harms that the docs admit to and the longest that they may last.
var faults = []struct {
	name string
	// prepare may be nil. It comes before the traffic.
	prepare, cause func(*fleet, context.Context) error
	windows        map[harm]time.Duration
}{
	{name: "Roll both replicas with SIGTERM", cause: (*fleet).roll},
	{name: "Reload good and bad configs", cause: (*fleet).reload},
	{name: "Change the config, with one replica a minute behind", prepare: (*fleet).toTheFollower, cause: (*fleet).skew},
	{name: "Renew the certificates, then change the CA", cause: (*fleet).rotate},
	{name: "Take the guard's rights away", cause: (*fleet).revoke},
	{name: "Kill the leader", cause: (*fleet).kill, windows: map[harm]time.Duration{failedGuarded: 2 * time.Second}},
	{name: "Freeze the leader", cause: (*fleet).freeze, windows: map[harm]time.Duration{failedGuarded: 15 * time.Second}},
	{name: "Restart the API server", cause: (*fleet).restart, windows: map[harm]time.Duration{failedOrdinary: time.Minute, failedGuarded: time.Minute}},
	{name: "Delete the webhook configurations", cause: (*fleet).unregister, windows: map[harm]time.Duration{leakedKey: time.Second, lostNamespace: time.Second, failedGuarded: time.Second}},
	{
		name: "Restore etcd from a backup that has no webhook configurations", prepare: (*fleet).backUpUnregistered, cause: (*fleet).restore,
		windows: map[harm]time.Duration{leakedKey: time.Minute, lostNamespace: time.Minute, failedOrdinary: time.Minute, failedGuarded: time.Minute},
	},
	// This is last, since the guard remembers a fight for two minutes.
	{name: "Keep editing the webhook configurations", cause: (*fleet).fight},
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

func (f *fleet) awaitInSync(ctx context.Context) error {
	_, _, err := f.roles(ctx)
	for _, g := range f.replicas {
		err = errors.Join(err, awaitMetric(ctx, g, "registration_in_sync 1"))
	}
	return errors.Join(err, f.api.SyncAdmission(ctx))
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
	return errors.Join(f.deleteRegistration(ctx), f.api.AwaitConfig(ctx, f.replicas[0].ConfigFile))
}

func (f *fleet) deleteRegistration(ctx context.Context) error {
	_, err := f.api.Kubectl(ctx, "", "delete", "--wait=false", "mutatingwebhookconfiguration,validatingwebhookconfiguration", "karmada-guard")
	return err
}

// revoke fails unless the metrics show it.
func (f *fleet) revoke(ctx context.Context) error {
	_, err := f.api.Kubectl(ctx, "", "delete", "--namespace=kube-system", "clusterrolebinding/karmada-guard", "rolebinding/karmada-guard")
	for _, g := range f.replicas {
		err = errors.Join(err, awaitMetric(ctx, g, "registration_in_sync 0"), awaitMetric(ctx, g, "leader 0"))
	}
	err = errors.Join(err, f.api.Grant(ctx, f.replicas[0]))
	for _, g := range f.replicas {
		err = errors.Join(err, awaitMetric(ctx, g, "registration_in_sync 1"), awaitMetric(ctx, g, `degraded{reason="missing-rights"} 0`))
	}
	return err
}

// fight makes its edit again as soon as the guard has undone it.
func (f *fleet) fight(ctx context.Context) error {
	const duration, maxRepairs = 30 * time.Second, 10
	leader, _, err := f.roles(ctx)
	if err != nil {
		return err
	}
	before := len(leader.Output())
	for end := time.Now().Add(duration); time.Now().Before(end) && err == nil; time.Sleep(50 * time.Millisecond) {
		_, err = f.api.AdmissionregistrationV1().ValidatingWebhookConfigurations().Patch(ctx, "karmada-guard", types.JSONPatchType,
			[]byte(`[{"op":"replace","path":"/webhooks/0/timeoutSeconds","value":5}]`), metav1.PatchOptions{FieldManager: "rival"})
	}
	repairs := strings.Count(leader.Output()[before:], `msg="put back the registration" fieldManager=rival`)
	f.notes = append(f.notes, fmt.Sprintf("In %s of edits, the leader put the registration back %d times.", duration, repairs))
	if repairs == 0 || repairs > maxRepairs {
		return errors.Join(err, fmt.Errorf("%d repairs", repairs))
	}
	return errors.Join(err, awaitMetric(ctx, leader, `degraded{reason="contested-registration"} 1`))
}
