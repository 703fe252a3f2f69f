package integration

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// These tests spell out every name, since a release has stored it whatever the code calls it now.
// They compare no config hash: two versions may hash one file differently.
const (
	heldClusterKey = "karmada-guard.io/held-cluster"
	validityKey    = "karmada-guard.io/certificate-validity"

	bothConfigurations = "mutatingwebhookconfiguration/karmada-guard validatingwebhookconfiguration/karmada-guard"
	// recordedURL stands for the guard's address in the recorded webhooks.
	recordedURL = "https://karmada-guard.invalid"
	// edgeSpace is that of a pull member.
	edgeSpace = "karmada-es-edge"
)

var releasesFolder = filepath.Join("testdata", "releases")

// release is a version, such as 0.2.0.
type release string

func (r release) atLeast(other string) bool {
	return version.MustParseSemantic(string(r)).AtLeast(version.MustParseSemantic(other))
}

func (r release) publishesConfig() bool   { return r.atLeast("0.2.0") }
func (r release) hasOverridePolicy() bool { return r.atLeast("0.2.0") }
func (r release) holdsMembers() bool      { return r.atLeast("0.2.0") }
func (r release) recordsHolds() bool      { return r.atLeast("0.3.0") }
func (r release) pauses() bool            { return r.atLeast("0.3.0") }

func (r release) file(name string) string { return filepath.Join(releasesFolder, string(r), name) }

// settings returns the release's config file as the fixture takes it.
func (r release) settings(t require.TestingT) string {
	settings, found := strings.CutPrefix(readFile(t, r.file("config.yaml")), harness.Header)
	require.True(t, found)
	return settings
}

// publishedModes is what each release's published config means. It must go on meaning that if a default changes.
var publishedModes = map[release]map[string][]string{
	"0.2.0": {
		"Deny": {
			"namespace-deletion", "crd-deletion", "join-secret-deletion", "work-deletion",
			"held-space", "held-works", "held-bindings", "binding-deletion", "own-objects",
		},
		"Warn":  {"cluster-api-deletion", "binding-placement", "policy-placement", "override-conflicts"},
		"Strip": {"work-exclusions"},
		"On":    {"namespace-labels", "join-credentials", "unlabelled-join-credentials", "stripped-work-deletion"},
		"Off": {
			"anchor-deletion", "object-deletion", "not-inherited", "keep-data", "keep-data-on-unjoin",
			"accurate-exclusions", "hnc-exclusions", "copier-exclusions",
		},
	},
	"0.3.0": {
		"Deny": {
			"namespace-deletion", "crd-deletion", "join-secret-deletion", "work-deletion",
			"held-space", "held-works", "held-bindings", "object-deletion", "own-objects", "override-conflicts",
		},
		"Warn":  {"cluster-api-deletion", "binding-deletion", "binding-placement", "policy-placement"},
		"Strip": {"work-exclusions"},
		"On":    {"namespace-labels", "join-credentials", "unlabelled-join-credentials", "stripped-work-deletion"},
		"Off": {
			"anchor-deletion", "not-inherited", "keep-data", "keep-data-on-unjoin",
			"accurate-exclusions", "hnc-exclusions", "copier-exclusions",
		},
	},
}

// releaseFleet stores what Karmada and its users own, before any guard has run.
func (f *fixture) releaseFleet() *harness.ClusterAPI {
	clusters := f.deliverWhole()
	f.place()
	for _, name := range []string{"platform", "platform-old", "platform-docs", "platform-scratch", "fleet-creds"} {
		f.create(name, nil)
	}
	// Another namespace than the default shows that the way back comes from the record.
	clusters.Add("member1", "fleet-creds", "")
	clusters.Configure("member1", keys{"tier": "db"}, "dedicated")
	f.addJoinSecret("fleet-creds", "member1")

	clusters.Add("edge", "", "")
	clusters.SetPull("edge")
	clusters.Configure("edge", keys{"site": "factory"})
	f.create(edgeSpace, keys{"karmada.io/system": "true"})
	_, err := f.api.CreateWork(f.Context(), harness.NewWork(edgeSpace, "sensor", nil, nil))
	require.NoError(f, err)
	return clusters
}

