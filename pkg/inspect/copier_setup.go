package inspect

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

// CopierSetup is what the cluster has of a copier.
type CopierSetup struct {
	Served []cluster.Served
	// Unserved says what is wrong with each of the other resources.
	Unserved []error
	// Users are the names that the copier may write as: those spelt out, and the ServiceAccounts that match.
	Users []string
	// NoAccount is true if its users are all ServiceAccounts, and none of them exists.
	NoAccount bool
}

// ReadCopierSetup does without the ServiceAccounts if it may not list them.
func ReadCopierSetup(ctx context.Context, client *cluster.Client, c *policy.Copier) (setup CopierSetup, err error) {
	if setup.Served, setup.Unserved, err = client.Resolve(ctx, c.Resources...); err != nil {
		return CopierSetup{}, err
	}
	err = client.Objects(karmada.ServiceAccounts).MetadataOnly().Each(ctx, "", func(account *policy.Object) {
		if user := policy.ServiceAccountPrefix + account.Namespace + ":" + account.Name; c.Users.Matches(user) {
			setup.Users = append(setup.Users, user)
		}
	}, nextPage)
	if err != nil && !apierrors.IsForbidden(err) {
		return CopierSetup{}, err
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
