package server

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/controller"
	"github.com/karmada-guard/karmada-guard/pkg/override"
)

// controllers says which controller runs when.
type controllers struct {
	controller.Shared
	options Options
	leads   atomic.Bool

	certificates *certificates
	rights       *controller.Rights
	kubeconfig   *controller.Kubeconfig
	refusals     *controller.RepeatedRefusals
	members      *controller.Members
	coverage     *controller.Coverage
	keptData     *controller.KeptData
	placements   *controller.KeptPlacements
	risks        *controller.BindingRisks
	// These three are nil if someone else keeps the registration.
	caBundle       *controller.CABundle
	registration   *controller.Registration
	overridePolicy *controller.OverridePolicy
}

func newControllers(options Options, client *cluster.Client, log *slog.Logger) (*controllers, error) {
	registers := options.Endpoint != nil
	config, err := controller.NewConfig(client, log, options.ConfigFile, registers)
	if err != nil {
		return nil, err
	}
	certificates, err := loadCertificates(options, log)
	if err != nil {
		return nil, err
	}
	shared := controller.Shared{Client: client, Config: config, Log: log}
	bindings := controller.NewBindingCache(client)
	c := &controllers{
		Shared:       shared,
		options:      options,
		certificates: certificates,
		rights:       &controller.Rights{Shared: shared, Registers: registers, LeaseNamespace: options.LeaseNamespace},
		refusals:     &controller.RepeatedRefusals{Shared: shared, LeaseNamespace: options.LeaseNamespace},
		members:      &controller.Members{Shared: shared},
		keptData:     &controller.KeptData{Shared: shared, Bindings: bindings},
		placements:   &controller.KeptPlacements{Shared: shared, Bindings: bindings},
		risks:        &controller.BindingRisks{Shared: shared, Bindings: bindings},
		coverage:     &controller.Coverage{Shared: shared},
	}
	c.kubeconfig = &controller.Kubeconfig{Shared: shared, Load: options.LoadKubeconfig, Rights: c.rights}
	if registers {
		c.caBundle = controller.NewCABundle(shared, certificates)
		c.registration = controller.NewRegistration(shared, *options.Endpoint, certificates, options.LeaseNamespace)
		c.overridePolicy = &controller.OverridePolicy{Shared: shared}
		certificates.trusted = c.caBundle.Trusts
	}
	return c, nil
}

// whileServing returns those that an answer depends on. They run on every replica, and write nothing.
func (c *controllers) whileServing() []controller.Controller {
	return []controller.Controller{c.Config, c.certificates, c.kubeconfig}
}

// untilSignal returns those that run on every replica, until it is told to stop.
func (c *controllers) untilSignal() []controller.Controller {
	all := []controller.Controller{c.rights, c.refusals, election{c}}
	if c.caBundle != nil {
		all = append(all, c.caBundle)
	}
	return all
}

// whileLeading returns those that run while the replica holds the Lease.
func (c *controllers) whileLeading() []controller.Controller {
	all := []controller.Controller{
		&controller.NamespaceLabels{Shared: c.Shared},
		&controller.StoredWorks{Shared: c.Shared, Registration: c.registration},
		&controller.Takeovers{Shared: c.Shared},
		c.members,
		c.coverage,
		c.keptData,
		c.placements,
		c.risks,
		&controller.DeletedBindings{Shared: c.Shared, Bindings: c.keptData.Bindings},
	}
	if c.registration != nil {
		all = append(all, c.registration, c.overridePolicy)
	}
	return all
}

// election stands again after it loses the Lease. controller-runtime's manager would end the process.
type election struct{ *controllers }

func (e election) Run(ctx context.Context) {
	e.Client.Lead(ctx, e.Log, e.options.LeaseNamespace, func(term context.Context) {
		e.leads.Store(true)
		defer e.leads.Store(false)
		if e.overridePolicy == nil && override.WhyNone(e.Config.Current()) == "" {
			e.Log.Warn("with --register=false the guard writes no override policy; " +
				"Works with excluded keys depend on it unless you apply 'karmada-guard print override-policy'")
		}
		runAll(term, e.whileLeading())
	})
}

// runAll returns once each of them has.
func runAll(ctx context.Context, all []controller.Controller) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, c := range all {
		running.Go(func() { c.Run(ctx) })
	}
}
