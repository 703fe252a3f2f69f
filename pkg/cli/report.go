package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// rowsPerBlock bounds memory. As with kubectl, columns align within a block.
const rowsPerBlock = 1000

func addOutputFlag(cmd *cobra.Command) *choice {
	return addChoiceFlag(cmd, "output", "o", "output format", "table", "json", "yaml")
}

// report writes items as they come: as table rows, or as a list under one key.
type report[T any] struct {
	format, key, header string
	row                 func(T) []string

	out   *bufio.Writer
	table *tabwriter.Writer
	count int
	err   error
}

func newReport[T any](out io.Writer, format *choice, key string, columns []string, row func(T) []string) *report[T] {
	r := &report[T]{format: format.value, key: key, header: strings.Join(columns, "\t"), row: row, out: bufio.NewWriter(out)}
	r.table = tabwriter.NewWriter(r.out, 0, 0, 3, ' ', 0)
	return r
}

func (r *report[T]) add(item T) {
	first := r.count == 0
	r.count++
	switch r.format {
	case "json":
		text, err := json.Marshal(item, jsontext.WithIndentPrefix("    "), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if r.err = errors.Join(r.err, err); first {
			fmt.Fprintf(r.out, "{\n  %q: [\n    %s", r.key, text)
		} else {
			fmt.Fprintf(r.out, ",\n    %s", text)
		}
	case "yaml":
		if first {
			fmt.Fprintf(r.out, "%s:\n", r.key)
		}
		text, err := yaml.Marshal([]T{item})
		r.err = errors.Join(r.err, err)
		fmt.Fprintf(r.out, "%s", text)
	default:
		if first {
			fmt.Fprintln(r.table, r.header)
		}
		cells := r.row(item)
		for i := range cells {
			cells[i] = cell(cells[i])
		}
		if fmt.Fprintln(r.table, strings.Join(cells, "\t")); r.count%rowsPerBlock == 0 {
			r.err = errors.Join(r.table.Flush(), r.out.Flush())
		}
	}
}

func (r *report[T]) close() error {
	switch {
	case r.format == "json" && r.count == 0:
		fmt.Fprintf(r.out, "{\n  %q: []\n}\n", r.key)
	case r.format == "json":
		fmt.Fprint(r.out, "\n  ]\n}\n")
	case r.format == "yaml" && r.count == 0:
		fmt.Fprintf(r.out, "%s: []\n", r.key)
	}
	return errors.Join(r.err, r.table.Flush(), r.out.Flush())
}

// printNotes writes what changes no result and no exit code.
func printNotes(cmd *cobra.Command, notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
}

// cell keeps text from a manifest from breaking the table or steering the terminal.
func cell(text string) string {
	if text == "" {
		return "-"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func objectName(kind, namespace, name string) string {
	if namespace != "" {
		name = namespace + "/" + name
	}
	return kind + " " + name
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
