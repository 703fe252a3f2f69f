package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Patterns select the files and folders to leave out. Each is a shell pattern for a name, or for the last parts of a path.
type Patterns []string

// Validate names the first that is malformed.
func (all Patterns) Validate() error {
	for _, pattern := range all {
		if _, err := filepath.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	return nil
}

func (all Patterns) match(path string) bool {
	const separator = string(filepath.Separator)
	parts := strings.Split(filepath.Clean(path), separator)
	return slices.ContainsFunc(all, func(pattern string) bool {
		pattern = filepath.Clean(pattern)
		last := parts[max(0, len(parts)-strings.Count(pattern, separator)-1):]
		matched, _ := filepath.Match(pattern, strings.Join(last, separator)) // It has been validated.
		return matched
	})
}
