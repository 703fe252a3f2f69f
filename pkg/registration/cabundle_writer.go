package registration

import (
	"context"
	"maps"
	"time"
)

// caBundleWriter adds one replica's CAs to every caBundle that lacks them.
type caBundleWriter struct {
	*Keeper
	// added is what it last saw trusted. To add the same again is a repair, and those are paced.
	added   Bundle
	repeats repairs
}

func (w *caBundleWriter) reconcile(ctx context.Context, live Registration) (delay time.Duration, err error) {
	own := w.certificates.Authorities()
	if live.trusts(own) {
		w.added = own
		return 0, nil
	}
	repeated := maps.Equal(own, w.added)
	if delay := w.repeats.wait(time.Now()); repeated && delay > 0 {
		return delay, nil
	}

	want := Registration{Mutating: live.Mutating.DeepCopy(), Validating: live.Validating.DeepCopy()}
	for _, client := range want.clientConfigs() {
		client.CABundle = ParseBundle(client.CABundle).Union(own).PEM()
	}
	if _, err := store(ctx, w.client, live, want); err != nil {
		return 0, err
	}
	if repeated {
		w.repeats.made(time.Now(), live.otherWriter())
	}
	w.added = own
	// Nobody is blamed, since the leader itself retires a CA that it does not use.
	w.log.Info("added this replica's CA to the caBundle")
	return 0, nil
}
