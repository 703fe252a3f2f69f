package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDeletion(t *testing.T) {
	f := newFixture(t)
	f.start("namespaces: {install: [demo, copied], ignore: [karmada-system]}")
	for _, name := range []string{"demo", "copied", "karmada-system", "karmada-cluster", "shop"} {
		f.create(name, nil)
	}
	const refused = `namespace "demo" holds Karmada's control plane, which stops without it; ` +
		"to delete it on purpose, first run:\nkubectl annotate namespace demo karmada-guard.io/allow-deletion=demo --field-manager=unlock"

	f.step("is refused, in a dry run too", func(f *fixture) {
		assert.Equal(f, refused, refusal(f, f.remove("demo")))
		assert.Equal(f, refused, refusal(f, f.tryRemove("demo")))
		assert.Equal(f, `namespace "karmada-cluster" is where Karmada keeps the credentials for its members; `+
			"to delete it on purpose, first run:\nkubectl annotate namespace karmada-cluster karmada-guard.io/allow-deletion=karmada-cluster --field-manager=unlock",
			refusal(f, f.remove("karmada-cluster")))
		assert.Nil(f, f.get("demo").DeletionTimestamp)
	})
	f.step("of an ordinary or ignored namespace passes", func(f *fixture) {
		assert.NoError(f, f.remove("shop"))
		assert.NoError(f, f.remove("karmada-system"))
	})
	f.step("is unlocked only by the namespace's own name", func(f *fixture) {
		for _, value := range []string{"true", "", "demo"} {
			f.unlock("copied", value)
			assert.Contains(f, refusal(f, f.remove("copied")), "allow-deletion=copied")
		}
		f.runAsTold(refusal(f, f.remove("copied")))
		assert.NoError(f, f.remove("copied"))
	})
	f.step("runs to its end once it has begun", func(f *fixture) {
		f.runAsTold(refusal(f, f.remove("demo")))
		require.NoError(f, f.remove("demo"))
		f.unlock("demo", "changed my mind")
		f.finish("demo")
	})
	f.step("only warns under Warn", func(f *fixture) {
		f.reconfigure("namespaces: {deletion: Warn}")
		require.NoError(f, f.remove("karmada-cluster"))
		assert.Equal(f, []string{`karmada-guard: namespace "karmada-cluster" is where Karmada keeps the credentials for its members; ` +
			"namespaces.deletion: Deny would refuse this"}, f.api.Warnings.Take())
	})
}
