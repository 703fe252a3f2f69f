package override

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// State is how the policy stands. It is the value of a metric's label.
type State string

// The states. Off is that of a guard that has no policy to keep.
const (
	Off     State = "off"
	Current State = "current"
	Pending State = "pending"

	missingCRD    State = "missing-crd"
	missingRights State = "missing-rights"
	failing       State = "failing"
)

// Status is what the controller found last.
type Status struct {
	State State
	// Contested counts the keys that other override policies contest.
	Contested int
}

// ErrNoCRDs is Explain's error for a missing resource.
var ErrNoCRDs = errors.New("the API server lacks Karmada's CRDs for override policies")

// Explain says what is missing.
func Explain(err error) (State, error) {
	switch {
	case apierrors.IsNotFound(err):
		return missingCRD, ErrNoCRDs
	// A webhook's refusal is a 403 too.
	case apierrors.IsForbidden(err) && !strings.Contains(err.Error(), "denied the request"):
		return missingRights, fmt.Errorf("%w; apply the output of 'karmada-guard print rbac' again", err)
	}
	return failing, err
}
