//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const commandVariable = "E2E_COMMAND"

// settings come from the environment. docs/e2e.md describes them.
type settings struct {
	controlPlane string
	members      [2]string
	// guardAddress is where the API server reaches the guard, and bindAddress where that listens.
	guardAddress, bindAddress string
	// command is empty unless the user supplies one.
	command string
}

func readSettings() (s settings, err error) {
	if os.Getenv("E2E_DESTROY") != "yes" {
		return s, errors.New("this run unjoins both members, which deletes their workloads, and breaks Karmada on purpose; " +
			"if you can afford to lose this fleet, set E2E_DESTROY=yes")
	}
	var errs []error
	kubeconfig := func(variable string) string {
		path := os.Getenv(variable)
		if _, err := os.Stat(fromRoot(path)); path == "" || err != nil {
			errs = append(errs, fmt.Errorf("%s must name a kubeconfig file, and is %q", variable, path))
		}
		return fromRoot(path)
	}
	s.controlPlane = kubeconfig("E2E_KARMADA")
	s.members = [2]string{kubeconfig("E2E_MEMBER1"), kubeconfig("E2E_MEMBER2")}
	for _, program := range []string{"karmadactl", "kubectl"} {
		_, err := exec.LookPath(program)
		errs = append(errs, err)
	}

	loopback, err := harness.FreeAddress()
	s.guardAddress = cmp.Or(os.Getenv("E2E_GUARD_ADDRESS"), loopback)
	s.bindAddress = cmp.Or(os.Getenv("E2E_GUARD_BIND_ADDRESS"), s.guardAddress)
	s.command = os.Getenv(commandVariable)
	return s, errors.Join(append(errs, err)...)
}

// fromRoot reads a relative path as the user meant it, since 'go test' changes the folder.
func fromRoot(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(harness.Root(), path)
}
