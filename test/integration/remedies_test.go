package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// withoutCommand holds the problems whose remedy is only advice. Any test that meets one with a command fails.
var withoutCommand = []string{
	"bad-config", "bad-kubeconfig", "certificate", "cluster-api-unavailable", "contested-key", "contested-registration", "copier-setup",
	"idle-opt-out", "inherited-keys", "join-credentials", "kept-data", "missing-policy", "no-config", "not-alive", "not-applied",
	"not-registered", "objects-setup", "other-config", "oversized-condition", "tracking-label", "uncovered-ancestors", "unkept-data",
}

func assertCommandsAreTested(t assert.TestingT, findings []inspect.Finding) {
	for _, finding := range findings {
		if slices.Contains(withoutCommand, finding.Problem) {
			assert.NotContains(t, finding.Remedy, "run: ", "%s needs a row in remedyCases", finding.Problem)
		}
	}
}

// remedyCase starts from a healthy fleet with one member. The e2e tests show what the real Karmada does after a command.
type remedyCase struct {
	problem string
	// report is the command that finds it. The default is status.
	report string
	cause  func(f *remedyFixture)
	// then stands in for Karmada after the command.
	then func(f *remedyFixture)
	// leavesOthers is set if the command is audit --fix, and cannot mend all that the cause has brought about.
	leavesOthers bool
}

type remedyFixture struct {
	*fixture
	clusters *harness.ClusterAPI
	// folder is where the command is run.
	folder string
}

const (
	evicted  = "placement: {}, replicas: 2, gracefulEvictionTasks: [{fromCluster: member1, replicas: 2, purgeMode: Gracefully}]"
	onMember = "placement: {}, clusters: [{name: member1}]"
)

