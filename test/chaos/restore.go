package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// backUpUnregistered is the worst case for a restore: nothing is guarded until the guard notices it.
func (f *fleet) backUpUnregistered(ctx context.Context) (err error) {
	for _, g := range f.replicas {
		err = errors.Join(err, g.Stop())
	}
	err = errors.Join(err, f.deleteRegistration(ctx), f.api.BackUp())
	// The traffic must not let the restored etcd catch up with the guard's watches.
	const laterWrites = 10_000
	for i := 0; i < laterWrites && err == nil; i++ {
		_, err = ordinaryNamespace(ctx, f.api)
	}
	for _, g := range f.replicas {
		err = errors.Join(err, g.Start(ctx))
	}
	return errors.Join(err, f.awaitInSync(ctx))
}

func (f *fleet) restore(ctx context.Context) error {
	if err := f.api.Restore(); err != nil {
		return err
	}
	back := time.Now()
	err := f.api.AwaitConfig(ctx, f.replicas[0].ConfigFile)
	f.notes = append(f.notes, fmt.Sprintf("The webhooks were in force %.1f s after the restored API server was ready.", time.Since(back).Seconds()))
	return errors.Join(err, f.awaitInSync(ctx))
}
