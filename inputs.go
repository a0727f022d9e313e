package kply

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/input/reads"
)

// Inputs returns, sorted, the absolute paths of the files on disk that builds of
// dirs use, whether or not they succeed: those read, those of charts, the
// programs of plugins, and the schemas. A program that saves output must not write over them.
func (b *Builder) Inputs(ctx context.Context, dirs ...string) []string {
	if b.err != nil || b.options.FS != nil {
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
		files = append(files, log.Files...)
		consulted = append(consulted, log.Paths...)
	}
	schemas, _ := b.schemas() // A fault is for a build to report.
	for _, name := range schemas.Names() {
		if found := b.files.Resolve(name); found.IsFile() {
			files = append(files, found.Path)
		}
	}
	slices.Sort(consulted)
	for _, path := range slices.Compact(consulted) {
		files = append(files, b.filesUsedAt(path)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// filesUsedAt returns what a program is sure to use of one of reads.Log.Paths.
// helm reads all of a chart, but nobody knows what a plugin reads of its folder.
func (b *Builder) filesUsedAt(path string) []string {
	files := b.files.Unconfined()
	if found := files.Resolve(path); found.IsDir() && !files.Exists(found.Path, "Chart.yaml") {
		return nil
	} else if found.IsFile() {
		return []string{path}
	}
	paths, _ := b.filesAt(path) // What cannot be listed was not used.
	return paths
}
