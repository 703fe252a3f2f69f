// Package copiers holds a copier's settings against the cluster, for audit and verify.
package copiers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Setup is what the cluster has of a copier.
type Setup struct {
	Served []cluster.Served
	// Unserved says what is wrong with each of the other resources.
	Unserved []error
	// Users are the names that the copier may write as: those spelt out, and the ServiceAccounts that match.
	Users []string
	// NoAccount is true if its users are all ServiceAccounts, and none of them exists.
	NoAccount bool
}

// Inspect does without the ServiceAccounts if it may not list them.
func Inspect(ctx context.Context, client *cluster.Client, c *policy.Copier) (setup Setup, err error) {
	if setup.Served, setup.Unserved, err = client.Resolve(ctx, c.Resources...); err != nil {
		return Setup{}, err
	}
	err = client.Objects(karmada.ServiceAccounts).MetadataOnly().Each(ctx, "", func(account *policy.Object) {
		if user := policy.ServiceAccountPrefix + account.Namespace + ":" + account.Name; c.Users.Matches(user) {
			setup.Users = append(setup.Users, user)
		}
	}, func() error { return nil })
	if err != nil && !apierrors.IsForbidden(err) {
		return Setup{}, err
	}
	setup.NoAccount = err == nil && len(setup.Users) == 0
	for _, user := range c.Users.List() {
		setup.NoAccount = setup.NoAccount && strings.HasPrefix(user.Text, policy.ServiceAccountPrefix)
		if !strings.Contains(user.Text, "*") && !slices.Contains(setup.Users, user.Text) {
			setup.Users = append(setup.Users, user.Text)
		}
	}
	return setup, nil
}

// NoAccount words that fault.
func NoAccount(c *policy.Copier) string {
	var users []string
	for _, user := range c.Users.List() {
		users = append(users, user.Text)
	}
	return fmt.Sprintf("no ServiceAccount is %s", message.Enumerate(users))
}

// WrongUser is the remedy for it.
func WrongUser(c *policy.Copier) string {
	return fmt.Sprintf("set %s to the account that %s runs as; until then, the guard does not see its copies", c.Path, c.Name)
}
