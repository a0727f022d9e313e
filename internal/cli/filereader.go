package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/input/manifestfiles"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// fileReader reads the files that flags name, as kubectl reads those of -f.
type fileReader struct {
	app *app
	manifestfiles.Reader
}

func (a *app) readFiles(paths []string, recursive bool) ([]kply.InputFile, error) {
	return (&fileReader{app: a, Reader: manifestfiles.Reader{Recursive: recursive}}).read(paths)
}

// disk returns the files on disk, as far as the flags let the links of a repository lead.
func (a *app) disk() (*snapshot.Snapshot, error) {
	return snapshot.Disk(snapshot.Options{AllowPaths: a.allowPaths})
}

// checkReach refuses a path that a link of the repository leads out of it.
func (a *app) checkReach(verb, path string) error {
	files, err := a.disk()
	if err == nil && errors.Is(files.Resolve(path).Err, snapshot.ErrOutside) {
		return fmt.Errorf("cannot %s %s: %w", verb, path, snapshot.ErrOutside)
	}
	return err
}

// read returns the files that paths name, and the YAML and JSON files of the folders.
func (f *fileReader) read(paths []string) ([]kply.InputFile, error) {
	disk, err := f.app.disk()
	if err != nil {
		return nil, err
	}
	var files []kply.InputFile
	for _, path := range paths {
		var more []kply.InputFile
		if isStream(path) {
			more, err = f.readStream(path)
		} else {
			more, err = f.Read(disk, path)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}

// readFile takes no folder.
func (f *fileReader) readFile(path string) (kply.InputFile, error) {
	if diskpath.IsDir(path) {
		return kply.InputFile{}, fmt.Errorf("error reading %s: it is a folder", path)
	}
	files, err := f.read([]string{path})
	if err != nil {
		return kply.InputFile{}, err
	}
	return files[0], nil
}

// readText returns the text of one file, however that was saved.
func (a *app) readText(path string) (string, error) {
	file, err := (&fileReader{app: a}).readFile(path)
	if err != nil {
		return "", err
	}
	texts := new(source.Set)
	decoded, err := yamlread.Decode(texts, file.Name, file.Data)
	if err != nil {
		return "", diag.Resolve(texts, err)
	}
	return decoded.Text, nil
}

// splitStreams reads what can be read only once. The other paths are for the library, which reads them at each revision.
func (a *app) splitStreams(all []string) (texts []kply.InputFile, paths []string, err error) {
	var streams []string
	for _, path := range all {
		if isStream(path) {
			streams = append(streams, path)
		} else {
			paths = append(paths, path)
		}
	}
	if streams != nil {
		texts, err = a.readFiles(streams, false)
	}
	return texts, paths, err
}

// isStream reports whether a path is standard input, a pipe such as a shell's <(command), or a device.
func isStream(path string) bool {
	if path == "-" || strings.HasPrefix(path, "/dev/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func (f *fileReader) readStream(path string) ([]kply.InputFile, error) {
	name := filepath.ToSlash(path)
	reader := f.app.stdin
	switch {
	case path == "-" && f.app.stdinRead:
		return nil, errors.New("standard input can be read only once")
	case path == "-":
		name = "<stdin>"
		f.app.stdinRead = true
	default:
		if err := f.app.checkReach("read", path); err != nil {
			return nil, err
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		reader = file
	}
	data, err := f.Budget().ReadAll(reader)
	if err != nil {
		return nil, fmt.Errorf("error reading %s: %w", name, err)
	}
	return []kply.InputFile{{Name: name, Data: data}}, nil
}
