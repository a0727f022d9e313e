package fetch

import (
	"io/fs"
	"os"
	"path"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
)

// WriteFiles creates files, by their slash-separated names, in a folder that they cannot leave.
func WriteFiles(dir string, files map[string]lock.File) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, f := range files {
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(name, f.Data, fileMode(f.Executable)); err != nil {
			return err
		}
	}
	return nil
}

func fileMode(executable bool) fs.FileMode {
	if executable {
		return 0o777
	}
	return 0o666
}

func viewOf(dir string) (*snapshot.Snapshot, error) {
	files, err := snapshot.Disk(snapshot.Options{Home: dir})
	if err != nil {
		return nil, err
	}
	return files.View(files.Home(), ""), nil
}

func contentOf(dir string) (lock.Content, error) {
	view, err := viewOf(dir)
	if err != nil {
		return lock.Content{}, err
	}
	return lock.Collect(view, ".")
}

// confine removes from dir git's own data, and every symbolic link that does not
// lead to something inside dir. After that no path in dir reaches outside it.
func confine(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	view, err := viewOf(dir)
	if err != nil {
		return err
	}
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			if err := root.RemoveAll(name); err != nil || !entry.IsDir() {
				return err
			}
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			if _, err := root.Stat(name); err != nil || view.Resolve(view.Path(name)).Err != nil {
				return root.Remove(name)
			}
		}
		return nil
	})
}
