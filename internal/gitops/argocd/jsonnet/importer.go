package jsonnet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	gojsonnet "github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// memoryPerByteParsed is what the syntax tree of ordinary code takes.
const memoryPerByteParsed = 48

// importer is a gojsonnet.Importer. Its names start at the root of the tree.
type importer struct {
	ctx       context.Context
	evaluator *Evaluator
	top       *gitops.Folder
	libraries []string

	// files holds nil for a name that has been sought in vain.
	files map[string]*file
	// main is the path by which a program itself is asked for, while it is.
	main string
	// lastCode is the last import of code.
	lastCode struct{ from, imported string }
	// failure is the error of an import, of which go-jsonnet keeps only the text.
	failure error
}

type file struct {
	contents  gojsonnet.Contents
	positions *source.File
	isPaidFor bool
}

// Import implements gojsonnet.Importer.
func (i *importer) Import(from, imported string) (gojsonnet.Contents, string, error) {
	if imported == i.main && imported != "" {
		return i.files[imported[1:]].contents, imported[1:], nil
	}
	name, err := i.find(from, imported)
	if _, isCode := i.evaluator.meter.current().(*ast.Import); isCode && err == nil {
		i.lastCode.from = from
		i.lastCode.imported = imported
		err = i.payForParsing(i.files[name])
	}
	if err != nil {
		i.failure = diag.At(i.evaluator.innermost(), err)
		return gojsonnet.Contents{}, "", err
	}
	return i.files[name].contents, name, nil
}

// find loads the first file that an import can mean, and returns its name.
func (i *importer) find(from, imported string) (string, error) {
	if path.IsAbs(imported) {
		return "", errors.New("expected a relative path to import")
	}
	folders := slices.Clone(i.libraries)
	if from != "" {
		folders = append(folders, path.Dir(from))
	}
	var sought []string
	for _, folder := range slices.Backward(folders) {
		name := path.Join(folder, imported)
		if !fs.ValidPath(name) {
			continue
		}
		sought = append(sought, name)
		found, err := i.lookUp(name)
		if found != nil || err != nil {
			return name, err
		}
	}
	for _, name := range sought {
		if err := i.top.CheckSubmodulesAbove(name); err != nil {
			return "", err
		}
	}
	if sought == nil {
		return "", fmt.Errorf("the import %q is outside the repository", imported)
	}
	return "", diag.Errorf(i.evaluator.innermost(),
		"the import %q is neither beside this file, nor in the source's path or its libs", imported).
		Hint("commit the file, as with all that jb installs, or name its folder under directory.jsonnet.libs")
}

// lookUp returns nil if there is nothing of a name.
func (i *importer) lookUp(name string) (*file, error) {
	if known, isSought := i.files[name]; isSought {
		return known, nil
	}
	if _, err := i.top.Stat(name); errors.Is(err, fs.ErrNotExist) {
		i.files[name] = nil
		return nil, nil
	}
	return i.load(name)
}

func (i *importer) load(name string) (*file, error) {
	if known := i.files[name]; known != nil {
		return known, nil
	}
	data, err := i.top.Bytes(i.ctx, settings.Text{Value: "./" + name, At: i.evaluator.innermost()})
	if err != nil {
		return nil, err
	}
	positions := i.evaluator.run.Files().AddUnquoted(i.top.Name(name), len(data))
	i.files[name] = &file{contents: gojsonnet.MakeContentsRaw(data), positions: positions}
	return i.files[name], nil
}

func (i *importer) payForParsing(f *file) error {
	if f.isPaidFor {
		return nil
	}
	f.isPaidFor = true
	return i.evaluator.run.Report.Spend(f.positions.Pos(1, 0), memoryPerByteParsed*int64(len(f.contents.Data())))
}

// syntaxErrorOfLast returns that of the last import of code, if it has one.
func (i *importer) syntaxErrorOfLast(vm *gojsonnet.VM) error {
	last := i.lastCode
	if last.imported == "" {
		return nil
	}
	_, _, err := vm.ImportAST(last.from, last.imported)
	return err
}
