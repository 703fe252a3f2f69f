package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHalfWrittenFileIsNeverInForce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	write := func(content string) { require.NoError(t, os.WriteFile(path, []byte(content), 0o600)) }
	write(header + "namespaces: {install: [old]}")
	r, err := NewReloader(path)
	require.NoError(t, err)
	first := r.Policy()

	write(header)
	require.NoError(t, r.Poll())
	write(header + "namespaces: {install: [new]}")
	require.NoError(t, r.Poll())
	assert.Same(t, first, r.Policy())

	require.NoError(t, r.Poll())
	assert.True(t, r.Policy().Namespaces.Install.Matches("new"))
}
