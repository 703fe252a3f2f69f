// Command bench measures the built guard against a floor and against the stock
// way of writing a webhook, over real TLS on loopback. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// bench is one run. Its sections print Markdown.
type bench struct {
	api    *harness.APIServer
	ca     *harness.CA
	caller *harness.Caller
	// started holds every server, to be killed at the end.
	started []*harness.Process
}

func main() {
	role := flag.String("as", "", "run as floor, stock or probe, with the certificate folder and address as arguments")
	only := flag.String("only", "", "the sections to run, with commas between them (default all)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch *role {
	case "":
		err = run(ctx, *only)
	case "probe":
		err = probe(ctx, flag.Arg(0), flag.Arg(1))
	default:
		err = serveRival(ctx, *role, flag.Arg(0), flag.Arg(1))
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, only string) error {
	for _, section := range []struct {
		name    string
		measure func(*bench, context.Context) error
		flags   []string
	}{
		{"cpu", (*bench).cpu, nil},
		{"latency", (*bench).latency, nil},
		{"retries", (*bench).retries, nil},
		{"data", (*bench).keptData, nil},
		{"copiers", (*bench).copiers, nil},
		{"load", (*bench).load, nil},
		{"overload", (*bench).overload, nil},
		{"fleet", (*bench).manyClusters, nil},
		{"fleet", (*bench).manySubNamespaces, nil},
		{"accurate", (*bench).accurate, nil},
		{"overrides", (*bench).overrides, nil},
		{"check", (*bench).check, nil},
		{"status", (*bench).status, nil},
		// With its cache, the API server would spend minutes decoding every Work first.
		{"audit", (*bench).audit, []string{"watch-cache=false"}},
	} {
		if only == "" || slices.Contains(strings.Split(only, ","), section.name) {
			if err := new(bench).runSection(ctx, section.measure, section.flags); err != nil {
				return fmt.Errorf("%s: %w", section.name, err)
			}
		}
	}
	return nil
}

func (b *bench) runSection(ctx context.Context, measure func(*bench, context.Context) error, flags []string) (err error) {
	if b.ca, err = harness.NewCA(); err != nil {
		return err
	}
	if b.caller, err = harness.NewCaller(b.ca); err != nil {
		return err
	}
	if b.api, err = harness.StartAPIServer(flags...); err != nil {
		return err
	}
	defer func() {
		for _, process := range b.started {
			process.Kill()
		}
		err = errors.Join(err, b.api.Stop())
	}()
	return measure(b, ctx)
}

const baseConfig = "namespaces: {install: [demo]}\n"

func (b *bench) startGuard(ctx context.Context, config string, register bool) (*harness.Guard, error) {
	g, err := b.api.NewGuard(config)
	if err != nil {
		return nil, err
	}
	if !register {
		g.Args = []string{"--register=false"}
	}
	if err := g.SetCertificate(b.ca); err != nil {
		return nil, err
	}
	if err = g.Start(ctx); g.Process != nil {
		b.started = append(b.started, g.Process)
	}
	return g, err
}

func median[T float64 | ~int64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func row(label, format string, values ...float64) {
	fmt.Print("| ", label, " |")
	for _, value := range values {
		fmt.Printf(" "+format+" |", value)
	}
	fmt.Println()
}

func header(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}
