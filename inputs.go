package kply

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/reads"
)

// Inputs returns, sorted, the absolute paths of the files on disk that builds of
// dirs use, whether or not they succeed: those read, those of charts, and the
// programs of plugins. A program that saves output must not write over them.
func (b *Builder) Inputs(ctx context.Context, dirs ...string) []string {
	if b.options.FS != nil {
		return nil
	}
	var all reads.Log
	for _, dir := range dirs {
		if log, _ := b.builder.Load(ctx, dir); log != nil { // Faults are for a build to report.
			all.Include(log)
		}
	}
	var files, consulted []string
	for log := range all.All() {
		files, consulted = append(files, log.Files...), append(consulted, log.Paths...)
	}
	slices.Sort(consulted)
	for _, path := range slices.Compact(consulted) {
		files = append(files, filesUsedAt(path)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// filesUsedAt returns what a program is sure to use of one of reads.Log.Paths.
// helm reads all of a chart, but nobody knows what a plugin reads of its folder.
func filesUsedAt(path string) []string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return []string{path}
	}
	if _, err := os.Stat(filepath.Join(path, "Chart.yaml")); err != nil {
		return nil
	}
	var files []string
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error { // What cannot be listed was not used.
		if err == nil && !entry.IsDir() {
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files
}