func (f *fixture) addJoinSecret(namespace, member string) {
	f.Helper()
	_, err := f.api.CoreV1().Secrets(namespace).Create(f.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Name: member,
		OwnerReferences: []metav1.OwnerReference{
			{APIVersion: "cluster.karmada.io/v1alpha1", Kind: "Cluster", Name: member, UID: types.UID(member)},
		},
	}}, metav1.CreateOptions{})
	require.NoError(f, err)
}

// storedObject is an object without what the API server adds. Its body is of any kind, and is only passed on.
type storedObject struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        storedMetadata               `json:"metadata"`
	Spec            json.RawMessage              `json:"spec,omitempty"`
	Webhooks        []map[string]json.RawMessage `json:"webhooks,omitempty"`
}

type storedMetadata struct {
	Name              string       `json:"name"`
	Labels            keys         `json:"labels,omitempty"`
	Annotations       keys         `json:"annotations,omitempty"`
	DeletionTimestamp *metav1.Time `json:"deletionTimestamp,omitempty"`
}

type storedList struct {
	metav1.TypeMeta `json:",inline"`
	Items           []storedObject `json:"items"`
}

func (r release) read(t require.TestingT, name string) (list storedList) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(readFile(t, r.file(name))), &list))
	return list
}

// stored takes the arguments of kubectl get, which must ask for a list.
func (f *fixture) stored(what string) (list storedList) {
	f.Helper()
	output := f.kubectl("", strings.Fields("get --output=json "+what)...)
	require.NoError(f, json.Unmarshal([]byte(output), &list))
	return list
}

func (f *fixture) load(list storedList, command ...string) {
	f.Helper()
	text, err := yaml.Marshal(list)
	require.NoError(f, err)
	f.kubectl(string(text), append(command, "--validate=false", "-f", "-")...)
}

// loadWebhooks points them at an address of this test's, at which nothing runs.
func (f *fixture) loadWebhooks(list storedList) {
	f.Helper()
	stopped := f.replica("")
	for _, configuration := range list.Items {
		for _, webhook := range configuration.Webhooks {
			client := strings.ReplaceAll(string(webhook["clientConfig"]), recordedURL, stopped.URL())
			webhook["clientConfig"] = json.RawMessage(client)
		}
		// The recorded certificate expires, and status would then report that.
		if annotations := configuration.Metadata.Annotations; annotations[validityKey] != "" {
			now := time.Now().UTC()
			annotations[validityKey] = now.Format(time.RFC3339) + "/" + now.AddDate(0, 0, 90).Format(time.RFC3339)
		}
	}
	f.kubectl("", strings.Fields("delete --ignore-not-found "+bothConfigurations)...)
	f.load(list, "create")
	require.NoError(f, f.api.SyncAdmission(f.Context()))
}

// loadRelease puts back what the release had stored when it was stopped.
func (f *fixture) loadRelease(r release) {
	clusters, remaining := f.releaseFleet(), map[string]bool{}
	for _, cluster := range r.read(f, "clusters.yaml").Items {
		remaining[cluster.Metadata.Name] = true
		if cluster.Metadata.DeletionTimestamp != nil {
			clusters.Terminate(cluster.Metadata.Name)
		}
	}
	for _, name := range []string{"member1", "edge"} {
		if !remaining[name] {
			clusters.Remove(name)
		}
	}
	f.load(r.read(f, "namespaces.yaml"), "apply", "--server-side")
	if r.hasOverridePolicy() {
		f.load(r.read(f, "override-policies.yaml"), "create")
	}
	f.loadWebhooks(r.read(f, "webhooks.yaml"))
}

