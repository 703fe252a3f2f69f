package check

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
)

// remote matches what kustomize would clone or download. A generator's file may follow its key.
var remote = regexp.MustCompile(`(?i)^([\w.-]+=)?(git::|gh:|[a-z+]+://|github\.com[/:]|[\w.-]+@[\w.-]+[/:])`)

// overlays holds each kustomization by its resolved folder.
type overlays map[string]*overlay

type overlay struct {
	includes  []string
	component bool
	// objects counts those that its build would read, with its bases'. It stops counting past the limit.
	objects int
	// err is why kustomize must not be given it.
	err error
}

func (tree overlays) load(folder string) {
	if tree[folder] != nil {
		return
	}
	o, file := new(overlay), kustomizationIn(folder)
	tree[folder] = o
	var k types.Kustomization
	content, err := readLimited(file)
	if err == nil {
		err = k.Unmarshal(content)
	}
	k.FixKustomization()
	o.component = k.Kind == types.ComponentKind
	bases := slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators)
	if err = cmp.Or(err, offlineOnly(&k, bases)); err != nil {
		o.err = fmt.Errorf("%s: %w", file, err)
	}
	for _, base := range bases {
		if path := resolved(filepath.Join(folder, base)); kustomizationIn(path) != "" {
			o.includes = append(o.includes, path)
			tree.load(path)
			o.objects = min(o.objects+tree[path].objects, maxBuildObjects+1)
		} else {
			o.count(path)
		}
	}
}

// maxBuildObjects bounds the time of one build, which grows with the square of its objects.
const maxBuildObjects = 3000

func (o *overlay) count(file string) {
	if o.objects > maxBuildObjects {
		return
	}
	content, _ := readLimited(file) // The build reports it.
	for range documents(content) {
		if o.objects++; o.objects > maxBuildObjects {
			return
		}
	}
}

// reach adds the folder, and all that it includes.
func (tree overlays) reach(folder string, found []string) []string {
	if !slices.Contains(found, folder) {
		found = append(found, folder)
		for _, base := range tree[folder].includes {
			found = tree.reach(base, found)
		}
	}
	return found
}

// offlineOnly looks at each entry that names a file or holds one. The library has no switch for the network.
func offlineOnly(k *types.Kustomization, bases []string) error {
	if len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0 {
		return errors.New("helmCharts would run Helm, and check runs nothing")
	}
	entries := slices.Concat(bases, k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Users still write the deprecated fields.
		entries = append(entries, patch.Path, patch.Patch)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // As above.
		entries = append(entries, string(patch))
	}
	for _, replacement := range k.Replacements {
		entries = append(entries, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		entries = slices.Concat(entries, generator.FileSources, generator.EnvSources)
	}
	for _, generator := range k.SecretGenerator {
		entries = slices.Concat(entries, generator.FileSources, generator.EnvSources)
	}
	for _, entry := range entries {
		if remote.MatchString(entry) {
			return fmt.Errorf("%q is remote, and check fetches nothing", entry)
		}
		if errors.Is(limitAliases([]byte(entry)), errAliases) {
			return errAliases
		}
	}
	return nil
}
