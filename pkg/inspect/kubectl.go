package inspect

import (
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

// kubectlName names an object in a kubectl command.
func kubectlName(resource karmada.Resource, at karmada.Reference) string {
	name := message.ShellWord(resource.String() + "/" + at.Name)
	if at.Namespace == "" {
		return name
	}
	return "--namespace " + message.ShellWord(at.Namespace) + " " + name
}

func patchCommand(resource karmada.Resource, namespace string, names []string, patch string) string {
	words := []string{"kubectl", "patch", resource.String()}
	if namespace != "" {
		words = append(words, "--namespace", namespace)
	}
	words = slices.Concat(words, names, []string{"--type=merge", "--patch", patch})
	for i, word := range words {
		words[i] = message.ShellWord(word)
	}
	return strings.Join(words, " ")
}

func jsonPatchCommand(resource karmada.Resource, at karmada.Reference, patch string) string {
	return "kubectl patch " + kubectlName(resource, at) + " --type=json --patch " + message.ShellWord(patch)
}
