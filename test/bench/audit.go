package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const auditedWorks = 50_000

func (b *bench) audit(ctx context.Context) error {
	if err := errors.Join(b.fillEtcd(), b.api.StartClusterAPI().Register(ctx, "default")); err != nil {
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

// fillEtcd goes around the API server, which would take minutes to create them.
func (b *bench) fillEtcd() error {
	work, err := harness.RecordedWork("create.deployment-argocd")
	if err != nil {
		return err
	}
	type put struct {
		Put struct {
			Key   []byte `json:"key"`
			Value []byte `json:"value"`
		} `json:"request_put"`
	}
	for batch := range auditedWorks / 100 {
		puts := make([]put, 100)
		for i := range puts {
			work.Namespace, work.Name = fmt.Sprint("karmada-es-member-", i), fmt.Sprint("web-", batch)
			puts[i].Put.Key = fmt.Appendf(nil, "/registry/work.karmada.io/works/%s/%s", work.Namespace, work.Name)
			if puts[i].Put.Value, err = json.Marshal(work); err != nil {
				return err
			}
		}
		transaction, err := json.Marshal(map[string][]put{"success": puts})
		if err != nil {
			return err
		}
		response, err := http.Post(b.api.EtcdURL()+"/v3/kv/txn", "application/json", bytes.NewReader(transaction))
		if err != nil {
			return err
		}
		if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
			return fmt.Errorf("etcd answered %s", response.Status)
		}
	}
	return nil
}
