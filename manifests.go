package kply

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifestfiles"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// InputFile is YAML or JSON text, with the name that diagnostics give it.
type InputFile = manifestfiles.File

// Manifests are the objects that Patch, Plan and the last-applied functions work
// on: those of a build, followed by those in files. A List stands for its items.
type Manifests struct {
	Built *Result
	Files []InputFile
}

// ObjectRef names an object. Its String method returns KIND.GROUP/NAME, as
// kubectl prints it.
type ObjectRef = objectid.Ref

// A manifestReader reads the inputs of one call, and collects its diagnostics.
type manifestReader struct {
	manifests Manifests
	files     *source.Set
	rep       diag.Reporter
	catalog   apischema.Catalog
	// copies is how many times the size of its tree the call keeps of each object.
	copies float64
}

func newManifestReader(manifests Manifests) *manifestReader {
	r := &manifestReader{manifests: manifests, files: new(source.Set), copies: 1.5}
	if manifests.Built != nil {
		_, r.files = manifests.Built.nodes()
		r.rep = *r.rep.Spending(manifests.Built.objects.Report.Budget().Rest())
	}
	return r
}

// read returns the manifests, and fills the catalog from schemas and from the CRDs among them.
func (r *manifestReader) read(schemas []InputFile) ([]apiobject.Object, error) {
	built, err := r.built()
	errs := []error{err}
	for _, file := range schemas {
		documents, err := r.documents(file)
		if err == nil {
			err = r.catalog.Add(documents)
		}
		errs = append(errs, err)
	}
	objects, err := r.objects(r.manifests.Files)
	objects = append(built, objects...)
	r.catalog.AddCRDs(objects)
	return objects, errors.Join(append(errs, err)...)
}

// built reads a build's output as kubectl would from a pipe, and pairs each
// object with the tree that knows where its fields were written.
func (r *manifestReader) built() ([]apiobject.Object, error) {
	if r.manifests.Built == nil {
		return nil, nil
	}
	roots, _ := r.manifests.Built.nodes()
	if err := r.payForCopies(roots); err != nil {
		return nil, err
	}
	printed, err := yamlread.Documents(new(source.Set).Add("", string(r.manifests.Built.YAML())), new(diag.Reporter))
	if err != nil || len(printed) != len(roots) {
		return nil, errors.New("the output of the build cannot be read back")
	}
	var objects []apiobject.Object
	var errs []error
	for i, root := range roots {
		value, err := apiobject.Written(printed[i])
		if err != nil {
			return nil, diag.Errorf(source.Of(root), "kubectl cannot read this object: %s", err.Error())
		}
		secret.WithholdNames(root, &r.rep)
		objects = append(objects, apiobject.Object{Data: apiobject.MapAt(value), Node: root})
		errs = append(errs, objects[i].Check(), r.payForWork(objects[i]))
	}
	return objects, errors.Join(errs...)
}

func (r *manifestReader) objects(files []InputFile) ([]apiobject.Object, error) {
	var all []apiobject.Object
	var errs []error
	for _, file := range files {
		objects, err := r.documents(file)
		all = append(all, objects...)
		errs = append(errs, err)
		for _, object := range objects {
			errs = append(errs, object.Check(), r.payForWork(object))
		}
	}
	return all, errors.Join(errs...)
}

func (r *manifestReader) documents(file InputFile) ([]apiobject.Object, error) {
	f, err := manifestfiles.Decode(file, r.files, &r.rep)
	if err != nil {
		return nil, err
	}
	// kubectl reads manifests by lines and ends each, which shows in a block at the very end.
	if !strings.HasSuffix(f.Text, "\n") {
		f = r.files.Add(f.Name, f.Text+"\n")
	}
	roots, err := apiobject.Documents(f, &r.rep)
	if err == nil {
		err = r.payForCopies(roots)
	}
	if err != nil {
		return nil, err
	}
	objects, err := apiobject.Unwrap(roots)
	for i := range objects {
		objects[i].Node = secret.MarkValues(objects[i].Node)
		secret.WithholdNames(objects[i].Node, &r.rep)
	}
	return objects, err
}

func (r *manifestReader) payForCopies(roots []*yaml.Node) error {
	for _, root := range roots {
		if err := growth.Pay(root, r.copies, source.Of(root), &r.rep); err != nil {
			return err
		}
	}
	return nil
}

// payForWork pays for the configuration stored in an object, and for what
// merging and printing take while they are at it.
func (r *manifestReader) payForWork(object apiobject.Object) error {
	const briefCopies = 4
	at := source.Of(object.Node)
	stored := yamlread.LibraryCost(lastapplied.Text(object.Data))
	return r.rep.Briefly(func(rep *diag.Reporter) error {
		return cmp.Or(rep.Spend(at, briefCopies*stored), growth.Pay(object.Node, briefCopies, at, rep))
	})
}

// conclude returns the warnings and notes, or an *Error. How kustomize would read
// the files is of no concern here.
func (r *manifestReader) conclude(policy diag.Policy, err error) ([]Diagnostic, error) {
	policy.Ignore = append(slices.Clip(policy.Ignore), diag.NotPortable)
	return r.rep.Conclude(r.files, policy, err)
}
