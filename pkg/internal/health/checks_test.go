package health

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryProblemHasARowInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/problems.md")
	require.NoError(t, err)
	for _, c := range checks {
		if c.problem != "" {
			assert.True(t, regexp.MustCompile("(?m)^\\| [^|]*`"+c.problem+"`").Match(page), c.problem)
		}
	}
}
