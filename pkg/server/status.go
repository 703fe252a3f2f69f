package server

import (
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/metrics"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func (s *server) status() metrics.Status {
	p, namespaces := s.policy.Current(), s.namespaces.Load()
	status := metrics.Status{
		ConfigHash:        p.Hash,
		ReloadSuccessful:  !s.policy.stale.Load(),
		Leader:            namespaces != nil,
		CertificateExpiry: s.certificates.Leaf().NotAfter,
	}
	if s.Endpoint != nil {
		status.InSync = new(s.registered(p) && p.Hash == s.policy.File().Hash && !slices.ContainsFunc(s.missing(), func(right string) bool {
			return strings.HasSuffix(right, "webhookconfigurations") && !strings.HasPrefix(right, "delete")
		}))
	}
	status.Degraded = map[string]int{missingRights: len(s.missing()), oversizedCondition: len(p.Oversized()), contestedRegistration: 0}
	if s.keeper.Rival() != "" {
		status.Degraded[contestedRegistration] = 1
	}
	if keeper := s.overrides.Load(); keeper != nil {
		found := keeper.Status()
		status.OverridePolicy = string(found.State)
		if found.State != override.Off {
			status.NeedGuard = map[string]int{"pattern": len(override.Patterns(p)), "contested": found.Contested}
		}
	} else if status.Leader && s.Endpoint == nil {
		status.OverridePolicy = string(override.Off)
	}
	if namespaces != nil && namespaces.Listed() {
		status.Managed = map[policy.Role]int{policy.InstallRole: 0, policy.ClusterRole: 0, policy.ExecutionRole: 0}
		unlabelled, ancestors := p.Uncovered(namespaces.Items())
		status.Uncovered = map[string]int{"unlabelled": len(unlabelled), "ancestor": len(ancestors)}
		status.HeldMembers = s.heldMembers(p, namespaces.Items())
		for _, namespace := range namespaces.Items() {
			if role, _ := p.Role(namespace); role != "" {
				status.Managed[role]++
			}
		}
	}
	return status
}

// registered is true if the stored webhooks are the ones for the policy, or are someone else's to keep.
func (s *server) registered(p *policy.Policy) bool {
	return s.Endpoint == nil || s.keeper.InSync(p, *s.Endpoint)
}
