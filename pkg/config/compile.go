package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// normalize gives configs with the same effect the same form. Every default is spelt out,
// so that a release with other defaults reads a published config as it was meant.
func (f *file) normalize() {
	f.resolveProtection()
	f.resolveExclusions()
	for i, given := range f.Copiers {
		f.Copiers[i] = given.withPreset()
	}
	if !f.Accurate.Enabled {
		f.Accurate = defaults().Accurate
	}
	if !f.HNC.Enabled {
		f.HNC = defaults().HNC
	}
}

// compile is told whether the file has exclusions of its own. The default ones may well be idle.
func (f *file) compile(setsExclusions bool) (*policy.Policy, error) {
	f.normalize()
	// Hashing the settings, not the bytes, makes comments and layout irrelevant.
	settings, err := json.Marshal(f, json.Deterministic(true))
	if err != nil {
		return nil, fmt.Errorf("hash the config: %w", err)
	}
	sum := sha256.Sum256(settings)
	n := &f.Namespaces
	p := &policy.Policy{
		Hash:     hex.EncodeToString(sum[:8]),
		Settings: string(settings),
		Site:     f.Site,
		Namespaces: policy.Namespaces{
			Install:   patterns("namespaces.install", n.Install, match.BuiltIn(karmada.InstallNamespace).List()...),
			Cluster:   patterns("namespaces.cluster", n.Cluster, match.BuiltIn(karmada.ClusterNamespace).List()...),
			Ignore:    patterns("namespaces.ignore", n.Ignore),
			Propagate: patterns("namespaces.propagate", n.Propagate),
			Protect:   patterns("namespaces.protect", n.Protect),
			Labels:    n.Labels,
			Deletion:  n.Deletion,
			Discover:  n.Discover,
		},
		Exclusions:   f.Exclusions.compile(),
		Protection:   f.Protection.compile(),
		Objects:      compileObjects(f.Protection.Objects),
		Copiers:      slices.Concat(f.Accurate.compile(rules.Accurate), f.HNC.compile(rules.HNC), f.compileCopiers()),
		NotInherited: f.NotInherited.compile("notInherited"),
	}
	p.Exclusions.Idle = setsExclusions && p.Site == policy.SiteCluster && !p.Exclusions.Exclude.Empty() && len(p.Copiers) == 0
	return p, nil
}

func (f *file) stripsWorks() bool {
	return f.Site == policy.SiteControlPlane && f.Exclusions.Action == policy.Strip
}

func (f *file) resolveExclusions() {
	x, conflicts := &f.Exclusions, policy.Deny
	if x.Action == policy.Warn {
		conflicts = policy.Warn
	}
	x.Conflicts = cmp.Or(x.Conflicts, conflicts)
	x.FixExisting = cmp.Or(x.FixExisting, new(f.stripsWorks()))
}

func (x *exclusions) compile() policy.Exclusions {
	var labels, annotations []match.Pattern
	for i, name := range x.Presets {
		source := fmt.Sprintf("exclusions.presets[%d] (%s)", i, name)
		for _, key := range presets[name].Labels {
			labels = append(labels, match.Pattern{Text: key, Source: source})
		}
		for _, key := range presets[name].Annotations {
			annotations = append(annotations, match.Pattern{Text: key, Source: source})
		}
	}
	return policy.Exclusions{
		Action: x.Action,
		Exclude: policy.KeyPatterns{
			Labels:      patterns("exclusions.labels", x.Labels, labels...),
			Annotations: patterns("exclusions.annotations", x.Annotations, annotations...),
		},
		Keep:           x.Keep.compile("exclusions.keep"),
		FixExisting:    *x.FixExisting,
		FailOpen:       x.FailurePolicy == "Ignore",
		OverridePolicy: x.OverridePolicy,
		Conflicts:      x.Conflicts,
	}
}

func (k *keys) compile(path string) policy.KeyPatterns {
	return policy.KeyPatterns{Labels: patterns(path+".labels", k.Labels), Annotations: patterns(path+".annotations", k.Annotations)}
}

func patterns(path string, texts []string, implied ...match.Pattern) match.Patterns {
	for i, text := range texts {
		implied = append(implied, match.Pattern{Text: text, Source: fmt.Sprintf("%s[%d]", path, i)})
	}
	return match.NewPatterns(implied...)
}
