package harness

import (
	"errors"
	"os"
	"path/filepath"
)

// BackUp copies etcd's files. Both servers are stopped meanwhile.
func (s *APIServer) BackUp() error {
	return s.whileStopped(func() error { return replaceFolder(s.backupDir(), s.etcdDir()) })
}

// Restore puts that copy back. As after 'etcdctl snapshot restore' with no revision bump, resourceVersions go backwards.
func (s *APIServer) Restore() error {
	return s.whileStopped(func() error { return replaceFolder(s.etcdDir(), s.backupDir()) })
}

func (s *APIServer) etcdDir() string   { return filepath.Join(s.Dir, "etcd") }
func (s *APIServer) backupDir() string { return filepath.Join(s.Dir, "etcd-backup") }

func (s *APIServer) whileStopped(change func() error) error {
	etcd := s.env.ControlPlane.Etcd
	if err := errors.Join(s.Halt(), etcd.Stop()); err != nil {
		return err
	}
	return errors.Join(change(), etcd.Start(), s.Resume())
}

func replaceFolder(target, source string) error {
	return errors.Join(os.RemoveAll(target), os.Mkdir(target, 0o700), os.CopyFS(target, os.DirFS(source)))
}
