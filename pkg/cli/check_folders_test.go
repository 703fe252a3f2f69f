package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckNamesTheFoldersThatItDoesNotSearch(t *testing.T) {
	inFolder(t, map[string]string{
		"good.yaml": header, "repo/a.yaml": configMap("a"), "repo/.git/b.yaml": configMap("b"),
		"repo/.hidden/c.yaml": configMap("c"), "elsewhere/d.yaml": configMap("d"),
	})
	require.NoError(t, os.Symlink("../elsewhere", "repo/linked"))
	said := run(t, "", "check", "--config", "good.yaml", "repo").errOut
	for _, name := range []string{".hidden", "linked"} {
		assert.Contains(t, said, "note: repo/"+name+": is a hidden or linked folder, so it was not searched; to judge it, name it, or else add --exclude "+name)
		assert.Contains(t, run(t, "", "check", "--config", "good.yaml", "repo/"+name).out, "ConfigMap shop/")
		assert.NotContains(t, run(t, "", "check", "--config", "good.yaml", "repo", "--exclude", name).errOut, "repo/"+name)
	}
	assert.NotContains(t, said, ".git")
}

func TestCheckLeavesOutWhatIsExcluded(t *testing.T) {
	inFolder(t, map[string]string{"good.yaml": header, "repo/a.yaml": configMap("a"), "repo/raw/b.tmpl.yaml": "apiVersion: {{ .Version }}"})
	for pattern, code := range map[string]int{
		"*.tmpl.yaml": 0, "raw": 0, "./repo/raw/": 0, "raw/*": 0, "repo/raw/b.tmpl.yaml": 0,
		"other": 2, "aw": 2, "repo/b.tmpl.yaml": 2, "[": 2,
	} {
		got := run(t, "", "check", "--config", "good.yaml", "repo", "--exclude", pattern)
		assert.Equal(t, code, got.code, "%s: %s", pattern, got.errOut)
	}
}

func TestCheckRefusesAKustomizationThatIsTooLarge(t *testing.T) {
	files := map[string]string{"repo/kustomization.yaml": "resources: [a, b]"}
	for _, base := range []string{"a", "b"} {
		var objects strings.Builder
		for i := range 1501 {
			objects.WriteString("---\n" + configMap(fmt.Sprint(base, i)))
		}
		files["repo/"+base+"/kustomization.yaml"], files["repo/"+base+"/all.yaml"] = "resources: [all.yaml]", objects.String()
	}
	code, lines, said := checkInput(t, files, "repo")
	assert.Equal(t, 2, code)
	assert.Empty(t, lines)
	assert.Equal(t, "error: repo: builds more than 3000 objects, which takes kustomize too long; check each of its bases, "+
		"or run: kustomize build ./repo | karmada-guard check - --config deny.yaml\n", said)
}

func TestCheckRejectsAResourceThatCanMatchNothing(t *testing.T) {
	for resource, advice := range map[string]string{
		"pvc":                                 `did you mean "persistentvolumeclaims"?`,
		"deployments":                         `did you mean "deployments.apps"?`,
		"deployments.app":                     `did you mean "deployments.apps"?`,
		"statefulset.apps":                    `did you mean "statefulsets.apps"?`,
		"secrts":                              `did you mean "secrets"?`,
		"ingresses.extensions":                `did you mean "ingresses.networking.k8s.io"?`,
		"propagationpolicy.policy.karmada.io": `did you mean "propagationpolicies.policy.karmada.io"?`,
		"widgets":                             "write the plural and the group, as 'kubectl api-resources -o name' does",

		"endpoints": "", "jobs.batch": "", "widgets.example.com": "", "services.serving.knative.dev": "", "'*'": "",
	} {
		inFolder(t, map[string]string{"config.yaml": header + "protection: {objects: [{namespaces: [shop], resources: [" + resource + "]}]}"})
		got := run(t, "", "check", "--config", "config.yaml")
		if advice == "" {
			assert.Zero(t, got.code, got.errOut)
		} else {
			assert.Equal(t, result{code: 1, errOut: fmt.Sprintf("config.yaml: protection.objects[0]: the resource %q can match nothing; %s\n", resource, advice)}, got)
		}
	}
	inFolder(t, map[string]string{"config.yaml": header + "hnc: {enabled: true, resources: [cm]}"})
	assert.Contains(t, run(t, "", "check", "--config", "config.yaml").errOut, `hnc: the resource "cm" can match nothing; did you mean "configmaps"?`)
}
