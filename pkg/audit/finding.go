// Package audit finds what admission never saw, because it predates the guard
// or its config, and repairs what an empty patch can.
package audit

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Problem is a kind of finding.
type Problem string

// The problems, besides those of package health.
const (
	wrongLabels          Problem = "namespace-labels"
	excludedKeys         Problem = "excluded-keys"
	inheritedKeys        Problem = "inherited-keys"
	propagatedNamespace  Problem = "propagated-namespace"
	deliveredCredentials Problem = "join-credentials"
	wrongCopier          Problem = "copier-setup"
	idleOptOut           Problem = "idle-opt-out"
)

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

const byFix = "with the guard running, run audit --fix"

func about(problem Problem, object *policy.Object, detail, remedy string) Finding {
	return Finding{Problem: problem, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Detail: detail, Remedy: remedy}
}

func describeLabels(edits []policy.Edit) string {
	parts := make([]string, len(edits))
	for i, edit := range edits {
		if parts[i] = fmt.Sprintf("lacks %s=%s", edit.Key, edit.Value); edit.Remove {
			parts[i] = "should not have " + edit.Key
		}
	}
	return strings.Join(parts, ", ")
}
