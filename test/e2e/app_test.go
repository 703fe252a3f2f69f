//go:build e2e

package e2e

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

//go:embed testdata/app.yaml
var appManifests string

// The keys that every object of an app has.
const (
	instanceLabel      = "argocd.argoproj.io/instance"
	trackingAnnotation = "argocd.argoproj.io/tracking-id"
	buildLabel         = "ci.example.com/build"
	teamLabel          = "team"
)

// app is the name of a namespace that holds testdata/app.yaml.
type app string

func (a app) namespace() object  { return namespace(string(a)) }
func (a app) deployment() object { return object{"apps/v1", "Deployment", string(a), "web"} }
func (a app) service() object    { return object{"v1", "Service", string(a), "web"} }

func (a app) claim() object { return object{"v1", "PersistentVolumeClaim", string(a), "data"} }

// workload is the Deployment, with the dependencies that leave a member with it.
func (a app) workload() []object {
	return []object{a.deployment(), {"v1", "ConfigMap", string(a), "settings"}, {"v1", "Secret", string(a), "database"}}
}

func (a app) stateless() []object { return append(a.workload(), a.service()) }
func (a app) contents() []object  { return append(a.stateless(), a.claim()) }
func (a app) all() []object       { return append(a.contents(), a.namespace()) }

func (f *fleet) clusterNames(members []*member) string {
	var names []string
	for _, m := range members {
		names = append(names, m.name)
	}
	return asJSON(f, names)
}

// deploy returns once the members have every object. The app is deleted afterwards.
func (f *fleet) deploy(name string, members ...*member) app {
	f.Helper()
	a := app(ownPrefix + name)
	f.afterwards(func(f *fleet) {
		// This is best effort, since the scenario may have deleted the namespace. The end of the run tries again.
		f.try("", "kubectl", a.unlockNamespace()...)
		f.try("", "kubectl", "delete", "namespace", string(a), "--ignore-not-found", "--wait=false")
	})
	f.applyApp(a, members...)
	for _, m := range members {
		f.uids(m.apiServer, a.all()...)
	}
	return a
}

func (a app) unlockNamespace() []string {
	return []string{"annotate", "--overwrite", "namespace", string(a), policy.UnlockAnnotation + "=" + string(a)}
}

func (f *fleet) applyApp(a app, members ...*member) {
	f.Helper()
	f.apply(expand(appManifests, map[string]string{"NAMESPACE": string(a), "CLUSTERS": f.clusterNames(members)}))
}

func expand(manifests string, variables map[string]string) string {
	return os.Expand(manifests, func(variable string) string { return variables[variable] })
}

func (f *fleet) place(a app, members ...*member) {
	f.Helper()
	f.setPlacement(a, `{"clusterAffinity":{"clusterNames":`+f.clusterNames(members)+`}}`)
}

// setPlacement takes a merge patch.
func (f *fleet) setPlacement(a app, placement string) {
	f.Helper()
	f.kubectl(a.patchPlacement(placement)...)
}

func (a app) patchPlacement(placement string) []string {
	return []string{"patch", "propagationpolicy", "web", "--namespace", string(a), "--type=merge", "--patch", `{"spec":{"placement":` + placement + `}}`}
}

// karmadaBinding is Karmada's binding, with the fields that the tests read.
type karmadaBinding struct {
	Spec struct {
		Clusters []struct {
			Name     string
			Replicas int
		}
		RequiredBy         []karmada.Requirement
		ConflictResolution string
	}
	Status struct {
		AffinityName string `json:"schedulerObservingAffinityName"`
		Conditions   []metav1.Condition
	}
}

// binding reads a ClusterResourceBinding if the app is "".
func (f *fleet) binding(t require.TestingT, a app, name string) (b karmadaBinding) {
	path := "/apis/work.karmada.io/v1alpha2/namespaces/" + string(a) + "/resourcebindings/" + name
	if a == "" {
		path = "/apis/work.karmada.io/v1alpha2/clusterresourcebindings/" + name
	}
	result := f.try("", "kubectl", "get", "--raw", path)
	require.NoError(t, json.Unmarshal([]byte(result.out), &b), result.errOut)
	return b
}

