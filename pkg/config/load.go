package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// maxFileBytes is also the most that a ConfigMap holds.
	maxFileBytes = 1 << 20
	maxReported  = 100
)

// InvalidError lists everything that is wrong with a file that could be read.
type InvalidError struct {
	file     string
	problems []string
}

func (e *InvalidError) Error() string {
	return e.file + ": " + strings.Join(e.problems, "\n"+e.file+": ")
}

// Load reads the file at path and returns its policy.
func Load(path string) (*policy.Policy, error) {
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, content)
}

// FromSettings turns a policy's Settings, which a guard publishes, back into that policy.
// Its Hash is this release's own, so it equals that of a file with the same effect, whichever release published it.
func FromSettings(settings string) (*policy.Policy, error) {
	// A release that left one of these out did not have the feature, or had this default.
	published := defaults()
	published.Protection.KeepData, published.Exclusions.Conflicts = new(false), policy.Warn
	if strings.Contains(settings, `"site":"ControlPlane"`) {
		published.Protection.Placement = policy.Warn
	}
	p, err := parseOnto(published, "the published config", []byte(settings))
	if err == nil {
		// Settings spell out the default exclusions, which nobody wrote.
		p.Exclusions.Idle = false
	}
	return p, err
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	return content, nil
}

func parse(path string, content []byte) (*policy.Policy, error) {
	return parseOnto(defaults(), path, content)
}

func parseOnto(f file, path string, content []byte) (*policy.Policy, error) {
	root, err := onlyDocument(content)
	if err != nil {
		return nil, &InvalidError{file: path, problems: []string{err.Error()}}
	}
	errs := decodeNode(root, reflect.ValueOf(&f).Elem(), nil, nil)
	errs = append(errs, withoutRepeats(f.validate(), errs)...)
	if len(errs) == 0 {
		return f.compile(hasSection(root, "exclusions"))
	}
	invalid := &InvalidError{file: path}
	for i, e := range errs {
		if i == maxReported {
			invalid.problems = append(invalid.problems, fmt.Sprintf("and %d more problems", len(errs)-i))
			break
		}
		invalid.problems = append(invalid.problems, e.Error())
	}
	return nil, invalid
}

func hasSection(root *yaml.Node, name string) bool {
	i := slices.IndexFunc(root.Content, func(node *yaml.Node) bool { return node.Value == name })
	return i >= 0 && i+1 < len(root.Content) && len(root.Content[i+1].Content) > 0
}

// withoutRepeats drops errors about fields that could not be decoded in the first place.
func withoutRepeats(errs, reported field.ErrorList) field.ErrorList {
	fields := map[string]bool{}
	for _, e := range reported {
		fields[e.Field] = true
	}
	return slices.DeleteFunc(errs, func(e *field.Error) bool { return fields[e.Field] })
}

// Defaults for an empty file would turn a truncated one into a change of policy.
var errEmpty = errors.New("the file is empty; it needs at least apiVersion: " + apiVersion + " and kind: " + kind)

var unquotedStar = regexp.MustCompile(`(?m)^[^#"']*(- +|[\[,] *)\*`)

func onlyDocument(content []byte) (*yaml.Node, error) {
	if len(content) > maxFileBytes {
		return nil, errors.New("the file is larger than 1 MiB")
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errEmpty
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && unquotedStar.Match(content):
			return nil, fmt.Errorf("%w; a pattern that begins with * needs quotes", err)
		case err != nil:
			return nil, withLine(err, content)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second YAML document; the file holds one", document.Content[0].Line)
		case document.Content[0].Kind != yaml.MappingNode:
			return nil, fmt.Errorf("line %d: expected fields such as apiVersion: %s", document.Content[0].Line, apiVersion)
		default:
			root = document.Content[0]
		}
	}
}

// withLine shows the line that a syntax error is about, with escapes for what an editor hides.
func withLine(err error, content []byte) error {
	number := 1
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &number) // The parser leaves out line 1.
	lines := bytes.Split(content, []byte("\n"))
	if number < 1 || number > len(lines) {
		return err
	}
	return fmt.Errorf("%w; near %+.80q", err, bytes.TrimRight(lines[number-1], "\r"))
}
