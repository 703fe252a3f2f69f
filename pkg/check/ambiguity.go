package check

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	yamlv3 "go.yaml.in/yaml/v3"
)

const forgottenSeparator = "is a --- missing between two objects?"

// findAmbiguity returns an error for what the parser would drop in silence: the earlier value of a key, or a second object.
func findAmbiguity(text []byte) error {
	decoder := yamlv3.NewDecoder(bytes.NewReader(text))
	var root, next yamlv3.Node
	if err := decoder.Decode(&root); err != nil {
		return err
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) {
		return errors.New("something follows the object; " + forgottenSeparator)
	}
	return findRepeatedKey(root.Content[0], true)
}

// findRepeatedKey lets a key pass that has the same value twice, as a chart's labels often do.
func findRepeatedKey(node *yamlv3.Node, isTop bool) error {
	values := map[string]*yamlv3.Node{}
	for i, child := range node.Content {
		if node.Kind == yamlv3.MappingNode && i%2 == 1 {
			key := node.Content[i-1]
			if earlier := values[key.Value]; earlier != nil && key.Value != "<<" && !isSame(earlier, child) {
				return repeatedKey(key, isTop)
			}
			values[key.Value] = child
		}
		if err := findRepeatedKey(child, false); err != nil {
			return err
		}
	}
	return nil
}

func repeatedKey(key *yamlv3.Node, isTop bool) error {
	advice := "keep one of them"
	if isTop && slices.Contains([]string{"apiVersion", "kind", "metadata"}, key.Value) {
		advice = forgottenSeparator
	}
	return fmt.Errorf("line %d: the key %.80q is there twice, with different values; %s", key.Line, key.Value, advice)
}

func isSame(a, b *yamlv3.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, isSame)
}
