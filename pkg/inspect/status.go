package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// Status is what the command prints as JSON.
type Status struct {
	// Namespace is empty for the status of the whole cluster. Guard is nil if this user may not read its state.
	Namespace string      `json:"namespace,omitempty"`
	Guard     *Guard      `json:"guard,omitempty"`
	Site      policy.Site `json:"site,omitempty"`
	Rules     []Rule      `json:"rules"`
	// Members is nil unless the Clusters could be listed.
	Members    *Members        `json:"members,omitempty"`
	Namespaces []Namespace     `json:"namespaces"`
	Objects    []ListedObjects `json:"protectedObjects,omitempty"`
	Keys       []Key           `json:"excludedKeys"`
	Attention  []Finding       `json:"attention"`
	// Notes say what could not be looked at, and what may be meant.
	Notes []string `json:"notes,omitempty"`
	// NotChecked says what the report does not cover, and what would.
	NotChecked []string `json:"notChecked"`

	// leftOut counts the notes of each problem.
	leftOut map[string]int
}

// Guard is the state of the guard itself.
type Guard struct {
	// Alive is true while a replica holds the Lease.
	Alive             bool      `json:"alive"`
	Registered        bool      `json:"registered"`
	Paused            bool      `json:"paused,omitempty"`
	Leader            string    `json:"leader,omitempty"`
	Version           string    `json:"version,omitempty"`
	ConfigHash        string    `json:"configHash,omitempty"`
	CertificateExpiry time.Time `json:"certificateExpiry,omitzero"`
}

// Rule is one of the policy's. Its mode is an action, On if it has no modes, or Off.
type Rule struct {
	Name policy.Rule `json:"name"`
	Mode string      `json:"mode"`
}

// Members counts the Clusters, and those for which the guard would refuse to delete the execution space.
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

// StatusOf runs the checks on a snapshot from ReadWithGuard or ReadNamespace. With an error, the Status holds what could be found.
func StatusOf(ctx context.Context, snapshot *Snapshot) (*Status, error) {
	s := &Status{Namespace: snapshot.namespace, leftOut: map[string]int{}}
	err := snapshot.runChecks(ctx, inStatus, observer{onFinding: s.add})
	slices.SortStableFunc(s.Attention, byUrgency)
	if g := snapshot.guard; g != nil {
		s.Guard = &Guard{
			Alive: g.leader != "", Registered: g.Complete(), Paused: g.Paused(),
			Leader: g.leader, Version: g.report.Version, ConfigHash: g.Hash(),
		}
		s.Guard.CertificateExpiry, _ = g.Certificate(snapshot.client.Now())
	}
	if err != nil && !errors.Is(err, ErrIncomplete) {
		s.add(Finding{Problem: Unknown, Detail: "the checks did not run", Remedy: err.Error()})
	} else if p := snapshot.Policy; snapshot.hasConfig() {
		s.Site, s.Rules, s.Namespaces = p.Site, ruleModes(p), protectedNamespaces(snapshot)
		s.Objects, s.Members = summariseEntries(snapshot), countMembers(snapshot)
		if s.Namespace == "" {
			s.Keys = excludedKeys(snapshot)
		}
	}
	s.NotChecked = s.notChecked(snapshot)
	return s, err
}

func (s *Status) add(f Finding) {
	if f.isNote {
		s.Notes = append(s.Notes, f.Detail)
		s.leftOut[f.Problem]++
	} else {
		s.Attention = append(s.Attention, f)
	}
}

// IsSettled is false if something looks wrong, but may yet pass by itself.
func (s *Status) IsSettled() bool { return s.leftOut[tooRecent] == 0 }

func (s *Status) notChecked(snapshot *Snapshot) (gaps []string) {
	if s.Guard == nil {
		gaps = append(gaps, "whether the guard is running (this user may not read its state)")
	}
	if count := s.leftOut[Unknown]; count > 0 {
		gaps = append(gaps, fmt.Sprintf("%d for lack of rights (see the notes)", count))
	}
	if !s.IsSettled() {
		gaps = append(gaps, "the last few seconds' changes (run status again)")
	}
	if !snapshot.hasConfig() {
		gaps = append(gaps, "all that depends on the config (give --config)")
	}
	switch p := snapshot.Policy; {
	case s.Namespace != "":
		return append(gaps, "the members, and all else outside this namespace (an administrator's status has those)")
	case p == nil:
	case p.OnControlPlane():
		gaps = append(gaps, "most Works, and the templates (run audit)")
	case len(p.Copiers) > 0:
		gaps = append(gaps, "the copies (run audit)")
	}
	return append(gaps, "whether the API server reaches the guard (run verify)")
}

func ruleModes(p *policy.Policy) (all []Rule) {
	for _, name := range rules.Names {
		mode := "Off"
		if rules.Enabled(p, name) {
			mode = cmp.Or(string(rules.ActionOf(p, name)), "On")
		}
		all = append(all, Rule{name, mode})
	}
	return all
}

func protectedNamespaces(s *Snapshot) (all []Namespace) {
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

func countMembers(s *Snapshot) *Members {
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

func isCovered(s *Snapshot, member *karmada.Cluster) bool {
	space := s.State.Namespaces[karmada.ExecutionPrefix+member.Name]
	if space == nil || space.Terminating || space.Unlocked() {
		return false
	}
	if role, _ := s.Policy.Role(space); role != policy.ExecutionRole || !s.guard.Enforcing() {
		return false
	}
	if member.Terminating {
		return s.Policy.HoldsMembers()
	}
	return s.Policy.Namespaces.Deletion == policy.Deny
}
