package main

import (
	"context"
	"net/netip"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
)

// watchUnreadBytes samples until the context ends. The function that it returns then gives the peak.
func watchUnreadBytes(ctx context.Context, address string) func() (uint64, error) {
	var most uint64
	var sampler errgroup.Group
	sampler.Go(func() error {
		err := wait.PollUntilContextCancel(ctx, 2*time.Second, false, func(context.Context) (bool, error) {
			unread, err := unreadBytes(address)
			most = max(most, unread)
			return false, err
		})
		if wait.Interrupted(err) {
			return nil
		}
		return err
	})
	return func() (uint64, error) {
		err := sampler.Wait()
		return most, err
	}
}

// unreadBytes adds up what the kernel holds for the server at that address. It is no part of the server's RSS.
func unreadBytes(address string) (total uint64, err error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, err
	}
	sockets, err := proc.NetTCP() //nolint:staticcheck // Netlink would take another library.
	port := uint64(netip.MustParseAddrPort(address).Port())
	for _, socket := range sockets {
		if socket.LocalPort == port {
			total += socket.RxQueue
		}
	}
	return total, err
}
