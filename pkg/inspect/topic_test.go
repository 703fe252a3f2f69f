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
	for _, from := range sources {
		for _, problem := range from.problems(inBoth) {
			assert.True(t, problem == "" || regexp.MustCompile("(?m)^\\| [^|]*`"+problem+"`").Match(page), problem)
		}
	}
}

func TestTopicsHaveOneOrder(t *testing.T) {
	for i, from := range sources[1:] {
		assert.Greater(t, from.order, sources[i].order, "two topics have the same order")
		if from.after != nil {
			assert.Greater(t, from.order, from.after.order, "%s are read after a later topic", from.what)
		}
	}
}