var remedyCases = []remedyCase{
	{problem: "paused", cause: func(f *remedyFixture) { f.shell(f.folder, "karmada-guard pause --yes") }},
	{problem: "missing-rights", cause: func(f *remedyFixture) { f.revoke("resourcebindings", "get") }},
	{problem: "override-policy", cause: func(f *remedyFixture) {
		require.NoError(f, f.guard.Stop())
		f.kubectl("", "delete", "clusteroverridepolicy", policy.OwnName)
	}},
	{problem: "repeated-refusals", cause: func(f *remedyFixture) {
		for range 5 {
			refusal(f, f.remove("demo"))
		}
	}},
	{problem: "unlocked", cause: func(f *remedyFixture) { f.unlock("demo", "demo") }},
	{problem: "missing-work-crd", cause: func(f *remedyFixture) {
		f.forceDelete("crd", karmada.WorkCRD)
		source := filepath.Join(f.folder, "charts/karmada/_crds/bases/work")
		require.NoError(f, os.MkdirAll(source, 0o700))
		require.NoError(f, os.Symlink(filepath.Join(harness.Root(), "test/harness/crds/work.yaml"), filepath.Join(source, "work.karmada.io_works.yaml")))
	}},
	{problem: "missing-cluster-api", cause: func(f *remedyFixture) { f.forceDelete("apiservice", karmada.ClusterAPIService) }},
	{problem: "missing-execution-space", cause: func(f *remedyFixture) { f.clusters.Add("oslo", "", "") }},
	{problem: "missing-join-secret", cause: func(f *remedyFixture) {
		f.kubectl("", "create", "secret", "generic", "--namespace=karmada-cluster", "karmada-member1", "--from-literal=token=a", "--from-literal=ca.crt=b")
		f.forceDelete("secret", "member1", "--namespace=karmada-cluster")
	}},
	{problem: "missing-owner", cause: func(f *remedyFixture) {
		require.NoError(f, f.mergePatch(joinSecret, `{"metadata":{"ownerReferences":null}}`, metav1.PatchOptions{}))
		assert.Regexp(f, "^Karmada did not make this Secret, so audit --fix leaves it alone", f.awaitAttention("missing-owner member1 member1").Attention[0].Remedy)
	}},
	{problem: "held-member", cause: func(f *remedyFixture) {
		f.reconfigure("protection: {members: Deny}")
		f.clusters.Terminate("member1")
	}},
	{problem: "runs-nowhere", cause: func(f *remedyFixture) { f.add(bindingOf("app", claimed, "placement: {}", lost)) }},
	{
		problem: "eviction-pending",
		cause:   func(f *remedyFixture) { f.add(bindingOf("app", claimed, evicted, lost)) },
		then: func(f *remedyFixture) {
			spec := f.kubectl("", "get", "resourcebinding", "app", "--namespace=shop", "--output=jsonpath={.spec.clusters}{.spec.gracefulEvictionTasks}")
			assert.JSONEq(f, `[{"name":"member1","replicas":2}]`, spec)
		},
	},
	{
		problem: "refused-placement",
		cause: func(f *remedyFixture) {
			f.add(bindingOf("app", claimed, onMember, "{}"))
			f.unschedule("app")
		},
		then: func(f *remedyFixture) { f.unschedule("app") },
	},
	{problem: "own-objects", cause: func(f *remedyFixture) {
		const own = "apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, name: karmada-guard"
		f.add("{apiVersion: work.karmada.io/v1alpha2, kind: ClusterResourceBinding, metadata: {name: own, " + claimed +
			", ownerReferences: [{" + own + ", uid: one}]}, spec: {resource: {" + own + "}, " + onMember + "}}")
	}},
	{
		problem: "missing-binding", report: "audit",
		cause: func(f *remedyFixture) {
			f.add(policyOf("web", "", ""), "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: app, "+claimed+"}}")
		},
		then: func(f *remedyFixture) {
			require.Contains(f, f.kubectl("", "get", "configmap", "app", "--namespace=shop", "--output=yaml"), "karmada-guard.io/rebind")
			f.add(bindingOf("app", claimed, onMember, "{}"))
		},
	},
	{problem: "namespace-labels", cause: func(f *remedyFixture) {
		f.revoke("namespaces", "patch")
		f.create("late", nil)
		require.NoError(f, f.guard.SetConfig("namespaces: {cluster: [late]}"))
		require.NoError(f, f.api.AwaitConfig(f.Context(), f.guard.ConfigFile))
	}},
	{problem: "uncovered-namespaces", leavesOthers: true, cause: func(f *remedyFixture) {
		const count = 1600
		f.revoke("namespaces", "patch")
		f.create(longName(count-1), nil)
		// Each has two namespaces, since status asks for every member's missing Secrets by name.
		for i := 0; i < count; i += 2 {
			f.clusters.Add(fmt.Sprint("member-", i), longName(i), longName(i+1))
		}
		f.awaitOmitted(policy.Omitted{Names: true})
	}},
	{problem: "propagated-namespace", cause: func(f *remedyFixture) { f.store("create.namespace-install-leak", "member1") }},
	{problem: "excluded-keys", report: "audit", cause: func(f *remedyFixture) {
		f.createWork("app", keys{"ci/run": "1"}, nil)
		f.reconfigure("exclusions: {labels: [ci/*], fixExisting: false}")
	}},
	{
		problem: "member-keys", report: "audit --members",
		cause: func(f *remedyFixture) {
			f.createWork("settings", nil, nil)
			f.add("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: migrated, annotations: {" + trackingID + ": old}}}")
			f.showOnMember("migrated")
		},
		then: func(f *remedyFixture) { f.showOnMember("migrated") },
	},
}

func (f *fixture) forceDelete(kind, name string, flags ...string) {
	f.kubectl("", append([]string{"annotate", kind, name, policy.UnlockAnnotation + "=" + name}, flags...)...)
	f.kubectl("", append([]string{"delete", kind, name}, flags...)...)
}

