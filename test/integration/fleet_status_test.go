package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	claimed = "labels: {propagationpolicy.karmada.io/permanent-id: web}, annotations: {propagationpolicy.karmada.io/name: web}"
	// lost is the status of a binding that the scheduler has taken off its members.
	lost = "{lastScheduledTime: '2026-01-01T00:00:00Z', conditions: [{type: Scheduled, status: 'False', message: 0/2 clusters are available}]}"
)

func bindingOf(name, metadata, spec, status string) string {
	return fmt.Sprintf("\n---\n{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {namespace: shop, name: %s, %s}, "+
		"spec: {resource: {apiVersion: v1, kind: ConfigMap, name: %[1]s}, %[3]s}, status: %s}", name, metadata, spec, status)
}

func policyOf(name, annotations, spec string) string {
	return fmt.Sprintf("\n---\n{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: shop, name: %s, "+
		"labels: {propagationpolicy.karmada.io/permanent-id: %[1]s}, annotations: {%s}}, "+
		"spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}, {apiVersion: example.com/v1, kind: Unserved}], %s}}", name, annotations, spec)
}

func (f *fixture) add(manifests ...string) {
	f.Helper()
	f.kubectl(strings.Join(manifests, ""), "create", "--validate=false", "-f", "-")
}

func TestStatusFindsWorkloadsThatRunNowhere(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	f.awaitAttention()
	const placed = "placement: {}"

	f.step("what is empty on purpose is no finding", func(f *fixture) {
		f.add(policyOf("open", policy.UnlockAnnotation+": open", ""),
			bindingOf("scaled-to-zero", claimed, placed+", replicaRequirements: {}", lost),
			bindingOf("no-components", claimed, placed+", components: [{replicas: 0}]", lost),
			bindingOf("suspended", claimed, placed+", suspension: {scheduling: true}", lost),
			bindingOf("unlocked", "annotations: {"+policy.UnlockAnnotation+": unlocked}", placed, lost),
			bindingOf("policy-unlocked", strings.ReplaceAll(claimed, "web", "open"), placed, lost),
			bindingOf("dependency", "", "requiredBy: []", "{}"),
			bindingOf("required", claimed, placed+", requiredBy: [{clusters: [{name: member1}]}]", lost),
			bindingOf("service", "labels: {multiclusterservice.karmada.io/permanent-id: a}", placed+", clusters: [{name: member1}]", "{}"))
		assert.Equal(f, []string{`these are unlocked, so the guard lets their objects leave the members: ` +
			`PropagationPolicy "shop/open", ResourceBinding "shop/unlocked"`}, f.awaitAttention().Notes)
	})
	f.step("one that was taken off its members shows at once", func(f *fixture) {
		f.add(bindingOf("typo", claimed, placed+", replicas: 2, replicaRequirements: {}", lost))
		result := f.cli("status")
		assert.Equal(f, 1, result.code)
		assert.Contains(f, result.out, `! runs-nowhere: ResourceBinding shop/typo: ConfigMap "shop/typo" is placed on no member; `+
			"Karmada's scheduler says: 0/2 clusters are available\n"+`  correct the placement in PropagationPolicy "shop/web"`)
		_, findings := f.audit(f.guard.ConfigFile)
		assert.Equal(f, []string{"runs-nowhere typo"}, summarise(findings))
		f.kubectl("", "delete", "resourcebinding", "typo", "--namespace=shop")
	})
	f.step("a MultiClusterService's binding has no policy to correct", func(f *fixture) {
		f.add(bindingOf("api", "labels: {multiclusterservice.karmada.io/permanent-id: a}", placed, lost))
		assert.Contains(f, f.cli("status").out, "correct providerClusters and consumerClusters in MultiClusterService ")
		f.kubectl("", "delete", "resourcebinding", "api", "--namespace=shop")
	})
	f.step("a new one is given time, and the report says so", func(f *fixture) {
		f.add(bindingOf("new", claimed, placed, "{}"))
		result := f.cli("status")
		assert.Equal(f, 0, result.code)
		assert.Contains(f, result.errOut, "so run this again: runs-nowhere ResourceBinding shop/new")
		assert.Contains(f, result.out, "Not checked: the last few seconds' changes (run status again); ")
		assert.Contains(f, f.awaitAttention("runs-nowhere new").Attention[0].Detail, "scheduler has not handled it")
		f.kubectl("", "delete", "resourcebinding", "new", "--namespace=shop")
	})
	f.step("a deleted policy is a note", func(f *fixture) {
		f.add(bindingOf("orphan", "", placed+", clusters: [{name: member1}]", "{}"))
		notes := f.awaitAttention().Notes
		require.Len(f, notes, 2)
		assert.Regexp(f, `^missing-policy: .* get no edits: ConfigMap "shop/orphan";`, notes[0])
	})
}

