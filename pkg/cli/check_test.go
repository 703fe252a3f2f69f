package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/encoding/unicode"
)

const (
	checkedConfig = header + "namespaces:\n  install: [demo]\nexclusions:\n  annotations: [ci.example.com/*]\n"
	patternNote   = "note: Karmada removes exact keys only, so only the guard removes what matches ci.example.com/* (exclusions.annotations[0]); " + inOutage
	manifests     = `apiVersion: v1
kind: Namespace
metadata:
  name: demo
  labels: {app.kubernetes.io/managed-by: Helm}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: shop
  name: web
  labels: {argocd.argoproj.io/instance: shop}
  annotations: {ci.example.com/run: "7"}
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: Service, metadata: {name: web}}
`
	checked = `FILE   OBJECT                OUTCOME     CAUSE                            DETAIL
-      Namespace demo        labelled    namespaces.install[0]            set label karmada-guard.io/role=install on Namespace "demo"
-      Namespace demo        labelled    namespaces.install[0]            set label namespace.karmada.io/skip-auto-propagation=true on Namespace "demo"
-      Deployment shop/web   stripped    exclusions.presets[0] (argocd)   if Karmada propagates it: removed label "argocd.argoproj.io/instance" from Deployment "shop/web"
-      Deployment shop/web   stripped    exclusions.annotations[0]        if Karmada propagates it: removed annotation "ci.example.com/run" from Deployment "shop/web"
-      Namespace shop        depends     -                                depends on live state: whether Karmada's APIService or a Cluster refers to the namespace
-      Service web           unchanged   -                                -
`
)

func TestCheckReadsFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"clean":           func(s string) string { return s },
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"byte-order mark": func(s string) string { return "\ufeff" + s },
		"mark and dashes": func(s string) string { return "\ufeff---\n" + s },
		"comments": func(s string) string {
			return "# first\n" + strings.ReplaceAll(s, "---\n", "--- # next\n# Source: a.yaml\n")
		},
		"empty documents": func(s string) string { return "---\n---\n# none\n---\n" + s + "---\n\n---\n" },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"PowerShell": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
			return encoded
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"config.yaml": save(checkedConfig)})
			assert.Equal(t, result{out: checked, errOut: patternNote}, run(t, save(manifests), "check", "--config", "config.yaml", "-"))
		})
	}
}

func TestCheck(t *testing.T) {
	const service = `{"apiVersion":"v1","kind":"Service","metadata":{"name":"web","labels":{"argocd.argoproj.io/instance":"a"}}}`
	inFolder(t, map[string]string{
		"config.yaml": checkedConfig, "deny.yaml": header + "exclusions: {action: Deny}", "bad.yaml": header + "site: cluster\nstie: 1",
		"app/a.json": "\ufeff" + service, "app/sub/b.yml": service, "app/README.md": "x", "app/.git/c.yaml": "x",
		"mixed/half.yaml": "{kind: Secret, metadata: {name: a}}", "mixed/z.json": service, "empty/README.md": "x",
		"typo.yaml": "{apiVersion: v1, kind: NameSpace}", "list.yaml": "{apiVersion: v1, kind: List, items: []}", "broken.yaml": service + "\n---\n\ta: [",
	})
	check := func(args string) result { return run(t, "", strings.Fields("check --config "+args)...) }

	assert.Regexp(t, `^config.yaml is valid \(config \w{16}\).\n$`, check("config.yaml").out)
	assert.Equal(t, result{code: 1, errOut: `bad.yaml: site: Invalid value: "cluster": did you mean "Cluster"?
bad.yaml: stie: Forbidden: unknown field; did you mean "site"?
`}, check("bad.yaml"))
	assert.Regexp(t, `^FILE.*\napp/a.json .*stripped.*\napp/sub/b.yml .*stripped.*\n$`, check("config.yaml app").out)
	assert.Equal(t, result{2, "results: []\n", patternNote + "error: found no Kubernetes object to check\n"}, check("config.yaml list.yaml -o yaml"))

	denied := check("deny.yaml app/a.json -o json")
	assert.Equal(t, result{1, denied.out, denyNote + "1 write would be refused.\n"}, denied)
	assert.JSONEq(t, `{"results":[{"file":"app/a.json","kind":"Service","name":"web","outcome":"refused","cause":"exclusions.presets[0] (argocd)",
		"detail":"if Karmada propagates it: Service \"web\" has the excluded label \"argocd.argoproj.io/instance\"; remove the keys from the source object, or list them in exclusions.keep"}]}`, denied.out)

	for args, want := range map[string]string{
		"mixed":       "error: mixed/half.yaml: document 1: a Kubernetes object needs both apiVersion and kind\n",
		"- app":       "error: -: holds no Kubernetes object; did the command before the pipe fail?\n",
		"empty":       "error: empty: holds no .yaml, .yml or .json file\n",
		"typo.yaml":   `kind "NameSpace" is not one that an API server would accept`,
		"none.yaml":   "error: none.yaml: no such file or directory\n",
		"broken.yaml": "error: broken.yaml: document 2: ",
	} {
		got := check("config.yaml " + args)
		assert.Equal(t, 2, got.code, args)
		assert.Contains(t, got.errOut, want)
	}
	assert.Contains(t, check("config.yaml mixed").out, "mixed/z.json", "a bad file must not hide the others")
}
