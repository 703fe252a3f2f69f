package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const metricPrefix = "karmada_guard_"

// replicaStatus is the state of a replica at the time of a scrape.
type replicaStatus struct {
	ConfigHash        string
	ReloadSuccessful  bool
	Leader, Paused    bool
	CertificateExpiry time.Time
	// ClientCertificateExpiry is zero if the kubeconfig has no certificate.
	ClientCertificateExpiry time.Time
	// RepeatedRefusals counts the objects for which something keeps retrying a refused write.
	RepeatedRefusals int
	// InSync is nil for a guard that does not register itself.
	InSync *bool
	// Managed is nil except on the leader, which alone watches namespaces.
	Managed map[policy.Role]int
	// OverridePolicy is its state, and NeedGuard counts the exclusions that it leaves to the
	// guard, by reason. Both are empty except on the leader.
	OverridePolicy string
	NeedGuard      map[string]int
	// HeldMembers is nil except on a leader that can hold them.
	HeldMembers *int
	// KeptCopies is nil except on a leader that watches the bindings. AtRisk counts those, by reason.
	KeptCopies *int
	AtRisk     map[string]int
	// Degraded counts, by reason, what keeps the replica from doing all that its config asks.
	Degraded map[string]int
	// Uncovered counts, by reason, the namespaces that no condition holds. It is nil except on the leader.
	Uncovered map[string]int
}

// metrics counts what the handlers do. No label ever holds a namespace, an object's name or a key.
type metrics struct {
	registry                                      *prometheus.Registry
	decisions, dryRuns, errors, stripped, lookups *prometheus.CounterVec
	duration                                      prometheus.Histogram
}

// newMetrics calls status at each scrape.
func newMetrics(status func() replicaStatus) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(statusCollector(status), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: metricPrefix + name, Help: help}, labels)
	}
	m := &metrics{
		registry:  registry,
		decisions: counter("decisions_total", "Reviews answered, by rule and outcome.", "rule", "outcome"),
		dryRuns:   counter("dry_run_decisions_total", "Those of decisions_total that were for dry runs, such as verify's.", "rule", "outcome"),
		errors:    counter("review_errors_total", "Reviews answered with an HTTP error, to which the failure policy applies.", "code"),
		lookups:   counter("lookup_failures_total", "Reviews for which the guard could not read what it needed.", "rule"),
		stripped:  counter("keys_stripped_total", "Excluded keys removed from copies, outside dry runs.", "field"),
		duration: with.NewHistogram(prometheus.HistogramOpts{
			Name: metricPrefix + "review_duration_seconds", Help: "Time from a review's first byte to its decision.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2, 3},
		}),
	}
	for _, rule := range rules.Names {
		m.Expect(rule)
	}
	for _, field := range policy.Fields {
		m.stripped.WithLabelValues(string(field))
	}
	for _, code := range []string{"400", "500", "503"} {
		m.errors.WithLabelValues(code)
	}
	return m
}

// Expect starts a rule's series at zero. Without that, increase() misses their first event.
func (m *metrics) Expect(rule policy.Rule) {
	m.lookups.WithLabelValues(string(rule))
	for _, outcome := range []string{"allowed", "patched", "warned", "refused", "unlocked"} {
		m.decisions.WithLabelValues(string(rule), outcome)
		m.dryRuns.WithLabelValues(string(rule), outcome)
	}
}

// Handler serves /metrics.
func (m *metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}

// Decided counts one decision.
func (m *metrics) Decided(d policy.Decision, dryRun bool, took time.Duration) {
	outcome := "allowed"
	switch {
	case d.Refusal != "":
		outcome = "refused"
	case d.Unlocked:
		outcome = "unlocked"
	case len(d.Edits)+len(d.Patch) > 0 || d.Release != nil:
		outcome = "patched"
	case len(d.Warnings) > 0:
		outcome = "warned"
	}
	m.decisions.WithLabelValues(string(d.Rule), outcome).Inc()
	m.duration.Observe(took.Seconds())
	if dryRun {
		m.dryRuns.WithLabelValues(string(d.Rule), outcome).Inc()
	}
	if dryRun || !rules.StripsCopies(d.Rule) {
		return
	}
	for _, edit := range d.Edits {
		if edit.Remove && edit.Cause != "" {
			m.stripped.WithLabelValues(string(edit.Field)).Inc()
		}
	}
}

