package harness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// User returns a client config and a kubeconfig file for a user with no rights of its own.
func (s *APIServer) User(name string, groups ...string) (*rest.Config, string, error) {
	user, err := s.env.AddUser(envtest.User{Name: name, Groups: groups}, &rest.Config{QPS: -1, WarningHandler: s.Warnings})
	if err != nil {
		return nil, "", err
	}
	content, err := user.KubeConfig()
	if err != nil {
		return nil, "", err
	}
	dir, err := os.MkdirTemp(s.Dir, "user-")
	if err != nil {
		return nil, "", err
	}
	path := filepath.Join(dir, "kubeconfig")
	return user.Config(), path, os.WriteFile(path, content, 0o600)
}

// Grant applies what 'print rbac' writes for the replica, and makes that all the rights it has.
func (s *APIServer) Grant(ctx context.Context, g *Guard) error {
	binary, err := Binary()
	if err != nil {
		return err
	}
	args := []string{"print", "rbac", "--config", g.ConfigFile}
	if len(g.Args) > 0 && g.Args[0] == "--register=false" {
		args = append(args, g.Args[0])
	}
	rights, err := Output(exec.CommandContext(ctx, binary, args...))
	if err != nil {
		return err
	}
	if _, err := s.Kubectl(ctx, rights, "apply", "--validate=false", "-f", "-"); err != nil {
		return err
	}
	if _, g.Kubeconfig, err = s.User("karmada-guard"); err != nil {
		return err
	}
	// The authorizer reads from a cache, and the Lease's binding came last.
	return Await(ctx, Patience, func() error {
		review, err := s.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: "karmada-guard", ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: "kube-system", Verb: "create", Group: "coordination.k8s.io", Resource: "leases",
			}},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			return errors.New("the rights are not in force")
		}
		return err
	})
}
