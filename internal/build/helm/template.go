package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Template is one run of helm template, with all that it reads.
type Template struct {
	// Chart holds the chart's files, by their paths in it, with those of its dependencies.
	Chart map[string][]byte
	Options
}

// Key is the same for two Templates only if helm gets the same input.
func (t Template) Key() string {
	sum := sha256.New()
	add := func(label string, data []byte) {
		_, _ = fmt.Fprintf(sum, "%q %d\n", label, len(data)) // A hash does not fail.
		sum.Write(data)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Chart)) {
		add("chart/"+name, t.Chart[name])
	}
	for _, file := range t.Values {
		add("values", file.Data)
	}
	for _, file := range t.SetFile {
		add("set/"+file.Name, file.Data)
	}
	for _, arg := range t.args() {
		add(arg, nil)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Template returns what helm prints, which must not be written. A Program runs
// helm once for each Key. With quiet, it does not run it with --debug.
func (p *Program) Template(ctx context.Context, t Template, quiet bool) ([]byte, error) {
	return p.rendered.Get(ctx, t.Key(), func() (output []byte, err error) {
		err = p.inScratch(ctx, "", func(dir string, run runner) error {
			archive := filepath.Join(dir, "chart.tgz")
			options, err := t.write(dir)
			if err = errors.Join(err, pack(archive, t.Chart)); err != nil {
				return err
			}
			args := append([]string{"template", archive}, options...)
			if output, err = run(withSwitch(args, "--debug", p.Debug && !quiet)...); err != nil && strings.Contains(err.Error(), dir) {
				return errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
			}
			return err
		})
		return output, err
	})
}

// pack writes a chart's archive. Of an archive helm takes every file, whatever a .helmignore says.
func pack(path string, files map[string][]byte) error {
	var archive bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression) // The level is valid.
	w := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := w.WriteHeader(&tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return err
		}
		if _, err := w.Write(files[name]); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), zipped.Close(), os.WriteFile(path, archive.Bytes(), 0o600))
}
