package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Project fills dir as a kubelet fills a ConfigMap or Secret volume: the files
// are links through ..data, which is swapped for all of them at once.
func Project(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	version, err := os.MkdirTemp(dir, "..version-")
	if err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(version, name), content, 0o600); err != nil {
			return err
		}
	}
	data, next := filepath.Join(dir, "..data"), filepath.Join(dir, "..data_tmp")
	previous, firstTime := os.Readlink(data)
	if err := errors.Join(os.Symlink(filepath.Base(version), next), os.Rename(next, data)); err != nil {
		return err
	}
	for name := range files {
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if firstTime != nil {
		return nil //nolint:nilerr // There is no earlier version to remove.
	}
	return os.RemoveAll(filepath.Join(dir, previous))
}
