package decode

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASpecIsReadByItsKindInAnyOrder(t *testing.T) {
	const kind, spec = `"kind":"ResourceBinding"`, `"spec":{"clusters":[{"name":"tokyo"}],"replicas":"many"}`
	for _, text := range []string{"{" + kind + "," + spec + "}", "{" + spec + "," + kind + "}"} {
		object, err := Object([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, []string{"tokyo"}, object.Binding.Scheduled(), text)
	}
}
