// Command karmada-guard is an admission webhook server for Karmada.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/karmada-guard/karmada-guard/pkg/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
