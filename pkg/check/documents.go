package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes  = 64 << 20
	byteOrderMark = "\ufeff"
)

var (
	errTooLarge  = errors.New("larger than 64 MiB; split it")
	errHalfTyped = errors.New("a Kubernetes object needs both apiVersion and kind")
	errNoObject  = errors.New("not a Kubernetes object, so it was not judged")

	// A mistyped kind would otherwise pass for one that no rule covers.
	plausibleKind = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	knownKinds    = []string{"AdmissionReview", "List", "Namespace", "Secret", "Work"}
)

// document is one object of a file, or the reason why that place holds none.
type document struct {
	place, kind string
	json        []byte
	err         error
}

func readText(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err == nil && len(content) > maxFileBytes {
		err = errTooLarge
	}
	// YAML ends a line at a lone CR too.
	for i, c := range content {
		if c == '\r' && !bytes.HasPrefix(content[i+1:], []byte("\n")) {
			content[i] = '\n'
		}
	}
	// Files that were joined keep their byte-order marks.
	return bytes.ReplaceAll(content, []byte("\n"+byteOrderMark), []byte("\n")), err
}

// documents yields the objects of a file one at a time, with Lists unpacked.
func documents(content []byte) iter.Seq[document] {
	return func(yield func(document) bool) {
		more, number := true, 0
		visit := func(d document) { more = more && yield(d) }
		next := func() string {
			number++
			return fmt.Sprint("document ", number)
		}
		for text := range splitDocuments(content) {
			for value := range jsonValues(&text) {
				unpack(next(), value, typeMeta{}, visit)
			}
			if len(skipComments(text)) > 0 {
				unpackYAML(next(), text, visit)
			}
			if !more {
				return
			}
		}
	}
}

// jsonValues takes the JSON objects off the front of a text, without copying them.
func jsonValues(text *[]byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			rest := skipComments(*text)
			if !bytes.HasPrefix(rest, []byte("{")) {
				return
			}
			value, err := jsonDecoder(rest).ReadValue()
			if err != nil {
				return // YAML's flow style begins the same way, and its parser names a repeated key.
			}
			if *text = bytes.TrimPrefix(rest[len(value):], []byte(byteOrderMark)); !yield(rest[:len(value)]) {
				return
			}
		}
	}
}

func jsonDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true))
}

type typeMeta struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// ofItems is what the items of a list such as ConfigMapList leave out.
func (t typeMeta) ofItems() typeMeta {
	if t.Kind == "List" {
		return typeMeta{}
	}
	return typeMeta{t.APIVersion, strings.TrimSuffix(t.Kind, "List")}
}

func unpack(place string, text []byte, implied typeMeta, visit func(document)) {
	if string(text) == "null" {
		return
	}
	var head struct {
		typeMeta
		Metadata *struct{ Name string } `json:"metadata"`
		Items    json.RawMessage        `json:"items"`
	}
	_ = json.Unmarshal(text, &head) // A field of the wrong type stays empty, and is judged so.
	if head.Kind == "" && head.Metadata != nil && implied.Kind != "" {
		prefix, _ := json.Marshal(implied) // Strings always encode.
		head.typeMeta, text = implied, slices.Concat(prefix[:len(prefix)-1], []byte(","), text[1:])
	}
	// A kind such as Allowlist can have items too, but then it has a name.
	miscasedList := head.Items != nil && (head.Metadata == nil || head.Metadata.Name == "") && strings.HasSuffix(strings.ToLower(head.Kind), "list") && !strings.HasSuffix(head.Kind, "List")
	d := document{place: place, kind: head.Kind, json: text}
	miscased := func(kind string) bool { return kind != head.Kind && strings.EqualFold(kind, head.Kind) }
	switch {
	case (head.APIVersion == "") != (head.Kind == "") && head.Metadata != nil:
		d.err = errHalfTyped
	case head.APIVersion == "" || head.Kind == "":
		d.err = errNoObject
	case !plausibleKind.MatchString(head.Kind) || slices.ContainsFunc(knownKinds, miscased) || miscasedList:
		d.err = fmt.Errorf("kind %q is not one that an API server would accept; check its spelling and capitals", head.Kind)
	case head.Kind != "List" && (head.Items == nil || !strings.HasSuffix(head.Kind, "List")):
	case head.Items == nil || string(head.Items) == "null":
		return
	case head.Items[0] != '[':
		d.err = errors.New("items is not a list")
	// Each level holds a copy of those below it.
	case strings.Count(place, "items") == maxListDepth:
		d.err = fmt.Errorf("lists are nested more than %d deep", maxListDepth)
	default:
		items := jsonDecoder(head.Items)
		_, err := items.ReadToken()
		for i := 0; err == nil && items.PeekKind() != ']'; i++ {
			var item jsontext.Value
			if item, err = items.ReadValue(); err == nil {
				unpack(itemPlace(place, i), item, head.ofItems(), visit)
			}
		}
		return
	}
	visit(d)
}

const maxListDepth = 4

func itemPlace(list string, i int) string { return fmt.Sprintf("%s: items[%d]", list, i) }
