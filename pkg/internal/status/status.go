// Package status says what a guard protects now, from read-only calls.
package status

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/internal/health"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Status is what the command prints as JSON.
type Status struct {
	Guard Guard       `json:"guard"`
	Site  policy.Site `json:"site,omitempty"`
	Rules []Rule      `json:"rules"`
	// Members is nil unless the Clusters could be listed.
	Members    *Members          `json:"members,omitempty"`
	Namespaces []Namespace       `json:"namespaces"`
	Keys       []Key             `json:"excludedKeys"`
	Attention  []finding.Finding `json:"attention"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`
}

// Guard is the state of the guard itself.
type Guard struct {
	// Alive is true while a replica holds the Lease.
	Alive      bool   `json:"alive"`
	Registered bool   `json:"registered"`
	Leader     string `json:"leader,omitempty"`
	// Version is empty for release 0.1.0, which does not report it.
	Version           string    `json:"version,omitempty"`
	ConfigHash        string    `json:"configHash,omitempty"`
	CertificateExpiry time.Time `json:"certificateExpiry,omitzero"`
}

// Rule is one of the policy's. Its mode is an action, On if it has no modes, or Off.
type Rule struct {
	Name policy.Rule `json:"name"`
	Mode string      `json:"mode"`
}

// Members counts the Clusters, and those whose execution space is protected.
type Members struct {
	Total   int `json:"total"`
	Covered int `json:"covered"`
}

// Namespace is a managed one or, with the role "protected", one of namespaces.protect.
type Namespace struct {
	Name     string `json:"name"`
	Role     string `json:"role"`
	Reason   string `json:"reason"`
	Unlocked bool   `json:"unlocked,omitempty"`
}

// Of runs the checks on a snapshot that has its Guard. With an error, the Status holds what could be found.
func Of(ctx context.Context, snapshot *health.Snapshot) (*Status, error) {
	s, g := &Status{}, snapshot.Guard
	err := snapshot.Run(ctx, health.Status, health.Observer{Report: s.add})
	s.Guard = Guard{Alive: g.Leader != "", Registered: g.Complete(), Leader: g.Leader, Version: g.Report.Version, ConfigHash: g.Hash()}
	s.Guard.CertificateExpiry, _ = g.Certificate()
	if p := snapshot.Policy; p != nil && (err == nil || errors.Is(err, health.ErrIncomplete)) {
		s.Site, s.Rules, s.Namespaces = p.Site, rules(p), namespaces(snapshot)
		s.Keys, s.Members = keys(snapshot), members(snapshot)
	}
	return s, err
}

func (s *Status) add(f finding.Finding) {
	if f.Note {
		s.Notes = append(s.Notes, f.Detail)
	} else {
		s.Attention = append(s.Attention, f)
	}
}

func rules(p *policy.Policy) (all []Rule) {
	for _, name := range policy.Rules {
		mode := "Off"
		if p.Enables(name) {
			mode = cmp.Or(string(p.ActionOf(name)), "On")
		}
		all = append(all, Rule{name, mode})
	}
	return all
}

func namespaces(s *health.Snapshot) (all []Namespace) {
	for _, namespace := range s.Namespaces {
		if namespace.Terminating {
			continue
		}
		if role, reason := s.Policy.Role(namespace); role != "" {
			all = append(all, Namespace{namespace.Name, string(role), reason, namespace.Unlocked()})
		} else if reason, protected := s.Policy.Protects(namespace); protected {
			all = append(all, Namespace{namespace.Name, "protected", reason, namespace.Unlocked()})
		}
	}
	return all
}

func members(s *health.Snapshot) *Members {
	if s.Clusters == nil {
		return nil
	}
	counts := &Members{Total: len(s.Clusters)}
	for _, member := range s.Clusters {
		if isCovered(s, member) {
			counts.Covered++
		}
	}
	return counts
}

func isCovered(s *health.Snapshot, member *policy.Member) bool {
	space := s.State.Namespaces[policy.ExecutionPrefix+member.Name]
	if space == nil || space.Terminating || space.Unlocked() {
		return false
	}
	role, _ := s.Policy.Role(space)
	return role == policy.ExecutionRole && (!member.Terminating || s.Policy.Holds(space, member))
}
