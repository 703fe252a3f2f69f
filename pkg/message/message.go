// Package message puts users' text into messages and suggested commands, escaped and bounded in length.
package message

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	// MaxListed keeps warnings short. The API server truncates and drops warnings past 4,096 characters a request.
	MaxListed = 10
	// Nothing validates a manifest's metadata, so its text can be of any length.
	// A legal key is never longer than this.
	maxQuoted = 317
)

// plain is true for text that needs no escapes, as every legal name and key is.
func plain(text string) bool {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return len(text) <= maxQuoted
}

// Quote puts the text in double quotes.
func Quote(text string) string {
	if len(text) > maxQuoted {
		text = text[:maxQuoted] + "..."
	}
	if plain(text) {
		return `"` + text + `"`
	}
	return strconv.Quote(text)
}

// Printable escapes text that a message shows without quotes.
func Printable(text string) string {
	if plain(text) {
		return text
	}
	text = Quote(text)
	return text[1 : len(text)-1]
}

// List describes the first few items, and counts the rest.
func List[T any](items []T, describe func(T) string) []string {
	lines := make([]string, 0, min(len(items), MaxListed+1))
	for i, item := range items {
		if i == MaxListed {
			return append(lines, fmt.Sprintf("and %d more", len(items)-i))
		}
		lines = append(lines, describe(item))
	}
	return lines
}

// Enumerate lists the first few texts, and counts the rest.
func Enumerate(texts []string) string { return strings.Join(List(texts, Printable), ", ") }

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

// ShellWord makes text one argument of a command that a user may paste.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