func TestAFailureThatTheSchedulerHasLeftBehindIsNoRefusal(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	refused := func(name, scheduling string, observedGeneration int) string {
		return bindingOf(name, claimed,
			"replicas: 2, clusters: [{name: member1, replicas: 2}], placement: {replicaScheduling: {replicaSchedulingType: "+scheduling+"}}",
			fmt.Sprintf("{schedulerObservedGeneration: %d, conditions: "+
				"[{type: Scheduled, status: 'False', message: 'failed calling webhook \"binding-placement.karmada-guard.io\"'}]}", observedGeneration))
	}
	f.add(refused("corrected", "Divided", 1), refused("edited", "Divided", 0), refused("relabelled", "Duplicated", 1))
	f.eventually(func(c *assert.CollectT) {
		assert.Contains(c, f.cli("pause").out, `next looks at them: ConfigMap "edited", ConfigMap "relabelled"`+"\n")
	})
}

func TestAuditFindsADeletedBinding(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	template := func(name, claim string) string {
		return fmt.Sprintf("\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: %s, "+
			"labels: {propagationpolicy.karmada.io/permanent-id: %s}}}", name, claim)
	}
	f.add(policyOf("web", "", ""), policyOf("lazy", "", "activationPreference: Lazy"),
		template("waiting", "lazy"), template("left-over", "gone"), template("bound", "web"), template("unbound", "web"),
		bindingOf("bound", claimed, "placement: {}, clusters: [{name: member1}]", "{}"))
	f.add(template("twin", "web"), strings.Replace(bindingOf("twin", claimed, onMember, "{}"), "apiVersion: v1", "apiVersion: example.com/v1", 1))
	f.eventually(func(c *assert.CollectT) {
		_, findings := f.audit(f.guard.ConfigFile)
		require.ElementsMatch(c, []string{"missing-binding twin", "missing-binding unbound"}, summarise(findings))
		twin := findings[slices.Index(summarise(findings), "missing-binding twin")]
		assert.Equal(c, `Karmada names a binding after the kind alone, and the ConfigMap of that name in API group "example.com" has it; `+
			"give one of the two another name", twin.Remedy)
	})
}

func TestStatusReadsTheWorksOfNamespaces(t *testing.T) {
	f, auditLog := newAuditedFixture(t, "{level: Metadata, users: [admin], verbs: [list], resources: [{group: work.karmada.io, resources: [works]}]}")
	clusters := f.deliverWhole()
	for i := range 5 {
		clusters.Add(fmt.Sprint("other-", i), "", "")
		f.create(fmt.Sprint(karmada.ExecutionPrefix, "other-", i), system)
	}
	f.store("create.namespace-install-leak", "member1")
	f.kubectl("", "patch", "work", "shop", "--namespace", space, "--type=json",
		`-p=[{"op":"add","path":"/spec/workload/manifests/0/metadata/labels","value":{"`+instance+`":"shop"}}]`)
	f.createWork("for-audit", keys{instance: "shop"}, nil)
	f.add(`{apiVersion: work.karmada.io/v1alpha2, kind: ClusterResourceBinding, metadata: {name: placed},
  spec: {resource: {apiVersion: v1, kind: Namespace, name: karmada-cluster}, placement: {}, clusters: [{name: other-2}]}}`)
	f.start(leavingStoredKeys)

	report := f.awaitAttention("excluded-keys shop member1", "propagated-namespace demo member1", "propagated-namespace karmada-cluster other-2")
	requests := readFile(t, auditLog)
	assert.NotContains(t, requests, `"requestURI":"/apis/work.karmada.io/v1alpha1/works`, "status must not list all Works")
	assert.NotContains(t, requests, "/namespaces/karmada-es-other-0/")
	assert.Contains(t, requests, "/namespaces/"+space+"/")
	assert.Equal(t, "is propagated to member1, and perhaps to other members", report.Attention[1].Detail)
	f.shell(t.TempDir(), "karmada-guard audit --fix || test $? = 1; karmada-guard detach demo --yes; kubectl delete clusterresourcebinding placed")
	f.awaitAttention()
}

