package status

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Key is one entry of the exclusion list.
type Key struct {
	Field policy.Field `json:"field"`
	Key   string       `json:"key"`
	// Cause is the config entry that lists it.
	Cause string `json:"cause"`
	// DependsOnGuard is true if a copy that has the key needs the guard to be up. Reason says why, or why not.
	DependsOnGuard bool   `json:"dependsOnGuard"`
	Reason         string `json:"reason"`
}

func (s *Status) addKeys(ctx context.Context, client *cluster.Client, p *policy.Policy) {
	copiers := len(p.EnabledCopiers()) > 0
	if p.Site != policy.ControlPlane && !copiers {
		return
	}
	var stored override.Report
	whyNone := override.WhyNone(p)
	if p.Site == policy.ControlPlane {
		var err error
		const byGuard = "a change takes a few seconds; if this lasts, the guard's log says what it lacks; with --register=false, run: karmada-guard print override-policy --config FILE | kubectl apply -f -"
		switch stored, err = override.Inspect(ctx, client.Dynamic, p); {
		case err != nil && whyNone != "":
		case apierrors.IsForbidden(err):
			s.Notes, whyNone = append(s.Notes, err.Error()), "the override policy could not be read"
		case err != nil:
			whyNone = "there is no override policy"
			s.attend("override-policy", err.Error(), "install Karmada's CRDs, or set exclusions.overridePolicy: false")
		case stored.Missing:
			whyNone = "there is no override policy"
			s.attend("override-policy", "there is no "+override.Kind+" "+override.Name+", so Works with excluded keys depend on the guard", byGuard)
		case stored.Outdated:
			whyNone = cmp.Or(whyNone, "the override policy is out of date")
			s.attend("override-policy", override.Kind+" "+override.Name+" is not what the config and the other override policies call for", byGuard)
		}
	}
	for _, field := range policy.Fields {
		for _, pattern := range p.Exclusions.Exclude.For(field).List() {
			wild := strings.Contains(pattern.Text, "*")
			if _, excluded := p.Exclusions.Excludes(field, pattern.Text); !excluded && !wild {
				continue
			}
			key, exact := Key{Field: field, Key: pattern.Text, Cause: pattern.Source, DependsOnGuard: true}, policy.Key{Field: field, Name: pattern.Text}
			switch {
			case p.Exclusions.Action == policy.Warn:
				key.DependsOnGuard, key.Reason = false, "not removed: exclusions.action is Warn"
			case whyNone != "":
				key.Reason = whyNone
			case wild:
				key.Reason = "a pattern"
			case !slices.Contains(stored.Wanted, exact):
				key.Reason = "mentioned by " + stored.Contest(exact)
			case copiers:
				key.Reason = "Karmada removes it, but the copiers do not"
			default:
				key.DependsOnGuard, key.Reason = false, "Karmada removes it"
			}
			s.Keys = append(s.Keys, key)
		}
	}
}
