package gitops

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Text reads a file that messages may point into.
func (f *Folder) Text(ctx context.Context, name settings.Text) (*source.File, error) {
	data, err := f.Bytes(ctx, name)
	if err != nil {
		return nil, err
	}
	return yamlread.Decode(f.builder.Files(), f.Name(name.Value), slices.Clone(data))
}

// FS returns f for walking and matching. Listings and tests for a name are
// recorded, as by Entries and Stat. Read files with Text or Bytes.
func (f *Folder) FS() fs.FS { return folderFS{os.DirFS(f.Path()), f} }

type folderFS struct {
	fs.FS
	folder *Folder
}

func (f folderFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := f.folder.Stat(name); err != nil {
		return nil, err
	}
	return f.folder.Entries(name)
}

func (f folderFS) Stat(name string) (fs.FileInfo, error) {
	if _, err := f.folder.Stat(name); err != nil {
		return nil, err
	}
	return fs.Stat(f.FS, name)
}