func TestStatusAfterARestoreThatLostTheOwners(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	work := target{harness.Works, space, "shop-5f6d"}
	f.add(`{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: ` + space + `, name: shop-5f6d},
  spec: {workload: {manifests: [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]}}}`)
	f.kubectl("", "label", "secret/member1", "--namespace=karmada-cluster", karmada.SystemLabel+"=true")
	loseOwners := func(f *fixture) statusReport {
		for _, o := range []target{joinSecret, work} {
			f.kubectl("", "patch", o.resource.Resource, o.name, "--namespace", o.namespace, "--type=merge", `-p={"metadata":{"ownerReferences":null}}`)
			assert.NoError(f, f.tryDelete(o, likeKubectl))
		}
		return f.awaitAttention("missing-owner member1 member1", "missing-owner shop-5f6d member1")
	}
	assertProtected := func(f *fixture) {
		f.awaitAttention()
		refusal(f, f.tryDelete(joinSecret, likeKubectl))
		refusal(f, f.tryDelete(work, likeKubectl))
	}

	f.step("each remedy", func(f *fixture) {
		f.paste(loseOwners(f).Attention)
		assertProtected(f)
	})
	f.step("audit --fix", func(f *fixture) {
		loseOwners(f)
		assert.Equal(f, 0, f.cli("audit", "--fix").code)
		assertProtected(f)
	})
	f.step("never with an owner that has been replaced since the audit began", func(f *fixture) {
		loseOwners(f)
		replace := sync.OnceFunc(func() {
			require.NoError(f, f.remove("shop"))
			f.finish("shop")
			f.create("shop", nil)
		})
		client := f.interposed(func(request *http.Request) {
			if request.URL.Path == "/apis/work.karmada.io/v1alpha1/works" {
				replace()
			}
		})
		p, err := config.Load(f.guard.ConfigFile)
		require.NoError(f, err)
		failures := keys{}
		pass := inspect.Audit{Client: client, Policy: p, Repairs: cluster.NewPacer(100), Progress: func(string, int) {},
			Report: func(finding inspect.Finding) { failures[finding.Name] = finding.FixError }}
		require.NoError(f, pass.Run(f.Context()))
		assert.Equal(f, keys{"member1": "", work.name: `Namespace "shop" has been deleted since the audit began; run it again`}, failures)
		stored, err := f.api.GetWork(f.Context(), space, work.name)
		require.NoError(f, err)
		assert.Empty(f, stored.OwnerReferences)
	})
	f.step("not where the config protects neither", func(f *fixture) {
		loseOwners(f)
		f.reconfigure("protection: {joinSecrets: Allow, works: Allow}")
		f.awaitAttention()
	})
}

