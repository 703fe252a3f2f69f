package policy

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	// The API server truncates and drops warnings past 4,096 characters a request.
	maxListed = 10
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

func quoted(text string) string {
	if len(text) > maxQuoted {
		text = text[:maxQuoted] + "..."
	}
	if plain(text) {
		return `"` + text + `"`
	}
	return strconv.Quote(text)
}

// printable escapes text that a message shows without quotes.
func printable(text string) string {
	if plain(text) {
		return text
	}
	text = quoted(text)
	return text[1 : len(text)-1]
}

// listed describes the first few items, and counts the rest.
func listed[T any](items []T, describe func(T) string) []string {
	lines := make([]string, 0, min(len(items), maxListed+1))
	for i, item := range items {
		if i == maxListed {
			return append(lines, fmt.Sprintf("and %d more", len(items)-i))
		}
		lines = append(lines, describe(item))
	}
	return lines
}

// Enumerate lists the first few texts, and counts the rest.
func Enumerate(texts []string) string { return strings.Join(listed(texts, printable), ", ") }

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

// ShellWord makes text one argument of a command that a user may paste.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
