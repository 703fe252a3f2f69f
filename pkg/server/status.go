package server

import (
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
		status.InSync = new(s.keeper.InSync(p, *s.Endpoint))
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
		status.HeldMembers = s.heldMembers(p, namespaces.Items())
		for _, namespace := range namespaces.Items() {
			if role, _ := p.Role(namespace); role != "" {
				status.Managed[role]++
			}
		}
	}
	return status
}
