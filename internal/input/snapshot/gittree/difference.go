package gittree

import (
	"context"
	"io/fs"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/support/memo"
)

// Difference is how a working tree differs from a revision. git says most of it, and
// the disk what git has been told to overlook. All paths that it takes and returns are absolute.
type Difference struct {
	repository *Repository
	// The maps go by names from the top, with slashes.

	// blobs holds what has changed or gone since, and added what has come.
	blobs map[string]Blob
	added map[string]bool
	// tracked holds the files of the revision and of the index, and folders the folders of the revision.
	tracked, folders map[string]bool
	// absent holds the files that a sparse checkout leaves out, and whether each
	// has changed. Those of the revision are in blobs either way.
	absent map[string]bool
	// unseen holds the submodules that have changed and are not checked out.
	unseen []string
	// texts holds the blobs that have been read, as each takes a run of git.
	texts memo.Results[Blob, string]
}

// Blob is a file or a symbolic link as the revision has it.
type Blob struct {
	ID   string
	Mode fs.FileMode

	// path is its name in repository, which may be a submodule.
	repository *Repository
	path       string
}

// Compare compares the working tree with a revision. One that ends in "..." stands for its merge base with HEAD.
func (r *Repository) Compare(ctx context.Context, revision string) (*Difference, error) {
	commit, err := r.resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	d := &Difference{
		repository: r, blobs: map[string]Blob{}, added: map[string]bool{},
		tracked: map[string]bool{}, folders: map[string]bool{".": true}, absent: map[string]bool{},
	}
	return d, d.scan(ctx, ".", commit)
}

// Top returns the top of the working tree.
func (d *Difference) Top() string { return d.repository.top }

// Read returns a file as a checkout would write it, after git's filters: line ends, decryption, large files.
func (d *Difference) Read(ctx context.Context, b Blob) (string, error) {
	return d.texts.Get(ctx, b, func() (string, error) {
		args := []string{"--filters", "--path=" + b.path, b.ID}
		if b.Mode == fs.ModeSymlink {
			args = []string{"blob", b.ID}
		}
		text, err := b.repository.git(ctx, "", "cat-file", args...)
		return text, b.repository.explain(err)
	})
}

// Blobs yields the files of the revision that the disk lacks, or has otherwise.
func (d *Difference) Blobs() iter.Seq2[string, Blob] {
	return func(yield func(string, Blob) bool) {
		for name, blob := range d.blobs {
			if !yield(d.repository.path(name), blob) {
				return
			}
		}
	}
}

// Added returns the files that the revision lacks, apart from those that git ignores.
func (d *Difference) Added() []string { return d.sorted(maps.Keys(d.added)) }

// Changed returns the files that were written, added or removed since.
func (d *Difference) Changed() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(d.blobs)), maps.Keys(d.added))
	return d.sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool {
		changed, absent := d.absent[name]
		return absent && !changed
	})))
}

// Tracked returns the files of the revision and of the index.
func (d *Difference) Tracked() []string { return d.sorted(maps.Keys(d.tracked)) }

// Absent returns the files that a sparse checkout keeps off the disk.
func (d *Difference) Absent() []string { return d.sorted(maps.Keys(d.absent)) }

// Unseen returns the submodules that have changed, in ways that only a checkout of them could tell.
func (d *Difference) Unseen() []string { return d.sorted(slices.Values(d.unseen)) }

func (d *Difference) sorted(names iter.Seq[string]) []string {
	paths := d.repository.paths(slices.Collect(names))
	slices.Sort(paths)
	return paths
}

// HadFolder reports whether the revision has a file in a folder, at any depth.
func (d *Difference) HadFolder(dir string) bool {
	name, _ := d.name(dir)
	return d.folders[name]
}

// IsUnversioned reports whether git has no history of a file in the working tree, and sees it as no change.
func (d *Difference) IsUnversioned(file string) bool {
	name, inside := d.name(file)
	return inside && !d.tracked[name] && !d.isBelowAdded(name)
}

func (d *Difference) name(absolute string) (name string, inside bool) {
	name, err := filepath.Rel(d.Top(), absolute)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// isBelowAdded reports whether what the disk has at name is, or lies in, something new.
func (d *Difference) isBelowAdded(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if d.added[name] {
			return true
		}
	}
	return false
}
