package check

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// kustomizationIn returns the folder's kustomization file, or "".
func kustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(folder, name); isFile(path) {
			return path
		}
	}
	return ""
}

// kustomizations judges the builds of those folders that no other includes. It returns the files that they read.
func (c *checker) kustomizations(folders []string) (read map[string]bool, complete bool) {
	tree, included := overlays{}, map[string]bool{}
	for _, folder := range folders {
		tree.load(resolved(folder))
	}
	for _, k := range tree {
		for _, base := range k.includes {
			included[base] = true
		}
	}
	disk, failures, reached := recordingDisk{filesys.MakeFsOnDisk(), map[string]bool{}}, len(c.errs), map[string]bool{}
	// What the first pass does not reach is in a cycle, which kustomize then names.
	for _, rootsOnly := range []bool{true, false} {
		for _, folder := range folders {
			path := resolved(folder)
			if reached[path] || rootsOnly && included[path] {
				continue
			}
			below := tree.reach(path, nil)
			var err error
			for _, each := range below {
				reached[each], err = true, cmp.Or(err, tree[each].err)
			}
			if tree[path].component {
				continue
			}
			var built []byte
			if err == nil {
				built, err = build(disk, path)
			}
			if err != nil {
				c.fail(folder, fmt.Errorf("cannot be built offline: %w; if kustomize can build it, run: %s", err, piped("kustomize build", folder)))
				continue
			}
			c.read(folder, bytes.NewReader(built))
		}
	}
	return disk.read, len(c.errs) == failures
}

func build(disk filesys.FileSystem, folder string) (built []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
	}()
	// These options run no plugin, and order the objects as 'kustomize build' does.
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	objects, err := krusty.MakeKustomizer(options).Run(disk, folder)
	if err != nil {
		return nil, err
	}
	return objects.AsYaml()
}

// recordingDisk holds kustomize to the limits of any other input.
type recordingDisk struct {
	filesys.FileSystem
	read map[string]bool
}

func (d recordingDisk) ReadFile(path string) ([]byte, error) {
	d.read[path] = true
	return readLimited(path)
}

func readLimited(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxYAMLBytes*4 {
		return nil, fmt.Errorf("%s is larger than 16 MiB", path)
	}
	content, err := os.ReadFile(path)
	// A generator's file need not be YAML.
	if errors.Is(limitAliases(content), errAliases) {
		return nil, fmt.Errorf("%s: %w", path, errAliases)
	}
	return content, err
}
