package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// The parser takes up to a hundred times a text's size. No API server accepts an object this large.
const maxYAMLBytes = 4 << 20

var (
	errLargeYAML  = errors.New("more than 4 MiB of YAML in one object; write a List in JSON, or with each item after a dash")
	errAliases    = errors.New("its aliases add more than 4 MiB")
	errUnrendered = errors.New("holds an unrendered {{ }}; render it and pipe the result into check, or leave it out with --exclude")

	// A quoted one is only text, and breaks nothing.
	templateAction = regexp.MustCompile(`(?m)(^\s*|[:-]\s+)\{\{.*\}\}`)
	beginsAtMargin = regexp.MustCompile(`\A([ \t]*(#.*)?\r?\n)*([a-zA-Z]|- )`)
	separator      = regexp.MustCompile(`^(---|\.\.\.)(\s|#|$)`)
	itemsKey       = regexp.MustCompile(`(?m)^items:[ \t]*(#.*)?\r?\n`)
)

// splitBefore cuts a text ahead of each line that passes the test.
func splitBefore(text []byte, starts func(line []byte) bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		from, at := 0, 0
		for line := range bytes.Lines(text) {
			if at > from && starts(line) {
				if !yield(text[from:at]) {
					return
				}
				from = at
			}
			at += len(line)
		}
		yield(text[from:])
	}
}

func splitDocuments(content []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for text := range splitBefore(content, separator.Match) {
			if separator.Match(text) {
				text = text[len("---"):]
			}
			if !yield(text) {
				return
			}
		}
	}
}

func skipComments(text []byte) []byte {
	for text = bytes.TrimSpace(text); bytes.HasPrefix(text, []byte("#")); text = bytes.TrimSpace(text) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}

func toJSON(text []byte) ([]byte, error) {
	if len(text) > maxYAMLBytes {
		if rest := skipComments(text); bytes.HasPrefix(rest, []byte(`{`)) {
			_, err := jsonDecoder(rest).ReadValue()
			return nil, errors.Join(err, errLargeYAML)
		}
		return nil, errLargeYAML
	}
	converted, err := convert(text)
	if err != nil && !errors.Is(err, errAliases) && templateAction.Match(text) {
		return nil, errUnrendered
	}
	return converted, err
}

func convert(text []byte) ([]byte, error) {
	if err := limitAliases(text); err != nil {
		return nil, err
	}
	// What begins at the margin cannot end before the text does, so one strict parse shows that nothing is dropped.
	if beginsAtMargin.Match(text) {
		if converted, err := yaml.YAMLToJSONStrict(text); err == nil {
			return converted, nil
		}
	}
	converted, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	return converted, findAmbiguity(text)
}

// unpackYAML parses a large List one item at a time. In a smaller one, the items may share anchors.
func unpackYAML(place string, text []byte, visit func(document)) {
	var items []byte
	if len(text) > maxYAMLBytes {
		text, items = cutItems(text)
	}
	converted, err := toJSON(text)
	var list typeMeta
	if err == nil && items != nil && (json.Unmarshal(converted, &list) != nil || !strings.HasSuffix(list.Kind, "List")) {
		err = errLargeYAML
	}
	if err != nil {
		visit(document{place: place, err: err})
		return
	}
	if items == nil {
		unpack(place, converted, typeMeta{}, visit)
		return
	}
	dash, i := items[:bytes.IndexByte(items, '-')+1], 0
	for item := range splitBefore(items, func(line []byte) bool { return bytes.HasPrefix(line, dash) }) {
		if converted, err = toJSON(item); err == nil && converted[0] != '[' {
			err = errors.New("not an item of a list")
		}
		if err != nil {
			visit(document{place: itemPlace(place, i), err: err})
		} else {
			unpack(itemPlace(place, i), converted[1:len(converted)-1], list.ofItems(), visit)
		}
		i++
	}
}

// cutItems takes out the lines of a top-level list of items, if there is one.
func cutItems(text []byte) (rest, items []byte) {
	key := itemsKey.FindIndex(text)
	if key == nil {
		return text, nil
	}
	from, to := key[1], key[1]
	for line := range bytes.Lines(text[from:]) {
		if !bytes.ContainsAny(line[:1], " -#\r\n") {
			break
		}
		if from == to && len(skipComments(line)) == 0 {
			from += len(line)
		}
		to += len(line)
	}
	if !bytes.HasPrefix(bytes.TrimLeft(text[from:to], " "), []byte("-")) {
		return text, nil
	}
	return slices.Concat(text[:key[0]], text[to:]), text[from:to]
}

// limitAliases measures what a text would expand to, without expanding it.
func limitAliases(text []byte) error {
	if !bytes.ContainsRune(text, '&') || !bytes.ContainsRune(text, '*') {
		return nil
	}
	for decoder := yamlv3.NewDecoder(bytes.NewReader(text)); ; {
		var root yamlv3.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		e := expansion{anchors: map[*yamlv3.Node]int{}}
		if e.size(&root); e.added > maxYAMLBytes {
			return errAliases
		}
	}
}

type expansion struct {
	anchors map[*yamlv3.Node]int
	added   int
}

func (e *expansion) size(node *yamlv3.Node) int {
	if node.Kind == yamlv3.AliasNode {
		size, complete := e.anchors[node.Alias]
		if !complete {
			size = maxYAMLBytes + 1 // It is inside its own anchor.
		}
		e.added += size
		return size
	}
	// An empty value costs memory too.
	size := len(node.Value) + 16
	for _, child := range node.Content {
		size = min(size+e.size(child), maxYAMLBytes+1)
	}
	if node.Anchor != "" {
		e.anchors[node] = size
	}
	return size
}
