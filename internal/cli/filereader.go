package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/budget"
)

// fileReader reads the files that flags name, as kubectl reads those of -f.
type fileReader struct {
	app *app
	// recursive reads subfolders too.
	recursive bool
	// payer bounds all files together. It is nil until one is read.
	payer *budget.Budget
}

func (a *app) readFiles(paths []string, recursive bool) ([]kply.InputFile, error) {
	return (&fileReader{app: a, recursive: recursive}).read(paths)
}

// read returns the files that paths name, and the YAML and JSON files of the folders.
func (f *fileReader) read(paths []string) ([]kply.InputFile, error) {
	var files []kply.InputFile
	for _, path := range paths {
		names, err := f.expand(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			file, err := f.readFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func (f *fileReader) expand(root string) ([]string, error) {
	if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
		return []string{root}, nil //nolint:nilerr // Reading it will say what is wrong.
	}
	extensions := []string{".json", ".yaml", ".yml"}
	var names []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("error reading %s: %w", root, err)
		case entry.IsDir() && path != "." && !f.recursive:
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, filepath.Ext(path)):
			names = append(names, filepath.Join(root, path))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("error reading %s: recognized file extensions are %v", root, extensions)
	}
	return names, err
}

func (f *fileReader) readFile(path string) (kply.InputFile, error) {
	name, reader := filepath.ToSlash(path), f.app.stdin
	switch {
	case path == "-" && f.app.stdinRead:
		return kply.InputFile{}, errors.New("standard input can be read only once")
	case path == "-":
		name, f.app.stdinRead = "<stdin>", true
	case strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://"):
		return kply.InputFile{}, errors.New("kply works offline, and reads no URL: download the file first")
	default:
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("the path %q does not exist", path)
		}
		if err != nil {
			return kply.InputFile{}, err
		}
		defer file.Close()
		reader = file
	}
	if f.payer == nil {
		f.payer = budget.New(budget.Limit)
	}
	data, err := f.payer.ReadAll(reader)
	if err != nil {
		err = fmt.Errorf("error reading %s: %w", name, err)
	}
	return kply.InputFile{Name: name, Data: data}, err
}
