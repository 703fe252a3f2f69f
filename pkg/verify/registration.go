package verify

import (
	"context"
	"fmt"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

func (v *verifier) registration(ctx context.Context) error {
	stored, err := registration.Read(ctx, v.client)
	result := Result{Check: "registration", Status: Failed}
	switch {
	case err != nil:
		return err
	case stored.Paused():
		result.Detail, result.Cause = "the guard is paused", "the guard is paused; "+registration.PausedRemedy
	case !stored.Complete():
		result.Detail = "a webhook configuration is missing or empty"
		result.Cause = "the guard is unregistered; check that it is running, that it guards this API server, and what its log says"
	case !stored.IsFor(v.policy):
		result.Detail = fmt.Sprintf("config %s is registered, and this one is %s", stored.Hash(), v.policy.Hash)
		result.Cause = "the guard runs another config; a change takes a minute or two to reach its pods, and it logs one that it cannot load"
	default:
		result.Status, result.Detail = Passed, "config "+v.policy.Hash+" is registered"
	}
	v.results = append(v.results, result)
	if v.likelyCause = result.Cause; v.likelyCause == "" {
		v.likelyCause = "the guard is unreachable, which a fail-open webhook hides, or one of its replicas runs another config"
	}
	if stored.Validating != nil {
		v.certificate(stored.Certificate(v.client.Now()))
	}
	return nil
}

func (v *verifier) certificate(expiry time.Time, overdue bool) {
	result := Result{Check: "certificate", Status: Passed, Detail: "valid until " + expiry.Format(time.RFC3339)}
	if expiry.IsZero() {
		result.Status, result.Detail = skipped, "only a guard that registers itself publishes its expiry"
	} else if overdue {
		result.Status, result.Cause = Failed, registration.OverdueRemedy
	}
	v.results = append(v.results, result)
}
