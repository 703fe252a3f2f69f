package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Header is the smallest valid config. Tests give only what follows it.
const Header = "apiVersion: karmada-guard.io/v1alpha1\nkind: GuardConfiguration\n"

// Guard is one replica: the built binary, with its files and addresses.
type Guard struct {
	*Process
	CA                           *CA
	ConfigFile, CertDir          string
	WebhookAddress, ProbeAddress string
	MetricsAddress               string
	Kubeconfig                   string
	// Args are added to serve's. They hold --url, unless a test replaces it.
	Args []string
	// Binary is empty for the built one.
	Binary string
}

// NewGuard prepares a replica for the server, without starting it.
func (s *APIServer) NewGuard(config string) (*Guard, error) {
	return NewGuard(s.Dir, s.Kubeconfig, config)
}

// NewGuard prepares a replica for any API server, with its files below the folder.
func NewGuard(folder, kubeconfig, config string) (*Guard, error) {
	dir, err := os.MkdirTemp(folder, "guard-")
	if err != nil {
		return nil, err
	}
	g := &Guard{ConfigFile: filepath.Join(dir, "config", "config.yaml"), CertDir: filepath.Join(dir, "certs"), Kubeconfig: kubeconfig}
	for _, address := range []*string{&g.WebhookAddress, &g.ProbeAddress, &g.MetricsAddress} {
		if *address, err = FreeAddress(); err != nil {
			return nil, err
		}
	}
	g.Args = []string{"--url=" + g.URL()}
	ca, err := NewCA()
	if err != nil {
		return nil, err
	}
	return g, errors.Join(g.SetConfig(config), g.SetCertificate(ca))
}

// URL is where the replica itself listens.
func (g *Guard) URL() string { return "https://" + g.WebhookAddress }

// SetConfig replaces the config as a kubelet would.
func (g *Guard) SetConfig(config string) error {
	return Project(filepath.Dir(g.ConfigFile), map[string][]byte{filepath.Base(g.ConfigFile): []byte(Header + config)})
}

// SetCertificate gives the replica a new certificate from the CA.
func (g *Guard) SetCertificate(ca *CA, names ...string) error {
	files, err := ca.Issue(names...)
	if err != nil {
		return err
	}
	g.CA = ca
	return Project(g.CertDir, files)
}

// Start returns once the replica is ready. It may be called again after a stop.
func (g *Guard) Start(ctx context.Context) error {
	binary, err := Binary()
	if err != nil {
		return err
	}
	// The new process replaces this one's output, which a test looks at only in the end.
	if g.Process != nil && strings.Contains(g.Output(), "DATA RACE") {
		return fmt.Errorf("the race detector has reported:\n%s", g.Output())
	}
	cmd := exec.Command(cmp.Or(g.Binary, binary), slices.Concat([]string{
		"serve", "--config", g.ConfigFile, "--cert-dir", g.CertDir, "--kubeconfig", g.Kubeconfig, "--shutdown-delay=0s",
		"--webhook-bind-address", g.WebhookAddress, "--health-probe-bind-address", g.ProbeAddress, "--metrics-bind-address", g.MetricsAddress,
	}, g.Args)...)
	if g.Process, err = StartProcess(cmd); err != nil {
		return err
	}
	var exited error
	err = Await(ctx, Patience, func() error {
		if !g.Running() {
			exited = errors.Join(errors.New("the guard ended"), g.Wait())
			return nil
		}
		return Probe(ctx, "http://"+g.ProbeAddress+"/readyz")
	})
	return errors.Join(err, exited)
}

// Metrics returns a scrape.
func (g *Guard) Metrics(ctx context.Context) (string, error) {
	return get(ctx, "http://"+g.MetricsAddress+"/metrics")
}

// Probe returns nil if the URL answers 200.
func Probe(ctx context.Context, url string) error {
	_, err := get(ctx, url)
	return err
}

func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}
