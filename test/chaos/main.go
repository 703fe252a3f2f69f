// Command chaos keeps writes flowing through kube-apiserver to two replicas
// while it breaks things, and fails on any harm outside the documented windows.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// calm follows each fault, to catch harm that comes late.
const calm = 3 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	err := run(ctx)
	cancel()
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "chaos failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	f := &fleet{}
	defer func() { err = errors.Join(err, f.stop()) }()
	if err := f.start(ctx); err != nil {
		return err
	}

	fmt.Println("\n| Fault | Requests | Leaked keys | Lost namespaces | Failed ordinary writes | Failed guarded writes |\n|---|---|---|---|---|---|")
	var violations []error
	for _, fault := range faults {
		if fault.prepare != nil {
			if err := fault.prepare(f, ctx); err != nil {
				return err
			}
		}
		traffic, stop := startTraffic(ctx, f.api)
		f.traffic = traffic
		err := fault.cause(f, ctx)
		time.Sleep(calm)
		if stop(); err != nil {
			return fmt.Errorf("%s: %w", fault.name, err)
		}

		fmt.Printf("| %s | %d |", fault.name, traffic.requests)
		for kind, seen := range traffic.harms {
			fmt.Printf(" %s |", seen)
			if limit, tolerated := fault.windows[harm(kind)]; seen.count > 0 && (!tolerated || seen.window() > limit) {
				violations = append(violations, fmt.Errorf("%s: %s, such as: %w", fault.name, seen, seen.example))
			}
		}
		fmt.Println()
	}
	fmt.Printf("\n%s\n", strings.Join(f.notes, "\n"))
	return errors.Join(violations...)
}
