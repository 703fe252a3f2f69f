// Package audit finds what admission never saw, because it predates the guard
// or its config, and repairs what an empty patch can.
package audit

import "github.com/karmada-guard/karmada-guard/pkg/internal/finding"

// Problem is a kind of finding.
type Problem string

// Finding is one thing that is wrong. Its JSON form is the output of audit.
type Finding struct {
	Problem   Problem `json:"problem"`
	Kind      string  `json:"kind"`
	Namespace string  `json:"namespace,omitempty"`
	Name      string  `json:"name"`
	Detail    string  `json:"detail"`
	// Members are the clusters that a copy has reached.
	Members []string `json:"members,omitempty"`
	Remedy  string   `json:"remedy"`
	// Fixed and FixError are the outcome of a repair, if one was called for.
	Fixed    bool   `json:"fixed,omitempty"`
	FixError string `json:"fixError,omitempty"`
}

// released gives a finding the type that audit has exported.
func released(f finding.Finding, fixed bool, fixError string) Finding {
	return Finding{
		Problem: Problem(f.Problem), Kind: f.Kind, Namespace: f.Namespace, Name: f.Name,
		Detail: f.Detail, Members: f.Members, Remedy: f.Remedy, Fixed: fixed, FixError: fixError,
	}
}
