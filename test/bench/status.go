package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// These are as Karmada 1.19 stored them, for a Deployment in "shop" whose placement fits no member.
var (
	//go:embed testdata/binding.json
	storedBinding string
	//go:embed testdata/policy.json
	storedPolicy string
	//go:embed testdata/namespace-work.json
	storedNamespaceWork string
)

const (
	members          = 1000
	bindings         = 20_000
	propagatedSpaces = fleetSize - members
)

func (b *bench) status(ctx context.Context) error {
	if err := b.joinMembers(ctx); err != nil {
		return err
	}
	if _, err := b.startGuard(ctx, "", true); err != nil {
		return err
	}
	header("status of", "Seconds", "Peak RSS, MiB", "Lines")
	for _, stage := range []struct {
		title, ending string
		add           func() error
	}{
		{"1,000 members and 10,000 namespaces", "Nothing needs attention.", func() error { return nil }},
		{"With 20,000 bindings that all run nowhere, and 9,000 policies", "20000 things to attend to.", b.storeBindings},
		{"With 9,000 Works of namespaces on a member too, each with a finding", "29000 things to attend to.", b.storeNamespaceWorks},
	} {
		if err := errors.Join(stage.add(), b.measureStatus(ctx, stage.title, stage.ending)); err != nil {
			return err
		}
	}
	return nil
}

// measureStatus waits for the guard and the API server's cache to catch up, and then gives the median of a few runs.
func (b *bench) measureStatus(ctx context.Context, title, says string) error {
	return harness.Await(ctx, 5*time.Minute, func() error {
		time.Sleep(5 * time.Second)
		var seconds, rss [5]float64
		var output string
		for i := range seconds {
			process, took, peak, err := measureCommand(ctx, "status", "--kubeconfig", b.api.Kubeconfig)
			if err != nil {
				return err
			}
			if output = process.Output(); !strings.Contains(output, says) {
				return fmt.Errorf("status did not say %q:\n%s", says, output)
			}
			seconds[i], rss[i] = took, peak
		}
		row(title, "%.1f", median(seconds[:]), median(rss[:]), float64(strings.Count(output, "\n")))
		return nil
	})
}

func memberName(i int) string { return fmt.Sprint("member-", i) }
func spaceName(i int) string  { return karmada.ExecutionPrefix + memberName(i) }

func (b *bench) joinMembers(ctx context.Context) error {
	clusters, system := b.api.StartClusterAPI(), map[string]string{karmada.SystemLabel: "true"}
	_, err := b.api.CreateNamespace(ctx, "karmada-cluster", nil)
	err = errors.Join(err, clusters.Register(ctx, metav1.NamespaceDefault),
		// The first member is the oldest, so status reads its Works.
		b.createNamespaces(ctx, 0, 1, spaceName, system),
		b.createNamespaces(ctx, 1, members, spaceName, system),
		b.createNamespaces(ctx, 0, propagatedSpaces, fleetName, nil))
	for i := 0; i < members && err == nil; i++ {
		name := memberName(i)
		clusters.Add(name, "karmada-cluster", "karmada-cluster")
		owners := []metav1.OwnerReference{{APIVersion: "cluster.karmada.io/v1alpha1", Kind: "Cluster", Name: name, UID: types.UID(name)}}
		for _, name := range []string{name, name + "-impersonator"} {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: system, OwnerReferences: owners}}
			_, createErr := b.api.CoreV1().Secrets("karmada-cluster").Create(ctx, secret, metav1.CreateOptions{})
			err = errors.Join(err, createErr)
		}
	}
	return err
}

func (b *bench) storeBindings() error {
	err := b.fillEtcd(propagatedSpaces, func(i int) (string, []byte, error) {
		return "policy.karmada.io/propagationpolicies/" + fleetName(i) + "/web", []byte(strings.ReplaceAll(storedPolicy, "shop", fleetName(i))), nil
	})
	return errors.Join(err, b.fillEtcd(bindings, func(i int) (string, []byte, error) {
		namespace, name := fleetName(i%propagatedSpaces), fmt.Sprintf("web-%d-deployment", i/propagatedSpaces)
		binding := strings.NewReplacer("shop", namespace, "web-deployment", name).Replace(storedBinding)
		return "work.karmada.io/resourcebindings/" + namespace + "/" + name, []byte(binding), nil
	}))
}

// storeNamespaceWorks leaves Argo CD's keys in them.
func (b *bench) storeNamespaceWorks() error {
	return b.fillEtcd(propagatedSpaces, func(i int) (string, []byte, error) {
		work := strings.NewReplacer("shop", fleetName(i), "karmada-es-member1", spaceName(0)).Replace(storedNamespaceWork)
		return "work.karmada.io/works/" + spaceName(0) + "/" + fleetName(i) + "-55c4c4674c", []byte(work), nil
	})
}
