package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// otherOwner need not exist, since no garbage collector runs here.
const otherOwner = `{"apiVersion":"example.com/v1","kind":"Backup","name":"nightly","uid":"nightly"}`

// ownersOf returns each owner as kind/name.
func (f *fixture) ownersOf(o target) []string {
	f.Helper()
	return strings.Fields(f.kubectl("", "get", o.resource.Resource, o.name, "--namespace", o.namespace,
		`--output=jsonpath={range .metadata.ownerReferences[*]}{.kind}/{.name}{" "}{end}`))
}

func (f *fixture) setOwners(o target, owners ...string) {
	f.Helper()
	f.kubectl("", "patch", o.resource.Resource, o.name, "--namespace", o.namespace, "--type=merge",
		fmt.Sprintf(`--patch={"metadata":{"ownerReferences":[%s]}}`, strings.Join(owners, ",")))
}

func TestRepairsKeepOtherOwners(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.start("protection: {members: Deny}")
	addWork := func(f *fixture, name, manifests string) target {
		f.add(fmt.Sprintf("{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: %s, name: %s}, "+
			"spec: {workload: {manifests: [%s]}}}", space, name, manifests))
		return target{harness.Works, space, name}
	}
	work := addWork(f, "shop-5f6d", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	// audit --fix repairs only a Secret that a join has made.
	f.kubectl("", "label", "secret/member1", "--namespace=karmada-cluster", "karmada.io/system=true")
	leaveOtherOwner := func(f *fixture) statusReport {
		f.setOwners(joinSecret, otherOwner)
		f.setOwners(work, otherOwner)
		return f.awaitAttention("missing-owner member1 member1", "missing-owner shop-5f6d member1")
	}
	assertBothOwners := func(f *fixture) {
		assert.ElementsMatch(f, []string{"Backup/nightly", "Cluster/member1"}, f.ownersOf(joinSecret), "the Secret")
		assert.ElementsMatch(f, []string{"Backup/nightly", "Namespace/shop"}, f.ownersOf(work), "the Work")
	}

	f.step("audit --fix", func(f *fixture) {
		leaveOtherOwner(f)
		result := f.cli("audit", "--fix")
		assert.Equal(f, 0, result.code, result.out+result.errOut)
		assertBothOwners(f)
	})
	f.step("the printed remedies", func(f *fixture) {
		f.paste(leaveOtherOwner(f).Attention)
		assertBothOwners(f)
	})
	f.step("the way back for a held member", func(f *fixture) {
		const deleted = `{"apiVersion":"cluster.karmada.io/v1alpha1","kind":"Cluster","name":"member1","uid":"member1"}`
		// The Cluster's place in the list differs, so one patch by index cannot serve all three.
		first, last, only := addWork(f, "first", ""), addWork(f, "last", ""), addWork(f, "only", "")
		f.setOwners(first, deleted, otherOwner)
		f.setOwners(last, otherOwner, deleted)
		f.setOwners(only, deleted)
		clusters.Terminate("member1")
		f.awaitHeld(true)

		remedy := f.awaitAttention("held-member " + space + " member1").Attention[0].Remedy
		script := remedy[strings.LastIndex(remedy, "run: ")+len("run: "):]
		for command := range strings.SplitSeq(script, " &&\n") {
			// The other steps need karmadactl, or a Cluster API that takes writes.
			if strings.Contains(command, "works") {
				f.shell(f.TempDir(), command)
			}
		}
		assert.Equal(f, []string{"Backup/nightly"}, f.ownersOf(first), remedy)
		assert.Equal(f, []string{"Backup/nightly"}, f.ownersOf(last), remedy)
		assert.Empty(f, f.ownersOf(only), remedy)
	})
}
