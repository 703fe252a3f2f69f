//go:build upgrade

package chart

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// builtTag tells the built binary from a released one while the chart still has that release's version.
const builtTag = "built"

func TestUpgrade(t *testing.T) {
	folders := strings.Fields(os.Getenv("KARMADA_GUARD_RELEASES"))
	require.NotEmpty(t, folders, "'make upgrade-test' builds the releases")
	for _, folder := range folders {
		version, source := filepath.Base(folder), filepath.Join(harness.Root(), folder)
		releasedBinaries["karmada-guard:"+version] = filepath.Join(source, "bin", "karmada-guard")
		releasedChart := filepath.Join(source, "charts", "karmada-guard")
		examples, err := filepath.Glob(filepath.Join(releasedChart, "examples", "*.yaml"))
		require.NoError(t, err)
		require.NotEmpty(t, examples)
		for _, example := range examples {
			t.Run(version+"/"+filepath.Base(example), func(t *testing.T) {
				upgradeFrom(t, version, releasedChart, readFile(t, example))
			})
		}
	}
}

func upgradeFrom(t *testing.T, version, releasedChart, values string) {
	f := startGuardedFleet(t)
	for name, key := range map[string]string{
		"karmada-admin-config": "karmada.config", "karmada-webhook-config": "karmada.config", "kubeconfig": "kubeconfig",
	} {
		kubectl(t, f.host, "create", "secret", "generic", name, "--namespace", namespace, "--from-file="+key+"="+f.controlPlane.Kubeconfig)
	}
	r := release{"karmada-guard", values, f.controlPlane, f}
	if strings.Contains(r.values, "site: Cluster") {
		r.guarded = f.host
	}
	f.helm(t, r.values, "install", r.name, releasedChart)
	r.awaitVersion(t, version)

	keys := r.overriddenKeys(t, version)

	stop := r.writeOrdinarily(t)
	// With --reuse-values, Helm leaves out the defaults of every new value.
	f.helm(t, "", "upgrade", r.name, chart, "--reuse-values", "--set=image.tag="+builtTag)
	r.awaitVersion(t, builtTag)
	assert.Contains(t, f.helm(t, "", "get", "hooks", r.name), "pre-delete")
	if keys != "" {
		eventually(t, func(c *assert.CollectT) {
			assert.NotEmpty(c, kubectl(t, r.guarded, "get", "clusteroverridepolicy", "karmada-guard-namespaces", "--ignore-not-found"))
		})
	}
	if keys != "" {
		assert.Equal(t, keys, r.overriddenKeys(t, builtTag), "a change would make Karmada render every Work again")
	}
	t.Logf("%d ordinary writes", stop())
}

// overriddenKeys returns the spec of the override policy once the leader has checked it. It is empty where there is none.
func (r release) overriddenKeys(t *testing.T, version string) string {
	if version == "0.1.0" || r.guarded == r.fleet.host {
		return ""
	}
	eventually(t, func(c *assert.CollectT) {
		assert.True(c, slices.ContainsFunc(r.pods(), func(p *pod) bool { return exports(t, p, `karmada_guard_override_policy_state{state="current"} 1`) }))
	})
	return kubectl(t, r.guarded, "get", "clusteroverridepolicy", "karmada-guard", "--output=jsonpath={.spec}")
}

// awaitVersion returns once only that image tag runs, and has written the registration.
func (r release) awaitVersion(t *testing.T, tag string) {
	eventually(t, func(c *assert.CollectT) {
		pods := r.pods()
		require.Len(c, pods, 2)
		for _, p := range pods {
			require.Equal(c, "karmada-guard:"+tag, p.template.Spec.Containers[0].Image)
		}
		require.True(c, slices.ContainsFunc(pods, func(p *pod) bool {
			return strings.Contains(p.Output(), "became the leader") && exports(t, p, "karmada_guard_registration_in_sync 1")
		}))
		r.refusesDeletion(t, c)
	})
}

func exports(t *testing.T, p *pod, line string) bool {
	exported, _ := (&harness.Guard{MetricsAddress: p.addresses["metrics"]}).Metrics(t.Context())
	return strings.Contains(exported, line)
}

// writeOrdinarily fails the test at any refusal, until stop is called.
func (r release) writeOrdinarily(t *testing.T) (stop func() (writes int)) {
	ctx, cancel := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	var rounds int
	writer.Go(func() {
		wait.UntilWithContext(ctx, func(context.Context) {
			rounds++
			ctx, name, core := context.Background(), fmt.Sprint("shop-", rounds), r.guarded.CoreV1()
			_, createErr := r.guarded.CreateNamespace(ctx, name, nil)
			_, patchErr := core.Namespaces().Patch(ctx, name, types.MergePatchType, []byte(`{"metadata":{"labels":{"a":"b"}}}`), metav1.PatchOptions{})
			_, workErr := r.guarded.CreateWork(ctx, harness.NewWork(name, "web", nil, nil))
			_, secretErr := core.Secrets(name).Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "web"}}, metav1.CreateOptions{})
			assert.NoError(t, errors.Join(createErr, patchErr, workErr, secretErr,
				core.Secrets(name).Delete(ctx, "web", metav1.DeleteOptions{}), core.Namespaces().Delete(ctx, name, metav1.DeleteOptions{})))
		}, 100*time.Millisecond)
	})
	stop = func() int {
		cancel()
		writer.Wait()
		return 6 * rounds
	}
	t.Cleanup(func() { stop() })
	return stop
}
