// Package controller holds what serve does besides answering reviews. Each controller is
// a type in a file of its name, reads from the client's cache, and runs until its context ends.
package controller

import (
	"context"
	"log/slog"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
)

// Controller writes nothing after Run has returned. One that needs the Lease is run again for each term.
type Controller interface {
	Run(ctx context.Context)
}

// Shared is what every controller is given.
type Shared struct {
	Client *cluster.Client
	Config *Config
	Log    *slog.Logger
}
