package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// everyOption turns on what no example does.
const everyOption = onCluster + `
image: {repository: registry.example.com/guard, digest: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
imagePullSecrets: [{name: pull}]
certificates: {issuerRef: {kind: ClusterIssuer, name: company-ca}}
webhook: {clientCA: {secretName: callers}}
commonLabels: {team: sre}
podLabels: {tier: "1"}
podAnnotations: {note: "a: b"}
serviceAccount: {name: "007", annotations: {a: b}}
service: {type: NodePort, nodePort: 30443}
affinity: {nodeAffinity: {}}
tolerations: [{operator: Exists}]
topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]
podDisruptionBudget: {minAvailable: 50%}
networkPolicy: {enabled: true, ingress: [{}], egress: [{}]}
extraArgs: [--shutdown-delay=10s]
extraEnv: [{name: A, value: b}]
extraObjects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: one}}
  - "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-two}}"
`

func TestManifestsAreStableAndRestricted(t *testing.T) {
	t.Parallel()
	host := startHost(t)
	accepted := func(t *testing.T, manifests string) {
		_, err := host.Kubectl(t.Context(), manifests, "create", "--dry-run=server", "--warnings-as-errors", "-f", "-")
		require.NoError(t, err)
		pods := objects[corev1.Pod](t, manifests, "Pod")
		for _, deployment := range objects[appsv1.Deployment](t, manifests, "Deployment") {
			pods = append(pods, corev1.Pod{Spec: deployment.Spec.Template.Spec})
		}
		for _, job := range objects[batchv1.Job](t, manifests, "Job") {
			pods = append(pods, corev1.Pod{Spec: job.Spec.Template.Spec})
		}
		for _, pod := range pods {
			assert.NoError(t, admitPod(t.Context(), host, pod.Spec))
		}
	}
	require.ErrorContains(t, admitPod(t.Context(), host, corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "i"}}}), "restricted")

	files := func(pattern string) []string {
		paths, err := filepath.Glob(filepath.Join(harness.Root(), pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		return paths
	}
	values := map[string]string{"every option": everyOption}
	for _, path := range files("charts/karmada-guard/examples/*.yaml") {
		values[filepath.Base(path)] = readFile(t, path)
	}
	for name, content := range values {
		t.Run(name, func(t *testing.T) {
			manifests := render(t, content)
			assert.Equal(t, manifests, render(t, content))
			assert.NotRegexp(t, "runAsUser|fsGroup|subPath", manifests)
			accepted(t, manifests)
			_, err := helm(t, content, "lint", "--strict", chart)
			assert.NoError(t, err)
		})
	}
	for _, path := range files("deploy/*/kustomization.yaml") {
		manifests, err := host.Kubectl(t.Context(), "", "kustomize", filepath.Dir(path))
		require.NoError(t, err)
		accepted(t, manifests)
	}
	for _, path := range files("certs/*.yaml") {
		accepted(t, readFile(t, path))
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"{}":                      "karmada-webhook-config          karmada.config",
		onCluster + onKarmada:     "karmada.kubeconfig.secretName is for config.site: ControlPlane",
		onCluster + "replicas: 3": "additional properties 'replicas' not allowed",

		onKarmada + "config: {exclusions: {preset: [flux]}}":   "at '/config/exclusions': additional properties 'preset' not allowed",
		onKarmada + "config: {exclusions: {presets: [fluxx]}}": "at '/config/exclusions/presets/0': value must be one of",

		onCluster + "hostNetwork: true":                                           "port 10250 is the kubelet's",
		onCluster + "webhook: {port: 8081}":                                       "ports must be different",
		onCluster + "webhook: {url: http://guard}":                                "must look like [https://]HOST[:PORT]",
		onCluster + "webhook: {url: guard/mutate}":                                "must look like [https://]HOST[:PORT]",
		onCluster + "service: {nodePort: 30443}":                                  "needs service.type NodePort",
		onCluster + "serviceAccount: {create: false}":                             "set serviceAccount.name",
		onCluster + "podDisruptionBudget: {minAvailable: 1, maxUnavailable: 1}":   "set only one of podDisruptionBudget",
		onCluster + "certificates: {existingSecret: mine, issuerRef: {name: ca}}": "set only one of certificates",
		onCluster + "certificates: {duration: 9000h}":                             "each must be longer than the one before",
	} {
		_, err := helm(t, values, "template", "guard", chart)
		assert.ErrorContains(t, err, want, values)
	}
}

func TestCertificateMatchesTheURL(t *testing.T) {
	for url, want := range map[string]struct{ arg, dns, ip string }{
		"":                                {"https://karmada-guard.karmada-system.svc:443", "karmada-guard.karmada-system.svc", ""},
		"203.0.113.7":                     {"https://203.0.113.7", "", "203.0.113.7"},
		"https://203.0.113.7:8443/":       {"https://203.0.113.7:8443", "", "203.0.113.7"},
		"2001:db8::7":                     {"https://[2001:db8::7]", "", "2001:db8::7"},
		"[2001:db8::7]:8443":              {"https://[2001:db8::7]:8443", "", "2001:db8::7"},
		"abc.elb.example.com":             {"https://abc.elb.example.com", "abc.elb.example.com", ""},
		"https://7.guard.example.com:444": {"https://7.guard.example.com:444", "7.guard.example.com", ""},
	} {
		manifests := render(t, onKarmada+"certificates: {issuerRef: {name: ca}}\nwebhook: {url: '"+url+"'}")
		assert.Contains(t, only[appsv1.Deployment](t, manifests, "Deployment").Spec.Template.Spec.Containers[0].Args, "--url="+want.arg)
		certificate := only[cmapi.Certificate](t, manifests, "Certificate").Spec
		assert.Equal(t, [2]string{want.dns, want.ip}, [2]string{append(certificate.DNSNames, "")[0], append(certificate.IPAddresses, "")[0]}, url)
	}
}

func TestPlatforms(t *testing.T) {
	assert.Empty(t, objects[corev1.ResourceQuota](t, render(t, onCluster+"priorityClassName: high"), "ResourceQuota"))
	for _, class := range []string{"system-node-critical", "system-cluster-critical"} {
		manifests := render(t, onCluster+"priorityClassName: "+class)
		assert.Equal(t, []string{class}, only[corev1.ResourceQuota](t, manifests, "ResourceQuota").Spec.ScopeSelector.MatchExpressions[0].Values)
		assert.Equal(t, class, only[appsv1.Deployment](t, manifests, "Deployment").Spec.Template.Spec.PriorityClassName)
		assert.Equal(t, 1, strings.Count(manifests, "priorityClassName:"), "the quota is gone when the last hook runs")
	}

	pod := only[appsv1.Deployment](t, render(t, onCluster+"hostNetwork: true\nwebhook: {port: 10260}\nhealthProbe: {port: 10261}"), "Deployment").Spec.Template.Spec
	assert.True(t, pod.HostNetwork)
	assert.Equal(t, corev1.DNSClusterFirstWithHostNet, pod.DNSPolicy)
	assert.Subset(t, pod.Containers[0].Args, []string{"--webhook-bind-address=:10260", "--health-probe-bind-address=:10261"})

	assert.NotContains(t, render(t, readFile(t, chart, "examples", "gke-autopilot.yaml")), "kube-system")
	assert.Len(t, objects[corev1.Secret](t, render(t, onKarmada), "Secret"), 2)
	assert.Empty(t, objects[corev1.Secret](t, render(t, readFile(t, chart, "examples", "argocd.yaml")), "Secret"))

	own := render(t, onCluster+"certificates: {existingSecret: mine}")
	assert.NotContains(t, own, "cert-manager.io")
	assert.Empty(t, objects[metav1.PartialObjectMetadata](t, own, "Secret"), "uninstall must leave the user's Secret")
	assert.Contains(t, own, `secretName: "mine"`)
}

// rightsOf takes rules apart, since their order and grouping grant nothing.
func rightsOf(rules []rbacv1.PolicyRule) map[string]bool {
	rights := map[string]bool{}
	for _, rule := range rules {
		for _, verb := range rule.Verbs {
			for _, name := range strings.Split(strings.Join(rule.ResourceNames, "\n"), "\n") {
				rights[fmt.Sprint(verb, rule.APIGroups, rule.Resources, name)] = true
			}
		}
	}
	return rights
}

func TestChartGrantsWhatPrintRBACDoes(t *testing.T) {
	for _, values := range []string{
		onCluster,
		readFile(t, chart, "examples", "accurate.yaml"),
		readFile(t, chart, "examples", "hnc.yaml"),
		readFile(t, chart, "examples", "copiers.yaml"),
		"config: {site: Cluster, copiers: [{preset: kyverno}, {preset: config-syncer}, {preset: external-secrets}, {preset: replicator, users: [bot, 'bot-*']}]}",
		"config: {site: Cluster, accurate: {enabled: true, user: someone}, hnc: {enabled: true}}",
	} {
		manifests := render(t, values, "--no-hooks")
		path := filepath.Join(t.TempDir(), "config.yaml")
		require.NoError(t, os.WriteFile(path, []byte(only[corev1.ConfigMap](t, manifests, "ConfigMap").Data["config.yaml"]), 0o600))
		printed := guard(t, "print", "rbac", "--config", path)
		for _, kind := range []string{"ClusterRole", "Role"} {
			assert.Equal(t, rightsOf(only[rbacv1.Role](t, printed, kind).Rules), rightsOf(only[rbacv1.Role](t, manifests, kind).Rules), values)
		}
		forTest := only[rbacv1.Role](t, render(t, values, "--show-only", "templates/verify.yaml"), "ClusterRole").Rules
		assert.Equal(t, rightsOf(only[rbacv1.Role](t, guard(t, "print", "rbac", "--verify", "--config", path), "ClusterRole").Rules[len(only[rbacv1.Role](t, printed, "ClusterRole").Rules):]),
			rightsOf(forTest), values)
	}
	assert.NotContains(t, render(t, onKarmada), "rbac.authorization.k8s.io", "a control-plane release needs no rights on the host")
}
