package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// Unknown is the problem of a check that could not run.
	Unknown = "unknown"
	// tooRecent is that of the note which names the findings that have yet to last.
	tooRecent = "too-recent"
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
	// Deadline is when the loss happens, for one that has yet to.
	Deadline time.Time `json:"deadline,omitzero"`
	// Remedy ends with its command, if it has one.
	Remedy string `json:"remedy"`
	// Fixed and FixError are the outcome of a repair, if audit was to make one.
	Fixed    bool   `json:"fixed,omitzero"`
	FixError string `json:"fixError,omitempty"`

	// isNote marks what is worth knowing, but changes no exit code. Only its Detail is shown.
	isNote bool
	// since is set for a state that ordinary work passes through. It is a finding only once it has lasted.
	since time.Time
	// repair is what audit --fix does. Where it is nil, whyNoRepair may say what the config would need.
	repair      func(context.Context) error
	whyNoRepair string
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

type findings = []Finding

func problem(detail, remedy string) findings { return findings{{Detail: detail, Remedy: remedy}} }

func about(o *policy.Object, detail, remedy string) Finding {
	return Finding{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Detail: detail, Remedy: remedy}
}

func notes(texts ...string) (all findings) {
	for _, text := range texts {
		all = append(all, Finding{isNote: true, Detail: text})
	}
	return all
}

// firstOf is message.Enumerate for texts that are escaped already.
func firstOf(texts []string) string {
	const shown = 5
	if len(texts) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(texts[:shown], ", "), len(texts)-shown)
	}
	return strings.Join(texts, ", ")
}

// ifAny makes one finding about all the names, whose list goes into the detail's %s.
func ifAny(names []string, detail, remedy string) findings {
	if len(names) == 0 {
		return nil
	}
	return problem(fmt.Sprintf(detail, message.Enumerate(names)), remedy)
}

// unknown is only a note if all that is wrong is a lack of rights.
func unknown(what string, err error) Finding {
	return Finding{
		Problem: Unknown,
		Detail:  fmt.Sprintf("%s: %v", what, err),
		Remedy:  "remove the cause and run this again",
		isNote:  isOnlyForbidden(err),
	}
}

func isOnlyForbidden(err error) bool {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		return !slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return !isOnlyForbidden(err) })
	}
	return apierrors.IsForbidden(err)
}