// unschedule is the scheduler's update when no member fits.
func (f *fixture) unschedule(name string) {
	f.kubectl("", "patch", "resourcebinding", name, "--namespace=shop", "--type=merge", `--patch={"spec":{"clusters":null}}`)
}

// showOnMember has the Cluster API's proxy serve a ConfigMap of this server, which is also the one that MEMBER_KUBECONFIG reaches.
func (f *remedyFixture) showOnMember(name string) {
	stored, err := f.api.CoreV1().ConfigMaps("shop").Get(f.Context(), name, metav1.GetOptions{})
	require.NoError(f, err)
	f.clusters.SetMemberConfigMaps("member1", stored.ObjectMeta)
}

// find also returns the whole report, whose notes name the problems that are too new to be findings.
func (c remedyCase) find(t require.TestingT, f *remedyFixture) (found []inspect.Finding, whole string) {
	report := []string{"status"}
	if c.report != "" {
		report = strings.Fields(c.report)
	}
	result := f.cli(append(report, "--output=json")...)
	isOther := func(finding inspect.Finding) bool { return finding.Problem != c.problem }
	return slices.DeleteFunc(parseFindings(t, result), isOther), result.out + result.errOut
}

func TestEachPrintedCommandEndsItsProblem(t *testing.T) {
	t.Parallel()
	for _, c := range remedyCases {
		t.Run(c.problem, func(t *testing.T) {
			f := &remedyFixture{fixture: newFixture(t), folder: t.TempDir()}
			f.clusters = f.deliverWhole()
			f.start("")
			f.awaitAttention()

			c.cause(f)
			var found []inspect.Finding
			f.eventually(func(collect *assert.CollectT) {
				found, _ = c.find(collect, f)
				assert.NotEmpty(collect, found)
			})
			for _, finding := range found {
				command := commandsIn(finding.Remedy)[0]
				if c.leavesOthers {
					command += " || test $? = 1"
				}
				f.shell(f.folder, "exec <<<y\n"+command)
			}
			if c.then != nil {
				c.then(f)
			}
			f.eventually(func(collect *assert.CollectT) {
				left, report := c.find(collect, f)
				assert.Empty(collect, left)
				assert.NotRegexp(collect, "run this again: .*"+c.problem, report)
			})
		})
	}
}

// commandsIn returns the rest of each line that says to run something.
func commandsIn(remedy string) (commands []string) {
	for line := range strings.Lines(remedy) {
		if _, command, found := strings.Cut(line, "run: "); found {
			commands = append(commands, strings.TrimSpace(command))
		}
	}
	return commands
}

func TestEveryProblemHasATestedCommandOrNone(t *testing.T) {
	known := slices.Clone(withoutCommand)
	for _, c := range remedyCases {
		known = append(known, c.problem)
	}
	reportedByLeader := []string{"bad-config", "bad-kubeconfig", "contested-registration", "missing-rights"}
	assert.ElementsMatch(t, append(inspect.Problems(), reportedByLeader...), known)
}

func TestFinishingAHeldUnjoinCanRevokeKarmadasToken(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.kubectl("", "create", "serviceaccount", "karmada-member1", "--namespace=karmada-cluster")
	f.kubectl("", "create", "clusterrolebinding", "karmada-controller-manager:karmada-member1", "--clusterrole=cluster-admin",
		"--serviceaccount=karmada-cluster:karmada-member1")
	f.start("protection: {members: Deny}")
	clusters.Terminate("member1")
	remedy := f.awaitAttention("held-member " + space + " member1").Attention[0].Remedy
	assert.Regexp(t, "^to finish the unjoin, which empties the member and deletes its data, run: ", remedy)

	f.shell(t.TempDir(), commandsIn(remedy)[0])
	f.unjoin(clusters, "member1")
	f.shell(t.TempDir(), commandsIn(remedy)[1])
	assert.NotContains(t, f.kubectl("", "get", "clusterrolebindings,serviceaccounts", "--all-namespaces"), "karmada-member1")
}
