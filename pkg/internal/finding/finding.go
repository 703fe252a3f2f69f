// Package finding has the one type in which status, audit and the running guard describe a problem.
package finding

import (
	"context"
	"time"
)

const (
	// Unknown is the problem of a check that could not run.
	Unknown = "unknown"
	// TooRecent is that of the note which names the findings that have yet to last.
	TooRecent = "too-recent"
)

// Finding is one thing that needs attention.
type Finding struct {
	Problem   string `json:"problem"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Detail    string `json:"detail"`
	// Members are the clusters that it is about.
	Members []string `json:"members,omitempty"`
	// Remedy ends with its command, if it has one.
	Remedy string `json:"remedy"`

	// Note marks what is worth knowing, but changes no exit code. Only its Detail is shown.
	Note bool `json:"-"`
	// Since is set for a state that ordinary work passes through. It is a finding only once it has lasted.
	Since time.Time `json:"-"`
	// Repair is what audit --fix does. Where it is nil, WhyNoRepair may say what the config would need.
	Repair      func(context.Context) error `json:"-"`
	WhyNoRepair string                      `json:"-"`
}

// Object is empty for a finding that is about none.
func (f Finding) Object() string {
	switch {
	case f.Kind == "":
		return ""
	case f.Namespace == "":
		return f.Kind + " " + f.Name
	}
	return f.Kind + " " + f.Namespace + "/" + f.Name
}
