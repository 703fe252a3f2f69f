package karmada

import (
	"cmp"
	"slices"
)

// BindingStatus is what the scheduler has noted, and what came of each Work.
type BindingStatus struct {
	ObservedGeneration int64       `json:"schedulerObservedGeneration"`
	LastScheduledTime  string      `json:"lastScheduledTime"`
	AffinityName       string      `json:"schedulerObservingAffinityName"`
	Conditions         []Condition `json:"conditions"`
	Copies             []Copy      `json:"aggregatedStatus"`
}

// Condition is one of a binding's. Since is in RFC 3339.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Message string `json:"message"`
	Since   string `json:"lastTransitionTime"`
}

// Copy is the state of a binding's object on one member. Failure is empty until Karmada has tried to apply it.
type Copy struct {
	Member  string `json:"clusterName"`
	Applied bool   `json:"applied"`
	Failure string `json:"appliedMessage"`
}

// FullyApplied is the condition that is true while every member has applied its copy.
const FullyApplied = "FullyApplied"

// Failed returns the condition of that type if it is false, or else nil.
func (s *BindingStatus) Failed(conditionType string) *Condition {
	if i := slices.IndexFunc(s.Conditions, func(c Condition) bool { return c.Type == conditionType && c.Status == "False" }); i >= 0 {
		return &s.Conditions[i]
	}
	return nil
}

// SchedulingFailure is empty unless the scheduler has tried and failed.
func (s *BindingStatus) SchedulingFailure() string {
	if failed := s.Failed("Scheduled"); failed != nil {
		return cmp.Or(failed.Message, "no reason given")
	}
	return ""
}
