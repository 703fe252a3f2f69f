package inspect

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryProblemHasARowInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/problems.md")
	require.NoError(t, err)
	for _, problem := range Problems() {
		assert.True(t, regexp.MustCompile("(?m)^\\| [^|]*`"+problem+"`").Match(page), problem)
	}
	assert.Subset(t, Problems(), urgentProblems)
}

func TestTopicsHaveOneOrder(t *testing.T) {
	for i, from := range sources[1:] {
		assert.Greater(t, from.order, sources[i].order, "two topics have the same order")
		if from.after != nil {
			assert.Greater(t, from.order, from.after.order, "%s are read after a later topic", from.what)
		}
	}
}
