package match

import (
	"slices"
	"strings"
)

// Pattern is text in which * matches any run of characters.
type Pattern struct {
	Text string
	// Source says where the pattern was written, such as "exclusions.labels[2]".
	Source string
}

// SourceBuiltIn is the Source of what no config entry asked for.
const SourceBuiltIn = "built in"

// Patterns matches text against many patterns at a cost that hardly depends on
// their number. The zero value matches nothing.
type Patterns struct {
	list  []Pattern
	exact map[string]int
	// wild is a trie of the patterns that hold a star.
	wild *node
}

type node struct {
	edges    string
	children []*node
	// star follows a *; it stays active for the rest of the text.
	star   *node
	isStar bool
	// ends is one more than the index of the first pattern that ends here.
	ends int
}

// NewPatterns indexes the patterns.
func NewPatterns(list ...Pattern) Patterns {
	p := Patterns{list: list, exact: map[string]int{}}
	for i, pattern := range slices.Backward(list) {
		if !strings.Contains(pattern.Text, "*") {
			p.exact[pattern.Text] = i
			continue
		}
		if p.wild == nil {
			p.wild = &node{}
		}
		p.wild.insert(pattern.Text).ends = i + 1
	}
	return p
}

// BuiltIn indexes patterns that no config entry asked for.
func BuiltIn(texts ...string) Patterns {
	list := make([]Pattern, len(texts))
	for i, text := range texts {
		list[i] = Pattern{Text: text, Source: SourceBuiltIn}
	}
	return NewPatterns(list...)
}

// List returns the patterns in the order given.
func (p Patterns) List() []Pattern { return p.list }

// Empty is true if there are no patterns.
func (p Patterns) Empty() bool { return len(p.list) == 0 }

// Matches reports whether any pattern matches the whole text.
func (p Patterns) Matches(text string) bool {
	_, found := p.Find(text)
	return found
}

// Find returns the pattern that spells out the text, or else the first that matches it.
func (p Patterns) Find(text string) (Pattern, bool) {
	if i, found := p.exact[text]; found {
		return p.list[i], true
	}
	if p.wild != nil {
		if ends := p.wild.match(text); ends > 0 {
			return p.list[ends-1], true
		}
	}
	return Pattern{}, false
}

func (n *node) insert(pattern string) *node {
	for _, c := range []byte(pattern) {
		switch {
		case c == '*' && n.isStar:
		case c == '*':
			if n.star == nil {
				n.star = &node{isStar: true}
			}
			n = n.star
		default:
			if n.child(c) == nil {
				n.edges += string([]byte{c})
				n.children = append(n.children, &node{})
			}
			n = n.child(c)
		}
	}
	return n
}

func (n *node) child(c byte) *node {
	if i := strings.IndexByte(n.edges, c); i >= 0 {
		return n.children[i]
	}
	return nil
}

// match follows every viable pattern at once, so it never backtracks.
func (n *node) match(text string) (ends int) {
	var space [16]*node
	active := append(space[:0], n)
	if n.star != nil {
		active = append(active, n.star)
	}
	for i := 0; i < len(text) && len(active) > 0; i++ {
		// Going backwards leaves the nodes added in this step for the next one.
		for j := len(active) - 1; j >= 0; j-- {
			next := active[j].child(text[i])
			if !active[j].isStar {
				last := len(active) - 1
				active[j], active = active[last], active[:last]
			}
			if next == nil {
				continue
			}
			active = append(active, next)
			if next.star != nil && !slices.Contains(active, next.star) {
				active = append(active, next.star)
			}
		}
	}
	for _, reached := range active {
		if reached.ends > 0 && (ends == 0 || reached.ends < ends) {
			ends = reached.ends
		}
	}
	return ends
}
