package check

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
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
	// As in kustomize itself, a base may lie anywhere, and read its own files.
	disk := &recordingDisk{FileSystem: filesys.MakeFsOnDisk(), read: map[string]bool{}, readable: slices.AppendSeq(slices.Clone(c.readable), maps.Keys(tree))}
	failures, reached := len(c.errs), map[string]bool{}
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
			if tree[path].objects > maxBuildObjects {
				c.fail(folder, fmt.Errorf("builds more than %d objects, which takes kustomize too long; check each of its bases, or run: %s",
					maxBuildObjects, piped("kustomize build", folder)))
				continue
			}
			var built []byte
			if err == nil {
				built, err = build(disk, path)
			}
			if err != nil {
				tool := "kustomize build"
				if disk.refused != nil {
					tool, err, disk.refused = tool+" --load-restrictor LoadRestrictionsNone", disk.refused, nil
				}
				c.fail(folder, fmt.Errorf("cannot be built offline: %w; if kustomize can build it, run: %s", err, piped(tool, folder)))
				continue
			}
			c.read(folder, bytes.NewReader(built), named)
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
	// The disk has a wider limit of its own.
	options.LoadRestrictions = types.LoadRestrictionsNone
	objects, err := krusty.MakeKustomizer(options).Run(disk, folder)
	if err != nil {
		return nil, err
	}
	return objects.AsYaml()
}

// recordingDisk holds kustomize to the limits of any other input.
type recordingDisk struct {
	filesys.FileSystem
	read     map[string]bool
	readable []string
	// refused is kept, since kustomize buries it in its own attempts.
	refused error
}

func (d *recordingDisk) ReadFile(path string) ([]byte, error) {
	path = resolved(path)
	holdsIt := func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	}
	if isFile(path) && !slices.ContainsFunc(d.readable, holdsIt) {
		d.refused = fmt.Errorf("%s is outside the working directory, the folders given and their Git repository", path)
		return nil, d.refused
	}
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
