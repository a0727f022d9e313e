// Package outline keeps the versions of a CustomResourceDefinition as text.
//
// Their schemas are most of the bytes of a large build, and hardly any step looks
// at them. An outline is the tree of a CRD in which spec.versions is one node that
// holds its printed text. It may be edited anywhere else, and an emit.Printer
// prints it. Whoever needs the rest calls Whole, which reads the document again.
package outline

import (
	"strings"
	"sync"
	"weak"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/blockyaml"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

const (
	kind = "CustomResourceDefinition"
	// The keys of the value that an outline leaves out.
	spec, versions = "spec", "versions"
	// headSize is how far into a document its kind is looked for.
	headSize = 4 << 10
)

// Covers reports whether an outline has all that lies on and under a path of keys.
func Covers(keys ...string) bool {
	return len(keys) > 0 && keys[0] != spec || len(keys) > 1 && keys[1] != versions
}

// Is reports whether root is an outline, and not a whole tree.
func Is(root *yaml.Node) bool { return emit.IsPrinted(node.Get(root, spec, versions)) }

// Reader reads outlines. It is safe for concurrent use, and the zero Reader is ready.
type Reader struct{ spare sync.Pool }

// workspace is the memory that one outline after another is read through.
type workspace struct {
	condenser blockyaml.Condenser
	printer   emit.Printer
}

// Read is fast.Read for the outline of a CRD. It declines any other text, and a
// CRD whose versions give an error or a warning when they are printed.
func (r *Reader) Read(fast *blockyaml.Reader, text string, above int) (root *yaml.Node, ok bool) {
	if !strings.Contains(text[:min(len(text), headSize)], "kind: "+kind+"\n") {
		return nil, false
	}
	w, ok := r.spare.Get().(*workspace)
	if !ok {
		w = new(workspace)
	}
	defer r.spare.Put(w)
	// Whoever read the text has paid for it and for some copies. Indentation can make
	// the printed text longer than those, and such a CRD is declined.
	rep := new(diag.Reporter).Spending(budget.New((budget.PerByteRead - 1) * int64(len(text))))
	var last *yaml.Node
	w.condenser.Keys = []string{spec, versions}
	w.condenser.Condense = func(value *yaml.Node, parents []*yaml.Node) *yaml.Node {
		last = w.printer.Ahead(value, parents, rep)
		return last
	}
	root, ok = fast.ReadCondensed(text, above, &w.condenser)
	if !ok || last == nil {
		return root, ok
	}
	// The value of versions is condensed last. Its unused Alias field keeps the document's text and first line for RestOf.
	last.Alias = &yaml.Node{Kind: yaml.ScalarNode, Value: text, Line: above}
	return root, node.Get(root, spec, versions) == last && node.Text(root, "kind") == kind
}

// Rest is what one outline, and every edit of it, leaves out. It is safe for concurrent use.
type Rest struct {
	printed  *yaml.Node
	versions func() *yaml.Node

	mu sync.Mutex
	// wholes holds the tree for each outline. It is weak, since the budget takes an edit that was replaced for garbage.
	wholes map[weak.Pointer[yaml.Node]]weak.Pointer[yaml.Node]
}

// RestOf returns what root leaves out, or nil if it is no outline.
func RestOf(root *yaml.Node) *Rest {
	if !Is(root) {
		return nil
	}
	printed := node.Get(root, spec, versions)
	return &Rest{
		printed: printed,
		wholes:  map[weak.Pointer[yaml.Node]]weak.Pointer[yaml.Node]{},
		versions: sync.OnceValue(func() *yaml.Node {
			// The text has been accepted, and its nodes paid for.
			whole, _ := new(blockyaml.Reader).Read(printed.Alias.Value, printed.Alias.Line)
			return node.Get(whole, spec, versions)
		}),
	}
}

// Lacks reports whether root is an outline without r, which may be nil.
func (r *Rest) Lacks(root *yaml.Node) bool {
	return r != nil && node.Get(root, spec, versions) == r.printed
}

// Whole returns root with all that it lacks, and the same nodes each time.
func (r *Rest) Whole(root *yaml.Node) *yaml.Node {
	if !r.Lacks(root) {
		return root
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := weak.Make(root)
	whole := r.wholes[key].Value()
	if whole == nil {
		whole = node.WithPath(root, r.versions(), spec, versions)
		r.wholes[key] = weak.Make(whole)
	}
	return whole
}

// Abridged returns a CRD in which each version has at least its name and whether it is served. It is much quicker than Whole.
func Abridged(root *yaml.Node) *yaml.Node {
	if !Is(root) {
		return root
	}
	printed := node.Get(root, spec, versions)
	at := source.Of(printed)
	var items []*yaml.Node
	// The text is as kply prints it, where the keys of a version are the only lines with this indentation.
	for line := range strings.Lines("\n  " + emit.TextOf(printed)) {
		line = strings.TrimLeft(line, "\n")
		if len(line) < 5 || line[4] == ' ' {
			continue
		}
		if line[2] == '-' {
			items = append(items, node.Map(at))
		}
		key, value, _ := strings.Cut(strings.TrimSpace(line[4:]), ": ")
		if last := len(items) - 1; last >= 0 && (key == "name" || key == "served") {
			items[last] = node.With(items[last], key, node.String(at, strings.Trim(value, `"`)))
		}
	}
	return node.WithPath(root, node.List(at, items...), spec, versions)
}
