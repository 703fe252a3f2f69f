package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// The ways in which the guard can do less than its config asks.
const (
	missingRights         = "missing-rights"
	oversizedCondition    = "oversized-condition"
	contestedRegistration = "contested-registration"
	badConfig             = "bad-config"
	badKubeconfig         = "bad-kubeconfig"
)

// status is for the metrics.
func (c *controllers) status() replicaStatus {
	p, missing := c.Config.Current(), c.rights.Missing().Rights
	status := replicaStatus{
		ConfigHash:              p.Hash,
		ReloadSuccessful:        !c.Config.FileIsBad(),
		Paused:                  c.Config.Paused(),
		Leader:                  c.leads.Load(),
		RepeatedRefusals:        len(c.refusals.Repeated()),
		CertificateExpiry:       c.certificates.Leaf().NotAfter,
		ClientCertificateExpiry: c.Client.CertificateExpiry(),
		Degraded: map[string]int{
			missingRights: len(missing), oversizedCondition: len(rules.Oversized(p)), contestedRegistration: 0, badKubeconfig: 0,
		},
	}
	if c.kubeconfig.IsBad() {
		status.Degraded[badKubeconfig] = 1
	}
	if c.registration != nil {
		status.InSync = new(c.registration.InSync() && !slices.ContainsFunc(missing, isNeededToRegister))
	}
	if c.competingWriter() != "" {
		status.Degraded[contestedRegistration] = 1
	}
	if status.Leader {
		c.addLeadersStatus(&status, p)
	}
	return status
}

func isNeededToRegister(right string) bool {
	return strings.HasSuffix(right, "webhookconfigurations") && !strings.HasPrefix(right, "delete")
}

func (c *controllers) addLeadersStatus(status *replicaStatus, p *policy.Policy) {
	status.HeldMembers, status.AtRisk = c.members.Held(), map[string]int{}
	maps.Copy(status.AtRisk, c.risks.Counts())
	if counts := c.keptData.Counts(); counts != nil {
		status.KeptCopies, status.AtRisk[rules.UnkeptData] = &counts.KeptCopies, counts.UnkeptBindings
	}
	if count := c.placements.Count(); count != nil {
		status.AtRisk[rules.RefusedPlacement] = *count
	}
	if counts := c.coverage.Counts(); counts != nil {
		status.Managed = counts.Managed
		status.Uncovered = map[string]int{"unlabelled": counts.Unlabelled, "ancestor": counts.Ancestors}
	}
	if c.overridePolicy == nil {
		status.OverridePolicy = string(override.Off)
	} else if found := c.overridePolicy.Status(); found != nil {
		status.OverridePolicy = string(found.State)
		if found.State != override.Off {
			status.NeedGuard = map[string]int{"pattern": len(override.Patterns(p)), "contested": found.Contested}
		}
	}
}

func (c *controllers) competingWriter() string {
	if c.registration == nil {
		return ""
	}
	return c.registration.CompetingWriter()
}

// report is for the Lease. It leaves out what the status command can see for itself.
func (c *controllers) report() registration.Report {
	r := registration.Report{Version: c.options.Version, Config: c.Config.Current().Hash}
	if c.Config.FileIsBad() {
		r.Problems = append(r.Problems, registration.Problem{
			Problem: badConfig,
			Detail:  "the leader cannot load its config file, so the last good one is in force and a new pod would not start",
			Remedy:  "correct the file; the leader's log names the fault",
		})
	}
	if c.kubeconfig.IsBad() {
		r.Problems = append(r.Problems, registration.Problem{
			Problem: badKubeconfig,
			Detail:  "the leader cannot use its new kubeconfig, so the last good one is in use and a new pod may not work",
			Remedy:  "correct the file, or its Secret; the leader's log names the fault",
		})
	}
	if missing := c.rights.Missing(); len(missing.Rights) > 0 {
		r.Problems = append(r.Problems, registration.Problem{
			Problem: missingRights,
			Detail:  "the guard may not " + message.Enumerate(missing.Rights) + ", so rules refuse or pass unchecked, and repairs fail",
			Remedy: fmt.Sprintf("run: karmada-guard print rbac --user %s --leader-election-namespace %s --register=%t | kubectl apply -f -",
				message.ShellWord(missing.User), message.ShellWord(c.options.LeaseNamespace), c.registration != nil),
		})
	}
	if competingWriter := c.competingWriter(); competingWriter != "" {
		r.Problems = append(r.Problems, registration.Problem{
			Problem: contestedRegistration,
			Detail: fmt.Sprintf("field manager %q keeps editing the webhook configurations, "+
				"and the guard puts them back up to a minute later", competingWriter),
			Remedy: "have that controller leave the webhook configurations named karmada-guard alone",
		})
	}
	return r
}
