package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/message"
)

// folder judges what a GitOps tool would apply from below a path.
func (c *checker) folder(root string) {
	var plain, sources, kustomized, unopened []string
	var charts int
	// A walk meets a folder before all that is in it, so the outermost one is enough to remember.
	outermost := ""
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		inKustomization := outermost == "." || outermost != "" && strings.HasPrefix(name, outermost+"/")
		switch {
		case err != nil:
			c.fail(path, errors.Unwrap(err))
		case entry.IsDir() && (entry.Name() == ".git" || name != "." && c.excluded.match(path)):
			return fs.SkipDir
		case c.excluded.match(path):
		case entry.Type() == fs.ModeSymlink && isFolder(path):
			unopened = append(unopened, path)
		case !entry.IsDir() && !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
		case !entry.IsDir() && inKustomization:
			sources = append(sources, path)
		case !entry.IsDir():
			plain = append(plain, path)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			unopened = append(unopened, path)
			return fs.SkipDir
		case kustomizationIn(path) != "":
			if kustomized = append(kustomized, path); !inKustomization {
				outermost = name
			}
		case isFile(filepath.Join(path, "Chart.yaml")):
			charts++
			c.note(path, "is a Helm chart, so it was not judged; run: "+piped("helm template", path))
			return fs.SkipDir
		}
		return nil
	})
	for _, path := range unopened {
		c.note(path, "is a hidden or linked folder, so it was not searched; to judge it, name it, or else add --exclude "+
			message.ShellWord(filepath.Base(path)))
	}
	if err == nil && len(plain)+len(kustomized)+charts == 0 {
		err = errors.New("holds no .yaml, .yml or .json file")
	}
	if err != nil {
		c.fail(root, err)
	}
	read, complete := c.kustomizations(kustomized)
	isRead := func(path string) bool { return read[resolved(path)] }
	// A file that a build has read may be only a patch, and has been judged as a part of that build.
	for _, path := range slices.DeleteFunc(plain, isRead) {
		c.file(path, inFolder)
	}
	if unread := slices.DeleteFunc(sources, isRead); complete && len(unread) > 0 {
		c.note(root, "no kustomization builds "+message.Enumerate(unread)+"; to judge such a file, name it")
	}
}

// readableFolders returns the working directory, each folder that was given, and the Git repository around each.
// Flux lets a kustomization read any file of its repository.
func readableFolders(paths []string) (folders []string) {
	for _, path := range append([]string{"."}, paths...) {
		folder := resolved(path)
		folders = append(folders, folder)
		for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
				folders = append(folders, folder)
				break
			}
		}
	}
	return folders
}

// piped returns the command that has another tool render a folder.
func piped(tool, folder string) string {
	if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, ".") {
		folder = "./" + folder
	}
	return tool + " " + message.ShellWord(folder) + " | karmada-guard check - --config CONFIG"
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// resolved gives a path the one form in which kustomize reads it.
func resolved(path string) string {
	absolute, _ := filepath.Abs(path) // Without a working directory, the read fails too.
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		return target
	}
	return absolute
}
