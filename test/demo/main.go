// Command demo shows the guard at work on a real kube-apiserver, on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func main() {
	keep := flag.Bool("keep", false, "stay up until interrupted")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *keep)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, keep bool) (err error) {
	fmt.Println("Starting etcd and kube-apiserver on loopback.")
	api, err := harness.StartAPIServer()
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, api.Stop())
		fmt.Println("\nStopped and cleaned up.")
	}()
	guard, err := api.NewGuard(firstConfig)
	if err != nil {
		return err
	}
	defer func() {
		if guard.Process != nil {
			guard.Kill()
		}
	}()

	if err := (&tour{api: api, guard: guard}).run(ctx); err != nil || !keep {
		return err
	}
	fmt.Printf("\nStill running; Ctrl-C cleans up. In another terminal:\n\n  export KUBECONFIG=%s\n  %s get namespaces --show-labels\n  $EDITOR %s\n",
		api.Kubeconfig, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), guard.ConfigFile)
	<-ctx.Done()
	return nil
}