func TestStatusFindsRepeatedRefusals(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("namespaces: {protect: [sh*]}\nexclusions: {action: Deny}")
	for range 4 {
		assert.Contains(t, refusal(t, f.remove("shop")), `is protected by "sh*" in namespaces.protect[0]`)
	}
	for range 10 {
		refusal(t, f.tryRemove("shop"))
	}
	f.awaitMetrics("repeated_refusals 0")

	refusal(t, f.remove("shop"))
	report := f.awaitAttention("repeated-refusals shop")
	assert.Contains(t, report.Attention[0].Detail, `"admin" keeps trying to delete it: namespace-deletion refused that 5 times`)
	f.paste(report.Attention)
	f.awaitAttention()

	f.step("any write counts, and a namespace that is going does not", func(f *fixture) {
		for range 5 {
			_, err := f.api.CreateWork(f.Context(), harness.NewWork(space, "denied", keys{instance: "shop"}, nil))
			refusal(f, err)
		}
		f.awaitMetrics("repeated_refusals 2")
		f.awaitAttention("repeated-refusals shop", "repeated-refusals denied")
		f.unlock("shop", "shop")
		require.NoError(f, f.remove("shop"))
		f.awaitAttention("repeated-refusals denied")
	})
	f.step("it clears after ten minutes", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		for age, want := range map[time.Duration][]string{9 * time.Minute: {"not-alive", "repeated-refusals denied"}, 11 * time.Minute: {"not-alive"}} {
			f.kubectl("", "annotate", "--overwrite", "events", "--namespace=kube-system", "--field-selector=reason=RepeatedRefusals", fmt.Sprintf(
				`karmada-guard.io/refusals=[{"kind":"Work","name":"denied","count":5,"last":%q}]`, time.Now().Add(-age).Format(time.RFC3339)))
			f.awaitAttention(want...)
		}
	})
}

func TestWhatCouldNotBeCheckedIsUnknown(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.start("")
	f.awaitAttention()

	f.step("with few rights, the commands say what they left out", func(f *fixture) {
		_, kubeconfig, err := f.api.User("reader")
		require.NoError(f, err)
		f.kubectl("", "apply", "-f", "testdata/narrow-reader.yaml")
		f.eventually(func(c *assert.CollectT) {
			result := f.cli("status", "--kubeconfig", kubeconfig)
			assert.Equal(c, 0, result.code, result.errOut)
			assert.Regexp(c, "\nNot checked: 5 for lack of rights .*\n$", result.out)
			for _, what := range []string{"the guard's Events about repeated refusals", "the guard's admission policy and its binding", "the Works", "the bindings"} {
				assert.Contains(c, result.errOut, "note: "+what+" were not checked: ")
			}
		})
		f.kubectl("", "annotate", "work", "web", "--namespace", space, policy.UnlockAnnotation+"=web")
		f.kubectl("", "create", "clusterrole", "works", "--verb=list", "--resource=works")
		f.kubectl("", "create", "clusterrolebinding", "works", "--clusterrole=works", "--user=reader")
		f.eventually(func(c *assert.CollectT) {
			result := f.cli("audit", "--kubeconfig", kubeconfig)
			assert.Equal(c, 0, result.code, result.errOut)
			assert.Contains(c, result.errOut, "note: the bindings were not checked: ")
			assert.Contains(c, result.errOut, `note: the unlock on Work "karmada-es-member1/web" was not checked: `)
		})
	})
	f.step("with the Cluster API down", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		defer clusters.SetHealth(harness.Healthy)
		report := f.awaitAttention("cluster-api-unavailable", "unknown")
		const cause = "the server is currently unable to handle the request"
		outage, unknown := report.Attention[0], report.Attention[1]
		assert.Regexp(f, `^the Clusters cannot be listed \(.*`+cause+`.*\), `+
			`so no member can join or leave, and Karmada uses their last known state$`, outage.Detail)
		assert.Regexp(f, "^the members were not checked: .*"+cause, unknown.Detail)
		assert.Contains(f, unknown.Remedy, "missing-execution-space, missing-join-secret, missing-owner")
		assert.NotContains(f, f.cli("status", "-o", "json").out, `"covered"`, "unknown members must not count as none")

		code, findings := f.audit(f.guard.ConfigFile)
		assert.Equal(f, 2, code)
		assert.NotEmpty(f, findings)
		for _, finding := range findings {
			assert.Equal(f, "unknown", finding.Problem, finding.Detail)
			assert.Contains(f, finding.Detail, cause)
		}

		verified := f.cli("verify")
		assert.Equal(f, 2, verified.code)
		assert.Regexp(f, `crd-deletion +ok.*\n.*\njoin-secret-deletion +unknown +the Clusters cannot be listed\nwork-deletion +unknown`, verified.out)
	})
	f.step("without the CRD of bindings", func(f *fixture) {
		const crd = "clusterresourcebindings.work.karmada.io"
		f.kubectl("", "annotate", "crd", crd, policy.UnlockAnnotation+"="+crd)
		f.kubectl("", "delete", "crd", crd)
		f.eventually(func(c *assert.CollectT) {
			result := f.cli("status")
			assert.Equal(c, 2, result.code)
			assert.Contains(c, result.out, "! unknown: the bindings were not checked: ")
			assert.NotContains(c, result.out, "Nothing needs attention")
		})
	})
	f.step("before the CRD of Works exists", func(f *fixture) {
		f.kubectl("", "annotate", "crd", karmada.WorkCRD, policy.UnlockAnnotation+"="+karmada.WorkCRD)
		f.kubectl("", "delete", "crd", karmada.WorkCRD)
		f.eventually(func(c *assert.CollectT) {
			verified := f.cli("verify")
			assert.Equal(c, 2, verified.code)
			assert.Regexp(c, `work-exclusions +unknown +the API server has no Works`, verified.out)
			assert.Contains(c, verified.errOut, "lacks the CRD works.work.karmada.io; wait for Karmada's installer")
		})
	})
}

