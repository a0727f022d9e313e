package function

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Output is what a program printed.
type Output struct {
	// Label names the program in messages.
	Label string
	Text  []byte
	// Source, if not nil, names the file that a line of Text was made from, or returns "".
	Source func(line int) string
}

// Document is one document of an Output. The positions of its nodes mean nothing.
type Document struct {
	Root *yaml.Node
	// Source is the file that it was made from, if that is known.
	Source string
}

// Objects reads the objects of o, placed as by Placed.
func (o Output) Objects(files *source.Set, at source.Pos, rep *diag.Reporter) ([]*resource.Resource, error) {
	documents, undivided, err := o.Placed(files, at, rep)
	if err != nil {
		return nil, err
	}
	roots := make([]*yaml.Node, len(documents))
	for i, document := range documents {
		roots[i] = document.Root
	}
	return manifest.Objects(roots, undivided, rep)
}

// Placed is Documents. Their text is in no file, so it places every value at the entry that ran the program,
// with its object's name and source.
func (o Output) Placed(files *source.Set, at source.Pos, rep *diag.Reporter) (documents []Document, undivided bool, err error) {
	err = rep.Budget().Briefly(func(b *budget.Budget) (err error) {
		documents, undivided, err = o.Documents(b)
		return err
	})
	for i := 0; i < len(documents) && err == nil; i++ {
		err = growth.Pay(documents[i].Root, 1, at, rep)
		if err == nil {
			documents[i].Root = node.Relocated(documents[i].Root, files.Output(at, describe(documents[i])))
		}
	}
	return documents, undivided, diag.At(at, err)
}

// describe names a printed object and its source, as far as they are known.
func describe(document Document) string {
	var parts []string
	kind := node.Text(document.Root, "kind")
	name := node.Text(document.Root, "metadata", "name")
	if kind != "" && name != "" {
		parts = append(parts, fmt.Sprintf("%s %q", kind, name))
	}
	if document.Source != "" {
		parts = append(parts, document.Source)
	}
	return strings.Join(parts, ", from ")
}

// Documents parses o, and tells whether it has no line that separates documents.
// Output may hold secrets, so an error gives its line by number only.
func (o Output) Documents(b *budget.Budget) (documents []Document, undivided bool, err error) {
	files := new(source.Set)
	var roots []*yaml.Node
	file, err := yamlread.Decode(files, o.Label, o.Text)
	if err == nil {
		roots, err = yamlread.Documents(file, new(diag.Reporter).Spending(b))
	}
	if errors.Is(err, budget.ErrExceeded) {
		return nil, false, fmt.Errorf("output of %s: %w", o.Label, b.Err())
	}
	if failure, failed := errors.AsType[*diag.Error](diag.Resolve(files, err)); failed {
		first := failure.Diagnostics[0]
		place := o.Label
		if first.Line > 0 {
			place += ", line " + strconv.Itoa(first.Line)
		}
		if from := o.sourceOf(first.Line); from != "" {
			place += ", from " + from
		}
		return nil, false, fmt.Errorf("output of %s: %s", place, first.Message)
	}
	for _, root := range roots {
		documents = append(documents, Document{root, o.sourceOf(files.Locate(source.Of(root)).Line)})
	}
	return documents, yamlread.Undivided(file), nil
}

func (o Output) sourceOf(line int) string {
	if o.Source == nil {
		return ""
	}
	return o.Source(line)
}
