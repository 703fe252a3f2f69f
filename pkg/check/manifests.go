package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const maxFileBytes = 64 << 20

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// A mistyped kind would otherwise pass for one that no rule covers.
	plausibleKind = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	knownKinds    = []string{"AdmissionReview", "List", "Namespace", "Secret", "Work"}
)

// files returns the path itself or, for a folder, the YAML and JSON files below it.
func files(path string) ([]string, error) {
	if info, err := os.Stat(path); path == stdinPath || err == nil && !info.IsDir() {
		return []string{path}, nil
	}
	var found []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			found = append(found, filepath.Join(path, name))
		}
		return nil
	})
	if cause, isPathError := errors.AsType[*fs.PathError](err); isPathError {
		return nil, fmt.Errorf("%s: %w", filepath.Join(path, cause.Path), cause.Err)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: holds no .yaml, .yml or .json file", path)
	}
	return found, nil
}

// documents visits each object of a file as JSON, with Lists unpacked.
func documents(r io.Reader, visit func(kind string, document []byte) error) error {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return err
	}
	if len(content) > maxFileBytes {
		return errors.New("larger than 64 MiB; split it")
	}
	const sniffedBytes = 4096
	// YAML ends a line at a lone CR too, but the decoder would miss the --- after one.
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(lineEnds.Replace(string(content))), sniffedBytes)
	for number := 1; ; number++ {
		var document json.RawMessage
		if err = decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpack(document, visit)
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
	}
}

func unpack(document json.RawMessage, visit func(kind string, document []byte) error) error {
	if len(document) == 0 || string(document) == "null" {
		return nil
	}
	var head struct {
		APIVersion string          `json:"apiVersion"`
		Kind       string          `json:"kind"`
		Items      json.RawMessage `json:"items"`
	}
	if json.Unmarshal(document, &head) != nil || head.APIVersion == "" || head.Kind == "" {
		return errors.New("not a Kubernetes object: it needs apiVersion and kind")
	}
	miscased := func(kind string) bool { return kind != head.Kind && strings.EqualFold(kind, head.Kind) }
	if !plausibleKind.MatchString(head.Kind) || slices.ContainsFunc(knownKinds, miscased) {
		return fmt.Errorf("kind %q is not one that an API server would accept; check its spelling and capitals", head.Kind)
	}
	if head.Kind != "List" && (head.Items == nil || !strings.HasSuffix(head.Kind, "List")) {
		return visit(head.Kind, document)
	}
	var items []json.RawMessage
	if head.Items != nil && json.Unmarshal(head.Items, &items) != nil {
		return errors.New("items is not a list")
	}
	for i, item := range items {
		if err := unpack(item, visit); err != nil {
			return fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	return nil
}
