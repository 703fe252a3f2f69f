package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const aboutDiscovery = "whether Karmada's APIService or a Cluster refers to the namespace"

// offline answers as an empty cluster would, and notes what it was asked.
type offline struct {
	policy.State
	asked []string
}

func (o *offline) note(question string) {
	if !slices.Contains(o.asked, question) {
		o.asked = append(o.asked, question)
	}
}

func (o *offline) dependence() Result {
	return Result{Outcome: depends, Detail: "depends on live state: " + strings.Join(o.asked, "; ")}
}

func (o *offline) ClusterIsLive(name string) (bool, error) {
	o.note(fmt.Sprintf("whether Cluster %q exists and is not terminating", name))
	return false, nil
}

func (o *offline) SystemAccounts(string) ([]string, error) {
	o.note("whether this cluster is still joined")
	return nil, nil
}

func (o *offline) Namespace(name string) (*policy.Object, error) {
	o.note(fmt.Sprintf("the metadata of namespace %q", name))
	return nil, nil
}

func (o *offline) Remembered() (policy.Discovered, error) {
	o.note(aboutDiscovery)
	return policy.Discovered{}, nil
}

func (o *offline) Labelled(string, string) ([]*policy.Object, error) {
	o.note("whether the namespace has others below it")
	return nil, nil
}

func (o *offline) SubNamespace(_, name string) (policy.Declaration, error) {
	return o.Hierarchy(name)
}

func (o *offline) Hierarchy(namespace string) (policy.Declaration, error) {
	o.note(fmt.Sprintf("which keys namespace %q declares", namespace))
	return policy.Declaration{}, nil
}

func (o *offline) Cluster(name string) (*karmada.Cluster, error) {
	_, err := o.ClusterIsLive(name)
	return nil, err
}

func (o *offline) ReferredTo(karmada.Reference) (bool, error) {
	o.note("whether a Cluster refers to the Secret")
	return false, nil
}

// MissingClusters takes none for missing, or every policy that names a member would draw a warning.
func (o *offline) MissingClusters(names []string) (missing, live []string, err error) {
	o.note("whether these are joined Clusters: " + message.Enumerate(names))
	return nil, names, nil
}

func (o *offline) PolicyIsUnlocked(karmada.Reference) (bool, error) {
	o.note("whether the propagation policy is unlocked")
	return false, nil
}

func (o *offline) HasWorks(namespace string) (bool, error) {
	o.note(fmt.Sprintf("whether namespace %q holds Works", namespace))
	return true, nil
}

func (o *offline) Find(policy.Search) ([]*policy.Object, error) {
	o.note("whether protected objects would go with it")
	return nil, nil
}

func (o *offline) Work(at karmada.Reference) (*policy.Object, error) {
	o.note(fmt.Sprintf("whether Karmada still wants Work %q, or its member is leaving", at.Name))
	return nil, nil
}

func (o *offline) WorksOf(binding *policy.Object, _ string) ([]*policy.Object, error) {
	o.note(fmt.Sprintf("the Works of binding %q", binding.Name))
	return nil, nil
}
