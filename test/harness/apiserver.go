// Package harness runs a real etcd, kube-apiserver and guard on loopback, for
// the tests, the demo and the benchmarks.
package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Patience is how long the harness waits for anything that should be quick.
const Patience = 30 * time.Second

// APIServer is a kube-apiserver with stand-in CRDs, and clients in system:masters.
type APIServer struct {
	*kubernetes.Clientset
	Dynamic dynamic.Interface
	Config  *rest.Config
	// Kubeconfig is the administrator's, and Dir a folder that Stop removes.
	Kubeconfig, Dir string
	Warnings        *Warnings

	env       *envtest.Environment
	afterStop []func()
}

// Root returns the folder that holds go.mod.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// SetLogger is not safe for tests that start in parallel.
var silenceEnvtest = sync.OnceFunc(func() { ctrllog.SetLogger(logr.Discard()) })

// StartAPIServer starts etcd and kube-apiserver. Each flag is name=value.
func StartAPIServer(flags ...string) (_ *APIServer, err error) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		return nil, errors.New("KUBEBUILDER_ASSETS must name a folder with etcd and kube-apiserver; 'make test' fetches them")
	}
	silenceEnvtest()
	s := &APIServer{Warnings: &Warnings{}, env: &envtest.Environment{
		CRDDirectoryPaths:        []string{filepath.Join(Root(), "test", "harness", "crds")},
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: Patience},
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 2 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
	}}
	if s.Dir, err = os.MkdirTemp("", "karmada-guard-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Stop())
		}
	}()
	s.env.ControlPlane.Etcd = &envtest.Etcd{DataDir: s.etcdDir()}
	server := s.env.ControlPlane.GetAPIServer()
	// With a folder of its own, the server keeps its certificate through a restart.
	server.CertDir = s.Dir
	// Without this, open watches hold up a stop for a minute.
	server.Configure().Set("shutdown-watch-termination-grace-period", "1s")
	// Otherwise it looks for an address on the default route, which a machine may lack.
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		server.Configure().Set(name, value)
	}

	if s.Config, err = s.env.Start(); err != nil {
		return nil, fmt.Errorf("start the API server: %w", err)
	}
	s.Config.WarningHandler = s.Warnings
	s.Config.QPS = -1
	if s.Clientset, err = kubernetes.NewForConfig(s.Config); err != nil {
		return nil, err
	}
	if s.Dynamic, err = dynamic.NewForConfig(s.Config); err != nil {
		return nil, err
	}
	s.Kubeconfig = filepath.Join(s.Dir, "admin.kubeconfig")
	return s, os.WriteFile(s.Kubeconfig, s.env.KubeConfig, 0o600)
}

// Stop ends both processes and removes their files.
func (s *APIServer) Stop() error {
	for _, stop := range s.afterStop {
		defer stop()
	}
	return errors.Join(s.env.Stop(), os.RemoveAll(s.Dir))
}

// IsOldest is true for Kubernetes 1.30, the oldest that the guard supports.
func (s *APIServer) IsOldest() bool {
	version, err := s.ServerVersion()
	return err == nil && version.Minor == "30"
}

// EtcdURL is where etcd serves.
func (s *APIServer) EtcdURL() string { return s.env.ControlPlane.Etcd.URL.String() }

// Halt stops kube-apiserver alone, until Resume.
func (s *APIServer) Halt() error { return s.env.ControlPlane.APIServer.Stop() }

// Resume starts kube-apiserver again, at the same address.
func (s *APIServer) Resume() error { return s.env.ControlPlane.APIServer.Start() }

// CreateNamespace returns the namespace as stored.
func (s *APIServer) CreateNamespace(ctx context.Context, name string, labels map[string]string) (*corev1.Namespace, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	return s.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
}

// Await repeats check until it returns nil, and otherwise returns its last error.
func Await(ctx context.Context, limit time.Duration, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, limit, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("gave up after %s: %w", limit, errors.Join(last, ctx.Err()))
	}
	return nil
}

// Kubectl runs kubectl as the administrator, and returns its standard output.
func (s *APIServer) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	args = append([]string{"--kubeconfig", s.Kubeconfig, "--cache-dir", filepath.Join(s.Dir, "cache")}, args...)
	cmd := exec.CommandContext(ctx, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Output(cmd)
}
