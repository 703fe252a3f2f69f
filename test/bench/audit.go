package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const auditedWorks = 50_000

func (b *bench) audit(ctx context.Context) error {
	if err := errors.Join(b.storeWorks(), b.api.StartClusterAPI().Register(ctx, "default")); err != nil {
		return err
	}
	g, err := b.api.NewGuard("")
	if err != nil {
		return err
	}
	process, seconds, rss, err := measureCommand(ctx, "audit", "--config", g.ConfigFile, "--kubeconfig", b.api.Kubeconfig)
	if err != nil {
		return err
	}
	if output := process.Output(); !strings.HasSuffix(output, fmt.Sprintf("%d findings.\n", auditedWorks)) {
		return fmt.Errorf("audit ended with: %s", output[max(0, len(output)-500):])
	}
	header("Audit", "Seconds", "Peak RSS, MiB")
	row("50,000 Works, each with a finding", "%.0f", seconds, rss)
	return nil
}

func (b *bench) storeWorks() error {
	work, err := harness.RecordedWork("create.deployment-argocd")
	if err != nil {
		return err
	}
	return b.fillEtcd(auditedWorks, func(i int) (key string, object []byte, err error) {
		work.Namespace, work.Name = fmt.Sprint("karmada-es-member-", i%100), fmt.Sprint("web-", i/100)
		object, err = json.Marshal(work)
		return "work.karmada.io/works/" + work.Namespace + "/" + work.Name, object, err
	})
}
