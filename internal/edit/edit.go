// Package edit creates and changes the kustomization in the working folder, as
// "kustomize create" and "kustomize edit" do.
//
// An edit takes kustomize's arguments, refuses what kustomize refuses, and leaves
// a file that builds what kustomize's would. It derives a new tree from the old
// one, and package yamledit finds the text. Nothing is written unless the whole
// edit succeeds.
package edit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/yamledit"
	"github.com/kply/kply/loader"
)

// File is a kustomization that is being edited.
type File struct {
	name  string
	root  *yaml.Node
	notes []diag.Diagnostic

	// The files that an edit names are read as a build would read them, for as long as ctx lasts.
	ctx   context.Context
	dir   *loader.Dir
	files *source.Set
}

// Apply edits the kustomization and saves it. It returns notes on what the edit
// passed over, or a *diag.Error.
func Apply(ctx context.Context, disk *snapshot.Snapshot, edit func(*File) error) ([]diag.Diagnostic, error) {
	switch names := existing("."); len(names) {
	case 0:
		return nil, refusal(diag.Errorf(source.Pos{}, "found no %s in this folder", settings.FileNames()[0]).
			Hint(`run this in the kustomization's folder, or start one with "kply create"`))
	case 1:
		unlock, err := lockFolder(ctx, disk, names[0])
		if err != nil {
			return nil, err
		}
		defer unlock()
		data, err := budget.New(budget.Aside).ReadFile(names[0])
		if err != nil {
			return nil, refusal(err)
		}
		return apply(ctx, disk, names[0], data, edit)
	default:
		return nil, refusal(fmt.Errorf("expected one kustomization file, found %s", strings.Join(names, " and ")))
	}
}

// lockFolder refuses a file that is a link out of the repository.
func lockFolder(ctx context.Context, disk *snapshot.Snapshot, name string) (unlock func(), err error) {
	if found := disk.Resolve(name); errors.Is(found.Err, snapshot.ErrOutside) {
		return nil, refusal(fmt.Errorf("cannot write %s: %w", name, found.Err))
	}
	unlock, err = atomicfile.Lock(ctx, name)
	return unlock, refusal(err)
}

// refusal resolves an error that points at no file.
func refusal(err error) error { return diag.Resolve(new(source.Set), err) }

// existing returns the kustomization files that a folder has.
func existing(dir string) []string {
	return slices.DeleteFunc(settings.FileNames(), func(name string) bool { return !exists(dir + "/" + name) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func apply(ctx context.Context, disk *snapshot.Snapshot, name string, data []byte, edit func(*File) error) ([]diag.Diagnostic, error) {
	l := loader.New(loader.Options{Files: disk})
	dir, err := l.Open(ctx, ".")
	if err != nil {
		return nil, refusal(err)
	}
	f := &File{name: name, ctx: ctx, dir: dir, files: l.Files()}
	if err := f.rewrite(data, edit); err != nil {
		return nil, diag.Resolve(f.files, err)
	}
	return f.notes, nil
}

func (f *File) rewrite(data []byte, edit func(*File) error) error {
	document, err := yamledit.Parse(f.files, f.name, data)
	if err != nil {
		return err
	}
	f.root = document.Root
	if _, err := f.settings(); err != nil {
		return err
	}
	if err := edit(f); err != nil || f.root == document.Root {
		return err
	}
	if !isUTF8(f.root) {
		return errors.New("an argument is not UTF-8 text, which a kustomization cannot hold")
	}
	data, err = document.Rewrite(f.root)
	if err != nil {
		return err
	}
	return atomicfile.Write(f.name, data, nil)
}

// settings returns the kustomization as a build would read it now. Its warnings are for a build to give.
func (f *File) settings() (*settings.Kustomization, error) {
	return settings.Decode(f.root, &diag.Reporter{Kustomize: version.NewestKustomize})
}

func isUTF8(n *yaml.Node) bool {
	return utf8.ValidString(n.Value) && !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !isUTF8(child) })
}

// note tells the user of something that is no reason to fail. at may be nil.
func (f *File) note(at *yaml.Node, format string, args ...any) {
	f.notes = append(f.notes, diag.Diagnostic{
		Severity: diag.SeverityNote, Location: f.files.Locate(source.Of(at)), Message: fmt.Sprintf(format, args...),
	})
}

// place returns the position of a top-level field, or else of the kustomization.
func (f *File) place(name string) source.Pos {
	return source.Of(keyOf(f.root, name)).Or(source.Of(f.root))
}

// SetNamePrefix sets namePrefix, or removes it if the prefix is empty.
func (f *File) SetNamePrefix(prefix string) { f.root = withText(f.root, "namePrefix", prefix) }

// SetNameSuffix sets nameSuffix, or removes it if the suffix is empty.
func (f *File) SetNameSuffix(suffix string) { f.root = withText(f.root, "nameSuffix", suffix) }

// SetNamespace sets namespace, or removes it if the name is empty.
func (f *File) SetNamespace(name string) { f.root = withText(f.root, "namespace", name) }