// LookupFailed counts one review.
func (m *metrics) LookupFailed(rule policy.Rule) { m.lookups.WithLabelValues(string(rule)).Inc() }

// Failed counts one HTTP error.
func (m *metrics) Failed(code int) { m.errors.WithLabelValues(strconv.Itoa(code)).Inc() }

func statusCollector(status func() replicaStatus) prometheus.Collector {
	return unchecked(func(out chan<- prometheus.Metric) {
		gauge := func(name, help string, value float64, labels prometheus.Labels) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc(metricPrefix+name, help, nil, labels), prometheus.GaugeValue, value)
		}
		number := map[bool]float64{true: 1}
		s := status()
		gauge("config_info", "The hash of the config in force.", 1, prometheus.Labels{"hash": s.ConfigHash})
		gauge("config_last_reload_successful", "1 if the config file is valid, 0 if an earlier one is in force.", number[s.ReloadSuccessful], nil)
		gauge("leader", "1 on the replica that holds the Lease.", number[s.Leader], nil)
		gauge("paused", "1 while the guard is paused, and protects nothing.", number[s.Paused], nil)
		gauge("certificate_expiry_timestamp_seconds", "When the certificate being served expires.", float64(s.CertificateExpiry.Unix()), nil)
		gauge("repeated_refusals", "Objects for which something keeps retrying a refused write.", float64(s.RepeatedRefusals), nil)
		if expiry := s.ClientCertificateExpiry; !expiry.IsZero() {
			gauge("client_certificate_expiry_timestamp_seconds", "When the certificate of the kubeconfig in use expires.", float64(expiry.Unix()), nil)
		}
		if s.InSync != nil {
			gauge("registration_in_sync", "1 if the webhook configurations are what this replica would write.", number[*s.InSync], nil)
		}
		if s.OverridePolicy != "" {
			gauge("override_policy_state", "The state of the override policies. Only the leader reports it.", 1, prometheus.Labels{"state": s.OverridePolicy})
		}
		if s.HeldMembers != nil {
			gauge("held_members", "Members whose Cluster was deleted, and that protection.members holds. Only the leader reports them.", float64(*s.HeldMembers), nil)
		}
		if s.KeptCopies != nil {
			gauge("kept_copies", "Copies that are on a member only because the guard keeps them. Only the leader reports them.",
				float64(*s.KeptCopies), nil)
		}
		for reason, count := range s.AtRisk {
			gauge("bindings_at_risk", "Bindings whose object could be lost, by reason. Only the leader reports them.",
				float64(count), prometheus.Labels{"reason": reason})
		}
		for reason, count := range s.Degraded {
			gauge("degraded", "Above 0 while the replica does less than its config asks.", float64(count), prometheus.Labels{"reason": reason})
		}
		for reason, count := range s.Uncovered {
			gauge("uncovered_namespaces", "Namespaces that are not fully protected, since the conditions cannot hold every name. Only the leader reports them.", float64(count), prometheus.Labels{"reason": reason})
		}
		for reason, count := range s.NeedGuard {
			gauge("exclusions_needing_guard", "Excluded keys and patterns that the override policy leaves to the guard. Only the leader reports them.", float64(count), prometheus.Labels{"reason": reason})
		}
		for role, count := range s.Managed {
			gauge("managed_namespaces", "Managed namespaces, by role. Only the leader reports them.", float64(count), prometheus.Labels{"role": string(role)})
		}
	})
}

// unchecked describes nothing, since its metrics come and go.
type unchecked func(chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc)       {}
func (u unchecked) Collect(out chan<- prometheus.Metric) { u(out) }