// releaseStatus is the part of the output of status that these tests read.
type releaseStatus struct {
	Guard        struct{ Alive, Registered, Paused bool }
	Rules        []struct{ Name, Mode string }
	Namespaces   []struct{ Name, Role string }
	ExcludedKeys []struct{ Key string }
	Attention    []struct{ Problem, Name, Remedy string }
}

// remedies is by problem and name, such as "unlocked demo".
func (s releaseStatus) remedies() keys {
	remedies := keys{}
	for _, finding := range s.Attention {
		remedies[strings.TrimSpace(finding.Problem+" "+finding.Name)] = finding.Remedy
	}
	return remedies
}

func (s releaseStatus) problems() []string { return slices.Sorted(maps.Keys(s.remedies())) }

func (f *fixture) releaseStatus(args ...string) (status releaseStatus) {
	f.Helper()
	result := f.cli(append([]string{"status", "-o", "json"}, args...)...)
	require.NoError(f, json.Unmarshal([]byte(result.out), &status), result.errOut)
	return status
}

// assertHeld tries to empty both members of releaseFleet.
func (f *fixture) assertHeld(t require.TestingT) {
	for namespace, work := range (keys{space: "web", edgeSpace: "sensor"}) {
		assert.Contains(t, refusal(t, f.tryRemove(namespace)), "allow-deletion="+namespace)
		err := f.tryDelete(target{harness.Works, namespace, work}, likeKarmada)
		assert.Contains(t, refusal(t, err), "allow-deletion="+namespace)
	}
}

func assertWayBack(t assert.TestingT, status releaseStatus) {
	push, pull := status.remedies()["held-member "+space], status.remedies()["held-member "+edgeSpace]
	assert.Regexp(t, `karmadactl join member1 .*--cluster-namespace fleet-creds`, push)
	assert.Contains(t, push, `member1 --type=merge --patch `+
		`'{"metadata":{"labels":{"tier":"db"}},"spec":{"taints":[{"key":"dedicated","effect":"NoSchedule"}]}}'`)
	assert.Contains(t, push, `{"schedulerObservingAffinityName":"near"}`, "the group that the Cluster's labels match")
	assert.Contains(t, pull, "rollout restart deployment/karmada-agent")
	assert.Contains(t, pull, `{"labels":{"site":"factory"}}`)
}

func TestStateStoredByReleases(t *testing.T) {
	t.Parallel()
	folders, err := os.ReadDir(releasesFolder)
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) { takeOverFrom(newFixture(t), release(folder.Name())) })
	}
}

