package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// copiersProbe tries each copier that the rule covers.
func copiersProbe(p *policy.Policy, rule policy.Rule) probe {
	covered := slices.DeleteFunc(slices.Clone(p.Copiers), func(c *policy.Copier) bool { return rules.RuleOf(c) != rule })
	run := func(v *verifier, ctx context.Context) error {
		for _, c := range covered {
			if err := v.copier(ctx, c); err != nil {
				return err
			}
		}
		return nil
	}
	return probe{rule: rule, run: run, rights: impersonation(covered)}
}

// impersonation leaves out a name with a star, for which RBAC could only grant every name.
func impersonation(copiers []*policy.Copier) (rights []rules.Right) {
	for _, c := range copiers {
		for _, user := range c.Users.List() {
			resource, name := karmada.Resource{Name: "users"}, user.Text
			if strings.HasPrefix(name, policy.ServiceAccountPrefix) {
				resource, name = karmada.ServiceAccounts, name[strings.LastIndex(name, ":")+1:]
			}
			rights = append(rights, rules.May(karmada.ServiceAccounts, "list")...)
			if name != "" && !strings.Contains(name, "*") {
				rights = append(rights, rules.MayNamed(resource, name, "impersonate")...)
			}
		}
	}
	return rights
}

func (v *verifier) copier(ctx context.Context, c *policy.Copier) error {
	setup, err := inspect.ReadCopierSetup(ctx, v.client, c)
	if err != nil {
		return err
	}
	sample := v.anyCopy(ctx, c, setup)
	switch {
	case len(setup.Unserved) > 0:
		v.fail(c.Rule, setup.Unserved[0].Error(), "a resource of "+c.Name+" is misspelt, or its CRD is missing")
	case setup.NoAccount && sample != nil:
		v.fail(c.Rule, fmt.Sprintf("%s is a copy, but %s", sample, inspect.NoAccount(c)), wrongUser(c))
	case setup.NoAccount && len(setup.Users) == 0:
		v.fail(c.Rule, inspect.NoAccount(c), wrongUser(c))
	case len(setup.Users) == 0:
		v.skip(c.Rule, "its users are patterns, so there is no one to act as")
	default:
		return v.tryCopy(ctx, c, setup, sample)
	}
	return nil
}

func wrongUser(c *policy.Copier) string {
	return c.Name + " is not installed, or its user is wrong; " + inspect.WrongUser(c)
}

// anyCopy looks through one page of each resource, as whoever may: this user, or the controller's.
func (v *verifier) anyCopy(ctx context.Context, c *policy.Copier, setup inspect.CopierSetup) (sample *policy.Object) {
	for _, served := range setup.Served {
		for _, user := range append([]string{""}, setup.Users[:min(1, len(setup.Users))]...) {
			err := v.client.ObjectsOf(served).MetadataOnly().As(user).Each(ctx, c.Selector, func(o *policy.Object) {
				// The webhooks skip kube-system.
				if sample == nil && c.IsCopy(o) && !strings.HasPrefix(o.Namespace, "kube-") && !v.snapshot.IsTerminating(o.Namespace) {
					o.Kind, sample = served.Kind, o
				}
			}, func() error { return errEnough })
			if sample != nil {
				return sample
			}
			if errors.Is(err, errEnough) {
				break
			}
		}
	}
	return nil
}

// tryCopy acts as the controller's user, since the guard looks at no one else's copies.
func (v *verifier) tryCopy(ctx context.Context, c *policy.Copier, setup inspect.CopierSetup, sample *policy.Object) error {
	meta, key := trialKey(v.policy.Exclusions.Exclude, func(o *policy.Object) bool {
		return len(c.Excluded(v.policy, o)) > 0 && !o.Has(c.Unless.Field, c.Unless.Name)
	})
	if key == "" {
		v.skip(c.Rule, "the config excludes no key")
		return nil
	}
	// A controller may have rights only where it has put copies.
	if sample != nil && sample.Namespace != "" {
		meta.Namespace = sample.Namespace
	}
	(&policy.Object{Labels: meta.Labels, Annotations: meta.Annotations}).Keys(c.Marker.Field)[c.Marker.Name] = trialName
	var mayWrite bool
	var notImpersonated error
	for _, user := range setup.Users[:min(len(setup.Users), maxCandidates)] {
		for _, served := range setup.Served {
			trial := manifest{APIVersion: served.APIVersion(), Kind: served.Kind, Metadata: meta}
			answer, err := v.client.ObjectsOf(served).DryRun().As(user).Create(ctx, meta.Namespace, trial.json())
			switch {
			case lacksRights(err, user):
			// Some kinds need more than metadata, and some are in no namespace.
			case apierrors.IsInvalid(err) || apierrors.IsNotFound(err):
				mayWrite = true
			case c.Tree == nil && apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot impersonate"):
				notImpersonated = err
			default:
				return v.judgeCopy(c, served.Kind, key, answer, err)
			}
		}
	}
	switch {
	case notImpersonated != nil:
		v.unknown(c.Rule, "", notImpersonated)
	case mayWrite || len(setup.Served) == 0:
		v.skip(c.Rule, "no object of the configured resources can be made from metadata alone")
	default:
		v.fail(c.Rule, fmt.Sprintf("%s may create none of its resources in namespace %q", message.Enumerate(setup.Users), meta.Namespace), wrongUser(c))
	}
	return nil
}

// lacksRights tells the impersonated user's want of rights from that of whoever runs verify.
func lacksRights(err error, user string) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), fmt.Sprintf("User %q cannot ", user))
}

func (v *verifier) judgeCopy(c *policy.Copier, kind, key string, outcome cluster.Outcome, err error) error {
	return v.judge(expectation{
		rule: c.Rule, attempt: fmt.Sprintf("copying a %s with the key %q", kind, key), action: v.policy.Exclusions.Action,
		edited: func(o *policy.Object) bool { return len(c.Excluded(v.policy, o)) == 0 },
	}, outcome, err)
}
