package config

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Each function here says why a pattern cannot do what its author meant, or returns "".

func namespaceFault(pattern string) string {
	return patternFault(pattern, "namespace name", content.IsDNS1123Label)
}

func labelFault(pattern string) string {
	return patternFault(pattern, "label key", content.IsLabelKey)
}

func annotationFault(pattern string) string {
	// Unlike a label's, an annotation's prefix may have capitals.
	return patternFault(pattern, "annotation key", func(key string) []string {
		return content.IsLabelKey(strings.ToLower(key))
	})
}

func kubernetesOwnFault(pattern string) string {
	if policy.NeverManaged.Matches(pattern) {
		return "Kubernetes' own namespaces are never managed"
	}
	return ""
}

func manageableFault(pattern string) string {
	if strings.HasPrefix(pattern, karmada.ExecutionPrefix) {
		return "an execution space cannot have this role"
	}
	return kubernetesOwnFault(pattern)
}

func excludableFault(pattern string) string {
	if policy.NeverExcluded.Matches(pattern) {
		return "Kubernetes or a propagator needs this key on a copy, so it is never excluded"
	}
	return ""
}

var regexToPattern = strings.NewReplacer(".*", "*", ".+", "*", `\.`, ".", `\/`, "/", "^", "", "$", "")

func patternFault(pattern, noun string, faultsOf func(string) []string) string {
	// "team-.*" could match a legal key, but nobody means that.
	if canMatch(pattern, faultsOf) && !strings.Contains(pattern, "-.*") {
		return ""
	}
	if key, _, isPair := strings.Cut(pattern, "="); isPair {
		return fmt.Sprintf("looks like key=value, but values are not matched; write %q", key)
	}
	if rewritten := regexToPattern.Replace(pattern); rewritten != pattern && canMatch(rewritten, faultsOf) {
		return fmt.Sprintf("looks like a regular expression; write %q", rewritten)
	}
	switch {
	case strings.ContainsAny(pattern, `\^$+?|()[]{}`):
		return "looks like a regular expression; only * is special here, and matches any run of characters"
	case strings.ContainsAny(pattern, ", "):
		return "holds a comma or a space; give each pattern its own list item"
	case pattern != "" && canMatch(pattern+"*", faultsOf):
		return fmt.Sprintf("can match no %s; for a prefix, write %q", noun, pattern+"*")
	}
	return fmt.Sprintf("can match no %s: %s", noun, faultsOf(strings.ReplaceAll(pattern, "*", "a"))[0])
}

// canMatch tries the texts most likely to be legal. A star may have to supply the slash.
func canMatch(pattern string, faultsOf func(string) []string) bool {
	for _, text := range []string{pattern, strings.Replace(pattern, "*", "a/a", 1)} {
		for _, filler := range []string{"a", ""} {
			if len(faultsOf(strings.ReplaceAll(text, "*", filler))) == 0 {
				return true
			}
		}
	}
	return false
}