func TestStatusSaysOnlyWhatIsTrueOfTheGuard(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("namespaces: {deletion: Warn}")
	assert.Zero(t, f.awaitAttention().Members.Covered, "under Warn, nothing is refused")
	require.NoError(t, f.guard.SetConfig("nonsense: true"))
	f.awaitAttention("bad-config")
	f.guard.Kill()
	renew := func(f *fixture, holder string, at time.Time) {
		f.kubectl("", "patch", "lease", cluster.Name, "--namespace=kube-system", "--type=merge",
			fmt.Sprintf(`-p={"spec":{"holderIdentity":%q,"renewTime":%q}}`, holder, at.UTC().Format("2006-01-02T15:04:05.000000Z")))
	}

	f.step("a config that another release has hashed differently is read, and is the same as its file", func(f *fixture) {
		renew(f, "other-release", time.Now())
		for _, kind := range []string{"mutatingwebhookconfiguration", "validatingwebhookconfiguration"} {
			f.kubectl("", "annotate", "--overwrite", kind, cluster.Name, "karmada-guard.io/config-hash=other")
		}
		require.NoError(f, f.guard.SetConfig("namespaces: {deletion: Warn}"))
		for _, result := range []outcome{f.cli("status"), f.cli("status", "--config", f.guard.ConfigFile)} {
			assert.Regexp(f, "Warn: +namespace-deletion", result.out)
			assert.NotRegexp(f, "no-config|other-config", result.out)
		}
	})
	f.step("the leader's clock does not count", func(f *fixture) {
		renew(f, "behind", time.Now().Add(-time.Hour))
		assert.Regexp(f, "^Guard: +alive", f.cli("status").out)
	})
	f.step("the API server's does, and not the caller's", func(f *fixture) {
		renew(f, "on-time", time.Now())
		access := rest.CopyConfig(f.api.Config)
		access.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(request *http.Request) (*http.Response, error) {
				response, err := next.RoundTrip(request)
				if err == nil {
					response.Header.Set("Date", time.Now().Add(time.Minute).UTC().Format(http.TimeFormat))
				}
				return response, err
			})
		})
		aMinuteLater, err := cluster.New(access)
		require.NoError(f, err)
		holder, err := aMinuteLater.Leader(f.Context(), "kube-system")
		require.NoError(f, err)
		assert.Empty(f, holder)
	})
}