func takeOverFrom(f *fixture, r release) {
	f.loadRelease(r)
	problems := []string{"unlocked platform-old"}
	if r.holdsMembers() {
		problems = append(problems, "held-member "+edgeSpace, "held-member "+space)
	}

	f.step("status reads it before any guard runs", func(f *fixture) {
		status := f.releaseStatus()
		assert.True(f, status.Guard.Registered)
		if !r.publishesConfig() {
			assert.Equal(f, []string{"no-config", "not-alive"}, status.problems())
			return
		}
		assertPublishedConfig(f, r, status)
		assert.Subset(f, status.problems(), append(problems, "not-alive"))
		assert.NotContains(f, status.problems(), "other-config")
		assertWayBack(f, status)
	})
	f.step("its config file loads", func(f *fixture) {
		result := f.cli("check", "--config", r.file("config.yaml"))
		assert.Zero(f, result.code, result.errOut)
	})

	f.start(r.settings(f))
	f.step("the guard takes over the registration", func(f *fixture) {
		f.awaitMetrics("leader 1", "registration_in_sync 1", `override_policy_state{state="current"} 1`)
		f.eventually(func(c *assert.CollectT) {
			assert.ElementsMatch(c, problems, f.releaseStatus("--config", r.file("config.yaml")).problems())
		})
		assert.ElementsMatch(f, problems, f.releaseStatus().problems(), "with the config that it has published")
		for _, configuration := range f.stored(bothConfigurations).Items {
			require.NotEmpty(f, configuration.Webhooks)
			for _, webhook := range configuration.Webhooks {
				assert.Contains(f, string(webhook["clientConfig"]), f.guard.URL())
			}
		}
		// This also gives the other controllers the time to do any harm that the next steps look for.
		f.assertSettled()
	})
	f.step("the labels, the unlock and the records of holds stay", func(f *fixture) {
		for _, recorded := range r.read(f, "namespaces.yaml").Items {
			want, got := recorded.Metadata, f.get(recorded.Metadata.Name)
			assert.Equal(f, want.Labels, got.Labels)
			for key, value := range want.Annotations {
				assert.Equal(f, value, got.Annotations[key], "%s of %s", key, want.Name)
			}
		}
	})
	f.step("the unlock still counts", func(f *fixture) {
		assert.NoError(f, f.tryRemove("platform-old"))
		assert.Contains(f, refusal(f, f.tryRemove("platform")), "allow-deletion=platform")
	})
	if r.hasOverridePolicy() {
		// At any change, Karmada would write every Work again.
		f.step("the override policies keep their specs", func(f *fixture) {
			for _, want := range r.read(f, "override-policies.yaml").Items {
				got := f.kubectl("", "get", "clusteroverridepolicy", want.Metadata.Name, "--output=jsonpath={.spec}")
				assert.JSONEq(f, string(want.Spec), got)
			}
		})
	}
	if r.holdsMembers() {
		f.step("the held members stay held", func(f *fixture) {
			f.assertHeld(f)
			assert.Contains(f, refusal(f, f.tryPatch(placedBinding, toAnotherMember)), "allow-deletion="+space)
			assertWayBack(f, f.releaseStatus())
		})
	}
	if r.pauses() {
		f.step("a pause lasts until resume", func(f *fixture) { resumeFrom(f, r) })
	}
}

func assertPublishedConfig(f *fixture, r release, status releaseStatus) {
	require.Contains(f, publishedModes, r, "a new release needs a row")
	modes := keys{}
	for _, rule := range status.Rules {
		modes[rule.Name] = rule.Mode
	}
	for mode, rules := range publishedModes[r] {
		for _, rule := range rules {
			assert.Equal(f, mode, modes[rule], rule)
		}
	}

	roles := keys{}
	for _, namespace := range status.Namespaces {
		roles[namespace.Name] = namespace.Role
	}
	assert.Equal(f, keys{
		"demo": "install", "platform": "install", "platform-old": "install", "platform-docs": "install",
		"karmada-cluster": "cluster", "fleet-creds": "cluster",
		space: "execution", edgeSpace: "execution", "shop": "protected",
	}, roles)

	var excluded []string
	for _, key := range status.ExcludedKeys {
		excluded = append(excluded, key.Key)
	}
	assert.Subset(f, excluded, []string{instance, "kustomize.toolkit.fluxcd.io/name", "ci/*", "example.com/build"})
}

func resumeFrom(f *fixture, r release) {
	require.NoError(f, f.guard.Stop())
	f.loadWebhooks(r.read(f, "webhooks-paused.yaml"))
	assert.True(f, f.releaseStatus().Guard.Paused, "before any guard runs")

	require.NoError(f, f.guard.Start(f.Context()))
	require.NoError(f, f.api.AwaitConfig(f.Context(), f.guard.ConfigFile))
	f.awaitMetrics("leader 1", "paused 1")
	f.assertSettled()
	f.awaitPaused()
	assert.Contains(f, f.releaseStatus().problems(), "paused")

	resumed := f.cli("resume")
	require.Zero(f, resumed.code, resumed.errOut)
	f.awaitInForce()
	require.NoError(f, f.api.SyncAdmission(f.Context()))
	f.assertHeld(f)
	assertWayBack(f, f.releaseStatus())
}
