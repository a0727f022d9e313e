// Package manifest turns the documents of a file into Resources, unwrapping lists.
package manifest

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// maxErrors bounds the faults that are reported of one text.
const maxErrors = 100

// Read returns the objects of a file.
func Read(f *source.File, rep *diag.Reporter) ([]*resource.Resource, error) {
	return ReadOutlined(f, nil, rep)
}

// ReadOutlined is Read with outlines, unless that is nil, for the CRDs.
func ReadOutlined(f *source.File, outlines *outline.Reader, rep *diag.Reporter) ([]*resource.Resource, error) {
	documents, err := yamlread.Outlines(f, outlines, rep)
	if err != nil {
		return nil, err
	}
	WarnJoinedEntries(f, rep, documents...)
	return Objects(documents, len(documents) == 1 && isWrapper(documents[0]) && yamlread.Undivided(f), rep)
}

// ReadApplied is Read for a file that kubectl applies, with no kustomize between.
func ReadApplied(f *source.File, rep *diag.Reporter) ([]*resource.Resource, error) {
	documents, err := yamlread.AsKubernetes(f, rep)
	if err != nil {
		return nil, err
	}
	WarnJoinedEntries(f, rep, documents...)
	return Objects(documents, true, rep)
}

// Inline returns the objects in a string scalar of hostFile.
func Inline(host *yaml.Node, hostFile *source.File, rep *diag.Reporter) ([]*resource.Resource, error) {
	documents, err := yamlread.InlineDocuments(host, hostFile, rep)
	if err != nil {
		return nil, err
	}
	objects, err := Objects(documents, !strings.Contains(host.Value, "\n---"), rep)
	return objects, diag.At(source.Of(host), err)
}

// Objects returns the objects of some documents. A List that stands alone, in
// an undivided text, is unwrapped as it is. The items of any other list go
// through JSON, and come after all the other documents.
func Objects(documents []*yaml.Node, undivided bool, rep *diag.Reporter) ([]*resource.Resource, error) {
	if undivided && len(documents) == 1 && isWrapper(documents[0]) {
		if items := node.Get(documents[0], "items"); items != nil {
			documents = items.Content
		} else {
			documents = nil
		}
	}
	objects := make([]*resource.Resource, 0, len(documents))
	var errs []error
	for queue := documents[:len(documents):len(documents)]; len(queue) > 0 && len(errs) < maxErrors; queue = queue[1:] {
		if node.IsEmpty(queue[0]) {
			continue
		}
		// New would walk the tree for aliases, and the reader leaves none.
		r := new(resource.Resource).WithNode(queue[0])
		items := node.Get(queue[0], "items")
		switch err := r.Check(); {
		case err != nil:
			errs = append(errs, explained(err, r))
		case items == nil || !strings.HasSuffix(r.Id().Kind, "List"):
			WarnUnnamed(r, rep)
			objects = append(objects, r)
		case node.IsList(items):
			err = growth.Pay(items, 1, source.Of(items), rep)
			if err == nil {
				items, err = asJSON(nil, items, rep)
			}
			if err != nil {
				errs = append(errs, err)
				continue
			}
			queue = append(queue, items.Content...)
		case !node.IsNull(items):
			errs = append(errs, diag.Errorf(source.Of(items), "expected a list of items, found %s", node.Describe(items)))
		}
	}
	return objects, errors.Join(errs...)
}

// WarnUnnamed warns of an object that has only a generateName, which kustomize refuses.
func WarnUnnamed(r *resource.Resource, rep *diag.Reporter) {
	if !r.Named() {
		rep.Warn(diag.NotPortable, source.Of(node.Get(r.Node(), "metadata", "generateName")),
			"it refuses an object that has only a generateName")
	}
}

// explained says what a document is, if it is plainly something else than an object.
func explained(err error, r *resource.Resource) error {
	root := r.Node()
	id := r.Id()
	isKustomization := id.Kind == settings.KindKustomization || id.Kind == settings.KindComponent
	switch {
	case isKustomization && (id.APIVersion == "" || id.Group() == "kustomize.config.k8s.io"),
		id.Kind == "" && node.IsList(node.Get(root, "resources")):
		return diag.Errorf(source.Of(root), "expected a Kubernetes object, found a %s", cmp.Or(id.Kind, settings.KindKustomization)).
			Hint("list its folder, not its file")
	case id.Kind == "" && node.Get(root, "op") != nil:
		return diag.Errorf(source.Of(root), "expected an object or a list of operations, found one operation").
			Hint("begin the operation with a dash")
	case len(node.Items(root)) > 0 && node.Get(root.Content[0], "op") != nil:
		return diag.Errorf(source.Of(root), "expected a Kubernetes object, found a JSON patch").Hint("list it under patches, with a target")
	}
	return err
}

func isWrapper(document *yaml.Node) bool {
	kind := node.Text(document, "kind")
	return (kind == "List" || kind == "ResourceList") && (node.Get(document, "items") != nil || node.Get(document, "functionConfig") != nil)
}

// asJSON returns n as it would be read back from JSON: in flow style, with
// every string in quotes. Later patches inherit those quotes.
func asJSON(key, n *yaml.Node, rep *diag.Reporter) (*yaml.Node, error) {
	if !node.IsScalar(n) {
		converted, err := node.Rewrite(n, func(key, value *yaml.Node) (*yaml.Node, error) { return asJSON(key, value, rep) })
		if err != nil {
			return nil, err
		}
		converted = node.WithContent(converted, converted.Content)
		converted.Style = yaml.FlowStyle
		return converted, nil
	}
	value, err := scalar.Read(node.Unfolded(n), scalar.Place{Key: key, Nested: true}, rep)
	if err != nil {
		return nil, diag.At(source.Of(n), err)
	}
	if value.Kind != scalar.String {
		return node.Scalar(source.Of(n), scalar.PlainTag(value.Text), value.Text), nil
	}
	quoted := node.String(source.Of(n), value.Text)
	quoted.Style = yaml.DoubleQuotedStyle
	return quoted, nil
}

// Roots returns the tree of each object.
func Roots(objects []*resource.Resource) []*yaml.Node {
	roots := make([]*yaml.Node, len(objects))
	for i, object := range objects {
		roots[i] = object.Node()
	}
	return roots
}
