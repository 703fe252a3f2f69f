package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// copiers times someone else's Secret, with the registration on and off in turn.
func (b *bench) copiers(ctx context.Context) error {
	header("Median update of an ordinary Secret", "No guard, ms", "Registered, ms", "Calls to the guard")
	secrets := b.api.CoreV1().Secrets(metav1.NamespaceDefault)
	secret, err := secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "ordinary"}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	for _, count := range []int{1, 20} {
		config := "site: Cluster\ncopiers:\n"
		for i := range count {
			config += fmt.Sprintf("- {name: c%d, users: ['system:serviceaccount:*:c%[1]d'], resources: [secrets], marker: {label: c%[1]d}}\n", i)
		}
		g, err := b.startGuard(ctx, config, false)
		if err != nil {
			return err
		}
		register, switchErr := b.registrationSwitch(ctx, g)
		before, countErr := b.api.Count(ctx, harness.GuardCalls)
		if err := errors.Join(switchErr, countErr); err != nil {
			return err
		}
		samples := map[bool][]float64{}
		for round := range 2 * latencyRounds {
			on := round%2 == 1
			if err := errors.Join(register(on), b.api.SyncAdmission(ctx)); err != nil {
				return err
			}
			for range 200 {
				start := time.Now()
				secret.StringData = map[string]string{"revision": start.String()}
				if secret, err = secrets.Update(ctx, secret, metav1.UpdateOptions{}); err != nil {
					return err
				}
				samples[on] = append(samples[on], time.Since(start).Seconds()*1000)
			}
		}
		after, err := b.api.Count(ctx, harness.GuardCalls)
		if err := errors.Join(err, register(false), g.Stop()); err != nil {
			return err
		}
		fmt.Printf("| Copiers: %d | %.2f | %.2f | %d |\n", count, median(samples[false]), median(samples[true]), after-before)
	}
	return nil
}