func (f *fleet) move(a app, from, to *member) {
	f.Helper()
	f.place(a, to)
	f.uids(to.apiServer, a.contents()...)
	f.awaitGone(from.apiServer, a.stateless()...)
}

// rollOut returns once a new image has reached the member.
func (f *fleet) rollOut(a app, m *member) {
	f.Helper()
	const image = "web:2"
	f.kubectl("set", "image", "deployment/web", "web="+image, "--namespace", string(a))
	f.eventually(func(c *assert.CollectT) {
		var copied appsv1.Deployment
		require.NoError(c, m.Get(f.ctx, client.ObjectKey{Namespace: string(a), Name: "web"}, &copied))
		assert.Equal(c, image, copied.Spec.Template.Spec.Containers[0].Image)
	})
}

// scale returns once the member runs that many. For none, Karmada may take the Deployment away.
func (f *fleet) scale(a app, replicas int32, m *member) {
	f.Helper()
	f.kubectl("scale", "deployment/web", "--namespace", string(a), "--replicas", fmt.Sprint(replicas))
	f.eventually(func(c *assert.CollectT) {
		copied := appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: new(int32(0))}}
		require.NoError(c, client.IgnoreNotFound(m.Get(f.ctx, client.ObjectKey{Namespace: string(a), Name: "web"}, &copied)))
		assert.Equal(c, replicas, *copied.Spec.Replicas)
	})
}

// assertClean fails if a copy has one of Argo CD's keys or of the further labels, or has lost a key that is not excluded.
func (f *fleet) assertClean(t require.TestingT, m *member, objects []object, labels ...string) {
	for _, o := range objects {
		copied := f.live(t, m.apiServer, o)
		for _, key := range append(labels, instanceLabel) {
			assert.NotContains(t, copied.Labels, key, "%v on %s", o, m.name)
		}
		assert.NotContains(t, copied.Annotations, trackingAnnotation, "%v on %s", o, m.name)
		assert.Equal(t, "shop", copied.Labels[teamLabel], "%v on %s", o, m.name)
	}
}

// addLocalObject makes one that only the member has, and that Karmada could not put back.
func (f *fleet) addLocalObject(m *member, namespace string) object {
	f.Helper()
	f.kubectlOn(m.apiServer, "create", "configmap", "local", "--namespace", namespace)
	return object{"v1", "ConfigMap", namespace, "local"}
}

// recordData notes the UIDs of what must stay on the member when the app leaves it.
func (f *fleet) recordData(a app, m *member) map[object]types.UID {
	f.Helper()
	return f.uids(m.apiServer, a.claim(), a.namespace(), f.addLocalObject(m, string(a)))
}

// record notes the UIDs of the app's objects on the member, and of a local one beside them.
func (f *fleet) record(a app, m *member) map[object]types.UID {
	f.Helper()
	return f.uids(m.apiServer, append(a.all(), f.addLocalObject(m, string(a)))...)
}

// workOf returns the name of the Work that delivers the object to the member, or "".
func (f *fleet) workOf(m *member, o object) string {
	f.Helper()
	const template = `{{range .items}}{{$work := .metadata.name}}{{range .spec.workload.manifests}}` +
		`{{.kind}}/{{or .metadata.namespace ""}}/{{.metadata.name}} {{$work}}{{"\n"}}{{end}}{{end}}`
	for line := range strings.Lines(f.kubectl("get", "works", "--namespace", m.space(), "--output", "go-template="+template)) {
		if work, found := strings.CutPrefix(line, o.kind+"/"+o.namespace+"/"+o.name+" "); found {
			return strings.TrimSpace(work)
		}
	}
	return ""
}
