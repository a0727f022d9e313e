package kply

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Result is a finished build.
type Result struct {
	// Warnings holds the warnings and notes, ordered by file and line.
	Warnings []Diagnostic

	files     *source.Set
	objects   *resmap.ResMap
	documents emit.Stream
}

// YAML returns the objects as a YAML stream: the bytes that kustomize prints.
func (r *Result) YAML() []byte { return r.documents.Bytes() }

// WriteTo writes what YAML returns, without making a copy of it all.
func (r *Result) WriteTo(w io.Writer) (written int64, err error) { return r.documents.WriteTo(w) }

// Resources returns the objects, in the order of the stream.
func (r *Result) Resources() []*resource.Resource { return r.objects.Resources() }

// nodes returns the objects in order, with the files that their positions point into.
func (r *Result) nodes() ([]*yaml.Node, *source.Set) {
	var roots []*yaml.Node
	for _, object := range r.objects.All() {
		roots = append(roots, object.Node())
	}
	return roots, r.files
}

// File is one object in a file of its own.
type File struct {
	// Name is a plain name, with no folder in it.
	Name string
	YAML []byte
}

// Files returns the files that kustomize writes into a folder given to -o. It
// fails if an object's name cannot be that of a file, or two would share one.
func (r *Result) Files() ([]File, error) {
	namespaces := map[string]bool{}
	for _, object := range r.objects.All() {
		namespaces[r.objects.Namespace(object.Id())] = true
	}
	delete(namespaces, resmap.NoNamespace)

	var files []File
	var errs []error
	owners := map[string]source.Pos{}
	for _, object := range r.objects.All() {
		id := object.Id()
		at := source.Of(object.Node())
		name := strings.TrimPrefix(id.Group()+"_"+id.Version()+"_", "_") + id.Kind + "_" + id.Name + ".yaml"
		name = strings.TrimPrefix(name, "_")
		if namespace := r.objects.Namespace(id); namespaces[namespace] && len(namespaces) > 1 {
			name = namespace + "_" + name
		}
		name = strings.ToLower(name)
		if first, taken := owners[name]; taken {
			errs = append(errs, diag.Errorf(at, "two objects would be written to %s", name).Also(first, "the other one is defined here"))
		} else if filepath.Base(name) != name || !filepath.IsLocal(name) {
			errs = append(errs, diag.Errorf(at, "%s cannot be written to a file of its name", id))
		}
		owners[name] = at
		// kustomize writes these files straight from the nodes, without reading them back from YAML text first.
		text, err := emit.Append(nil, scalar.ByTags(object.Node()), &diag.Reporter{Corrected: r.objects.Report.Corrected})
		files = append(files, File{name, text})
		errs = append(errs, err)
	}
	if err := diag.Resolve(r.files, errors.Join(errs...)); err != nil {
		return nil, err
	}
	return files, nil
}
