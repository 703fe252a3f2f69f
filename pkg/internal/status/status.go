// Package status says what a guard protects now, from read-only calls.
package status

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/health"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Status is what the command prints as JSON.
type Status struct {
	Guard Guard       `json:"guard"`
	Site  policy.Site `json:"site,omitempty"`
	Rules []Rule      `json:"rules"`
	// Members is nil unless the Clusters could be listed.
	Members    *Members         `json:"members,omitempty"`
	Namespaces []Namespace      `json:"namespaces"`
	Keys       []Key            `json:"excludedKeys"`
	Attention  []health.Finding `json:"attention"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`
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

func (s *Status) attend(problem, detail, remedy string) {
	s.Attention = append(s.Attention, health.Finding{Problem: problem, Detail: detail, Remedy: remedy})
}

// AddPolicy adds all that depends on the config. The policy should hold the discovered names.
func (s *Status) AddPolicy(ctx context.Context, client *cluster.Client, p *policy.Policy) error {
	state := &policy.State{Discovered: p.Discovered, Namespaces: map[string]*policy.Object{}}
	err := client.Objects(cluster.Namespaces).Each(ctx, "", func(namespace *policy.Object) {
		namespace.Kind, state.Namespaces[namespace.Name] = "Namespace", namespace
	}, func() error { return nil })
	if err != nil {
		return err
	}
	p, s.Site = p.WithTreesOf(state.Namespaces), p.Site
	s.addRules(p)
	s.addNamespaces(p, state.Namespaces)
	s.addKeys(ctx, client, p)
	check := health.Check{
		Client: client, Policy: p, State: state,
		Report: func(f health.Finding) { s.Attention = append(s.Attention, f) },
		Note:   func(note string) { s.Notes = append(s.Notes, note) },
	}
	err = check.Run(ctx)
	s.addMembers(p, state, check.ClustersErr)
	return err
}

func (s *Status) addRules(p *policy.Policy) {
	for _, name := range policy.Rules {
		mode := "Off"
		if p.Enables(name) {
			mode = cmp.Or(string(p.ActionOf(name)), "On")
		}
		s.Rules = append(s.Rules, Rule{name, mode})
	}
	if oversized := p.Oversized(); len(oversized) > 0 {
		s.attend("oversized-condition", "the match condition of "+policy.Enumerate(oversized)+" is too long, so the guard is called for every such request, and fails open", shortenLists)
	}
}

const shortenLists = "in the config, replace many names with one pattern"

func (s *Status) addNamespaces(p *policy.Policy, byName map[string]*policy.Object) {
	var namespaces []*policy.Object
	var mislabelled []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		namespace := byName[name]
		if namespace.Terminating {
			continue
		}
		namespaces = append(namespaces, namespace)
		if role, reason := p.Role(namespace); role != "" {
			s.Namespaces = append(s.Namespaces, Namespace{name, string(role), reason, namespace.Unlocked()})
		} else if reason, protected := p.Protects(namespace); protected {
			s.Namespaces = append(s.Namespaces, Namespace{name, "protected", reason, namespace.Unlocked()})
		}
		if len(p.LabelEdits(namespace)) > 0 {
			mislabelled = append(mislabelled, name)
		}
	}
	if len(mislabelled) > 0 {
		s.attend("namespace-labels", "the guard's labels are wrong on "+policy.Enumerate(mislabelled), "with the guard running, run: karmada-guard audit --fix")
	}
	unlabelled, ancestors := p.Uncovered(namespaces)
	if len(unlabelled) > 0 {
		s.attend("uncovered-namespaces", "the match conditions cannot hold every name, so these are open until they are labelled: "+policy.Enumerate(unlabelled), "run: karmada-guard audit --fix")
	}
	if len(ancestors) > 0 {
		s.attend("uncovered-ancestors", "the match conditions cannot hold every name, so these are open while the guard is down: "+policy.Enumerate(ancestors),
			"add a pattern for them to namespaces.protect")
	}
}

func (s *Status) addMembers(p *policy.Policy, state *policy.State, err error) {
	switch {
	case apierrors.IsForbidden(err):
		s.Notes = append(s.Notes, "the members were not checked: "+err.Error())
	case err != nil:
		s.attend("cluster-api-unavailable", fmt.Sprintf("the Clusters cannot be listed (%v), so Karmada is at a standstill and unjoins are refused", err),
			"bring karmada-aggregated-apiserver back; for the cause, run: kubectl describe apiservice "+policy.ClusterAPIService)
	case state.Clusters != nil:
		s.Members = &Members{Total: len(state.Clusters)}
		for _, namespace := range s.Namespaces {
			member := state.Clusters[strings.TrimPrefix(namespace.Name, policy.ExecutionPrefix)]
			if namespace.Role == string(policy.ExecutionRole) && !namespace.Unlocked && member != nil && (!member.Terminating || p.Holds(state.Namespaces[namespace.Name], member)) {
				s.Members.Covered++
			}
		}
	}
}
