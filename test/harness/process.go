package harness

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Binary builds the guard, once a process, and returns its path.
var Binary = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("KARMADA_GUARD_BINARY"); built != "" {
		return built, nil
	}
	path := filepath.Join(Root(), "bin", "karmada-guard")
	build := exec.Command("go", "build", "-o", path, "./cmd/karmada-guard")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the guard: %w\n%s", err, output)
	}
	return path, nil
})

// Process is a running program, with its output.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	output Log
}

// StartProcess starts cmd.
func StartProcess(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // Wait reports the exit code.
	}()
	return p, nil
}

func (p *Process) Write(text []byte) (int, error) { return p.output.Write(text) }

// Output returns all that the program has written so far.
func (p *Process) Output() string { return p.output.String() }

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Running is false once the program has ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal does nothing to a program that has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait returns an error unless the program ends soon, with exit code 0.
func (p *Process) Wait() error {
	select {
	case <-p.exited:
	case <-time.After(2 * Patience):
		p.Kill()
		return fmt.Errorf("%s did not end:\n%s", p.cmd.Path, p.Output())
	}
	if !p.cmd.ProcessState.Success() {
		return fmt.Errorf("%s: %s:\n%s", p.cmd.Path, p.cmd.ProcessState, p.Output())
	}
	return nil
}

// Stop ends the program as a kubelet does, and expects exit code 0.
func (p *Process) Stop() error {
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Kill ends the program as a crash does.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

var portsTried atomic.Int64

// firstPort keeps test processes that run together apart.
var firstPort = rand.Int64N(portRange)

const portRange = 10_000

// FreeAddress returns a loopback address that nothing listens on. The port is
// below those that the kernel hands out, so it stays free while a server restarts.
func FreeAddress() (string, error) {
	for range portRange {
		port := 20_000 + (firstPort+portsTried.Add(1))%portRange
		address := net.JoinHostPort("127.0.0.1", strconv.FormatInt(port, 10))
		if listener, err := net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", errors.New("found no free port")
}

// Output runs cmd and returns its standard output. An error includes standard error.
func Output(cmd *exec.Cmd) (string, error) {
	var errOut bytes.Buffer
	cmd.Stderr = &errOut
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, &errOut)
	}
	return string(out), nil
}
