package cluster

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
)

const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	// A candidate tries after at most 2.2 times this.
	electionPeriod = time.Second

	reportAnnotation = "karmada-guard.io/report"
)

// Lead runs work whenever this replica holds the Lease, and stands again after
// losing it, until ctx ends. The work must stop when its context does.
func (c *Client) Lead(ctx context.Context, log *slog.Logger, namespace string, work func(context.Context)) {
	host, _ := os.Hostname() // only for people who read the Lease
	lock := &reportingLock{
		Interface: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: Name},
			Client:     leaseClient{client: c},
			LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
		},
		retries: logging.RetryLogger{Log: log, Failing: "cannot use the Lease; no replica may be keeping the registration", Recovered: "using the Lease again"},
	}
	// The election gets a context of its own, so that the Lease is released only
	// after the work has stopped: unregister relies on that.
	election, resign := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	defer resign()
	var working sync.Mutex
	context.AfterFunc(ctx, func() {
		working.Lock()
		defer working.Unlock()
		resign()
	})
	lead := func(term context.Context) {
		working.Lock()
		defer working.Unlock()
		workCtx, stop := context.WithCancel(ctx)
		defer stop()
		context.AfterFunc(term, stop)
		log.Info("became the leader")
		work(workCtx)
		log.Info("no longer the leader")
	}
	for election.Err() == nil {
		candidacy, giveWay := context.WithCancel(election)
		lock.held, lock.lost = false, giveWay
		leaderelection.RunOrDie(candidacy, leaderelection.LeaderElectionConfig{
			Lock:            lock,
			LeaseDuration:   leaseDuration,
			RenewDeadline:   renewDeadline,
			RetryPeriod:     electionPeriod,
			ReleaseOnCancel: true,
			Callbacks:       leaderelection.LeaderCallbacks{OnStartedLeading: lead, OnStoppedLeading: func() {}},
		})
		giveWay()
	}
}

// ReportOnLease has each renewal carry what describe returns.
func (c *Client) ReportOnLease(describe func() string) { c.leaseReport.Store(&describe) }

// leaseClient is there because the elector's lock takes no annotations, and ignores the API server's clock.
type leaseClient struct {
	coordinationclient.LeaseInterface
	client *Client
}

func (l leaseClient) Leases(namespace string) coordinationclient.LeaseInterface {
	return leaseClient{l.client.leases.Leases(namespace), l.client}
}

// Get shows an expired Lease as free. The elector would wait for its whole duration again, however old it is.
func (l leaseClient) Get(ctx context.Context, name string, options metav1.GetOptions) (*coordinationv1.Lease, error) {
	lease, err := l.LeaseInterface.Get(ctx, name, options)
	if err == nil && l.client.hasExpired(lease) {
		lease.Spec.HolderIdentity = nil
	}
	return lease, err
}

func (l leaseClient) Update(ctx context.Context, lease *coordinationv1.Lease, options metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	if describe := l.client.leaseReport.Load(); describe != nil {
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, reportAnnotation, (*describe)())
	}
	return l.LeaseInterface.Update(ctx, lease, options)
}

// reportingLock replaces the elector's line for every failed attempt.
type reportingLock struct {
	resourcelock.Interface
	retries logging.RetryLogger
	// lost is called when another replica has the Lease that this one held. After a freeze, the elector would lead on for ten seconds.
	held bool
	lost func()
}

func (l *reportingLock) Get(ctx context.Context) (record *resourcelock.LeaderElectionRecord, raw []byte, err error) {
	if record, raw, err = l.Interface.Get(ctx); err != nil && !apierrors.IsNotFound(err) && ctx.Err() == nil {
		l.retries.Report(err)
	}
	if err == nil && l.held && record.HolderIdentity != l.Identity() {
		l.lost()
	}
	return record, raw, err
}

func (l *reportingLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.report(ctx, l.Interface.Create(ctx, record))
}

func (l *reportingLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.report(ctx, l.Interface.Update(ctx, record))
}

func (l *reportingLock) report(ctx context.Context, err error) error {
	if l.held = l.held || err == nil; !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) && ctx.Err() == nil {
		l.retries.Report(err)
	}
	return err
}
