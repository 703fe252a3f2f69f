package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

// What keeps the table to one screen.
const (
	maxRows      = 5
	maxListWidth = 70
)

type statusTable struct {
	*inspect.Status
	wide bool
}

func (t statusTable) write(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, text := range cells {
			if text != "" {
				cells[i] = cell(text)
			}
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	row("Guard:", t.guard())
	if t.Namespace != "" {
		row("Namespace:", t.Namespace)
	}
	if t.Members != nil {
		row("Members:", fmt.Sprintf("%d of %d covered", t.Members.Covered, t.Members.Total))
	}
	t.rules(row)
	if len(t.Namespaces) > 0 {
		row()
		row("NAMESPACE", "ROLE", "REASON")
		table(t, row, t.Namespaces, func(n inspect.Namespace) (string, []string) {
			if n.Unlocked {
				n.Reason += "; UNLOCKED"
			}
			return n.Name, []string{n.Role, n.Reason}
		})
	}
	if len(t.Objects) > 0 {
		row()
		row("ENTRY", "SELECTS", "COVERS")
		for _, entry := range t.Objects {
			row(entry.Entry, describeEntry(entry), t.covered(entry))
		}
	}
	if len(t.Keys) > 0 {
		row()
		row("EXCLUDED KEY", "NEEDS THE GUARD", "REASON")
		table(t, row, t.Keys, func(k inspect.Key) (string, []string) {
			if t.wide {
				k.Key = k.Field.Singular() + " " + k.Key
			}
			return k.Key, []string{map[bool]string{true: "yes", false: "no"}[k.DependsOnGuard], k.Reason}
		})
	}
	row()
	t.attention(row)
	row("Not checked: " + strings.Join(t.NotChecked, "; ") + ".")
	return w.Flush()
}

func (t statusTable) guard() string {
	g, text := t.Guard, "NOT ALIVE"
	if g == nil {
		return "not checked"
	}
	if g.Alive {
		text = "alive, version " + cmp.Or(g.Version, "unknown")
	}
	if g.Paused {
		return text + "; PAUSED, so no rule below is in force"
	}
	if !g.Registered {
		return text + "; NOT REGISTERED"
	}
	if text += "; registered with config " + g.ConfigHash; t.Site != "" {
		text += ", site " + string(t.Site)
	}
	if t.wide && g.Alive {
		text += "; leader " + g.Leader
	}
	return text
}

func describeEntry(entry inspect.ListedObjects) string {
	text := message.Enumerate(entry.Resources)
	if len(entry.Names) > 0 {
		text += " named " + message.Enumerate(entry.Names)
	}
	if len(entry.Namespaces) > 0 {
		text += " in " + message.Enumerate(entry.Namespaces)
	}
	if entry.Selector != "" {
		text += " labelled " + entry.Selector
	}
	return text
}

func (t statusTable) covered(entry inspect.ListedObjects) string {
	var total int
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(entry.Covered)) {
		total += entry.Covered[kind]
		kinds = append(kinds, fmt.Sprint(entry.Covered[kind], " ", kind))
	}
	text := counted(total, "object")
	if entry.Incomplete {
		text = "at least " + text
	}
	switch {
	case total == 0:
		return text
	case t.wide || len(kinds) <= maxRows:
		return text + ": " + strings.Join(kinds, ", ")
	}
	return fmt.Sprintf("%s of %d kinds; see -o wide", text, len(kinds))
}

// rules names every one, on as few lines as will do.
func (t statusTable) rules(row func(...string)) {
	for _, mode := range groupBy(t.Rules, func(r inspect.Rule) string { return r.Mode }) {
		label, line := mode[0].Mode+":", string(mode[0].Name)
		for _, rule := range mode[1:] {
			if len(line)+len(rule.Name) > maxListWidth+20 {
				row(label, line+",")
				label, line = "", string(rule.Name)
			} else {
				line += ", " + string(rule.Name)
			}
		}
		row(label, line)
	}
}

// table gives each item a row if there are few. Otherwise those that differ only by name share one.
func table[T any](t statusTable, row func(...string), items []T, describe func(T) (name string, rest []string)) {
	groups := slices.Collect(slices.Chunk(items, 1))
	if !t.wide && len(items) > maxRows {
		groups = groupBy(items, func(item T) string {
			_, rest := describe(item)
			return strings.Join(rest, "\t")
		})
		// What is rare says more than what is common.
		slices.SortStableFunc(groups, func(a, b []T) int { return len(a) - len(b) })
	}
	for i, group := range groups {
		if !t.wide && i == maxRows-1 && len(groups) > maxRows {
			row(fmt.Sprintf("and %d more; see -o wide", len(slices.Concat(groups[i:]...))))
			return
		}
		names, rest := describe(group[0])
		for shown, item := range group[1:] {
			name, _ := describe(item)
			if len(names)+len(name) > maxListWidth/2 {
				names += fmt.Sprintf(" and %d more", len(group)-1-shown)
				break
			}
			names += ", " + name
		}
		row(append([]string{names}, rest...)...)
	}
}

// attention shows the most urgent finding of each problem, and each that has a deadline.
func (t statusTable) attention(row func(...string)) {
	switch {
	case len(t.Attention) > 0:
	case t.IsSettled():
		row("Nothing needs attention.")
	default:
		row("Nothing needs attention yet, but see the notes.")
	}
	for _, findings := range groupBy(t.Attention, func(f inspect.Finding) string { return f.Problem }) {
		shown, more := findings, ""
		// Each unknown has its own cause, and there are only a few.
		canBeGrouped := findings[0].Problem != inspect.Unknown && findings[0].Deadline.IsZero()
		if !t.wide && len(t.Attention) > maxRows && len(findings) > 1 && canBeGrouped {
			shown, more = findings[:1], fmt.Sprintf(" (and %d more; see -o wide)", len(findings)-1)
		}
		for _, f := range shown {
			if f.Kind != "" {
				f.Detail = f.Object() + ": " + f.Detail
			}
			row("! " + f.Problem + ": " + f.Detail + more)
			for line := range strings.SplitSeq(f.Remedy, "\n") {
				row("  " + line)
			}
		}
	}
}

// groupBy keeps the order in which the keys first come.
func groupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	index := map[string]int{}
	for _, item := range items {
		i, known := index[keyOf(item)]
		if !known {
			i, index[keyOf(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
