package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/blockyaml"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// document is one piece of an output, between lines that start with ---.
type document struct {
	output *output
	// text ends in a line break.
	text string
	// above is how many lines of the output precede it.
	above int
	// roots has one tree, or none for a piece of comments. Until they are placed, lineBase is to be taken off the lines of their nodes.
	roots    []*yaml.Node
	lineBase int

	kind string
	// hooks holds the events of a hook. isDropped tells that one of them is unknown.
	hooks     []string
	isDropped bool
	numbers   source.Numbers
}

// split cuts an output as Helm does, whatever YAML would make of the dashes. Only Helm 4 leaves the blanks at its very end.
func (o *output) split(helm Version) []*document {
	var documents []*document
	rest := o.text
	above := 0
	skip := func(length int) {
		above += strings.Count(rest[:length], "\n")
		rest = rest[length:]
	}
	skipBlanks := func() { skip(len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace))) }
	skipBlanks()
	rest = strings.TrimPrefix(rest, "---")
	for skipBlanks(); rest != ""; skipBlanks() {
		text, after, isFollowed := strings.Cut(rest, "\n---")
		// The line break that Helm adds shows only in a block that keeps them, with +.
		if isFollowed || helm == Helm3 {
			text = firstLines(rest, len(strings.TrimRightFunc(text, unicode.IsSpace)))
		} else if !strings.HasSuffix(text, "\n") || strings.Contains(text, "+\n") {
			text += "\n"
		}
		documents = append(documents, &document{output: o, text: text, above: above})
		skip(len(rest) - len(after))
	}
	return documents
}

// firstLines returns the start of a text with a line break after it, and mostly needs no copy for that.
func firstLines(text string, length int) string {
	if strings.HasPrefix(text[length:], "\n") {
		return text[:length+1]
	}
	return text[:length] + "\n"
}

// read parses the documents of an output. It records a failure as that of the output.
func (o *output) read(c *Chart, b *budget.Budget) {
	o.documents = o.split(c.helm)
	for _, d := range o.documents {
		if d.readOutlined(c.loader, b) {
			continue
		}
		o.err = d.read(b)
		if o.err != nil {
			return
		}
	}
}

func (d *document) read(b *budget.Budget) error {
	// Messages point at the template, so the text is in no file of theirs.
	private := new(source.Set)
	rep := new(diag.Reporter).Spending(b)
	err := rep.Spend(source.Pos{}, int64(len(d.text))*budget.PerByteRead)
	var file *source.File
	if err == nil {
		file, err = yamlread.Decode(private, "", unsafe.Slice(unsafe.StringData(d.text), len(d.text)))
	}
	if err == nil {
		d.lineBase = file.LineBase()
		d.roots, err = yamlread.Documents(file, rep)
	}
	if err == nil && len(d.roots) > 0 {
		err = d.readHead(d.roots[0])
	}
	if errors.Is(err, budget.ErrExceeded) {
		return diag.Errorf(d.output.file.Pos(0, 0), "%w", b.Err())
	}
	if failure, failed := errors.AsType[*diag.Error](diag.Resolve(private, err)); failed {
		first := failure.Diagnostics[0]
		at := d.output.templateLines().at(d.above + first.Line)
		return diag.Errorf(at, "in what this template prints, on line %d: %s", d.above+first.Line, first.Message).Hint(first.Hint)
	}
	return nil
}

// readOutlined reads a CRD whose versions are a copy of the template's text, as nearly all are. Those stay text, which no
// value can have touched. If they are ever read, their nodes get the places that they have in the template.
func (d *document) readOutlined(l *Loader, b *budget.Budget) bool {
	const worthIt = 8 << 10
	start := strings.Index(d.text, "\n  versions:\n")
	if l.Outlines == nil || d.output.lineMap == nil || start < 0 || len(d.text)-start < worthIt {
		return false
	}
	template := d.output.file.Text
	before := strings.Count(d.text[:start], "\n")
	number := d.output.templateLines().number(d.above + before + 2)
	shift := number - before - 2
	rest := template
	for range number - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	if shift < 0 || !strings.HasPrefix(rest, d.text[start+1:len(d.text)-1]) {
		return false
	}
	if !b.Spend(source.Pos{}, int64(len(d.text))*budget.PerByteRead) {
		return false
	}
	fast := blockyaml.Reader{Pay: func(nodes int) bool { return b.Spend(source.Pos{}, int64(nodes)*budget.PerNode) }}
	d.lineBase = d.output.file.LineBase() + shift
	root, ok := l.Outlines.Read(&fast, d.text, d.lineBase)
	if !ok || d.readHead(root) != nil {
		return false
	}
	d.roots = []*yaml.Node{root}
	return true
}

// readHead takes what Helm does of an object, and refuses the shapes that it does.
func (d *document) readHead(root *yaml.Node) error {
	metadata := node.Get(root, "metadata")
	annotations := node.Get(metadata, "annotations")
	for name, m := range map[string]*yaml.Node{"an object": root, "metadata": metadata, "annotations": annotations} {
		if !node.IsNull(m) && !node.IsMap(m) {
			return diag.Errorf(source.Of(m), "expected a map for %s, found %s", name, node.Describe(m))
		}
	}
	texts := []*yaml.Node{node.Get(root, "apiVersion"), node.Get(root, "kind"), node.Get(metadata, "name")}
	var hook *yaml.Node
	for key, value := range node.Entries(annotations) {
		texts = append(texts, value)
		if key.Value == "helm.sh/hook" {
			hook = value
		}
	}
	for _, text := range texts {
		if text != nil && !node.IsScalar(text) {
			return diag.Errorf(source.Of(text), "expected a string, found %s", node.Describe(text))
		}
	}
	d.kind = node.Text(root, "kind")
	if hook != nil {
		d.hooks, d.isDropped = hookEvents(node.Text(hook))
	}
	return nil
}

func hookEvents(annotation string) (events []string, hasUnknown bool) {
	for event := range strings.SplitSeq(strings.ToLower(annotation), ",") {
		event = strings.TrimSpace(event)
		if event == "test-success" {
			event = TestHook
		}
		when, action, _ := strings.Cut(event, "-")
		isKnown := (when == "pre" || when == "post") && slices.Contains([]string{"install", "delete", "upgrade", "rollback"}, action)
		hasUnknown = hasUnknown || !isKnown && event != TestHook
		events = append(events, event)
	}
	return events, hasUnknown
}

// readAll parses every output, up to one that fails.
func (o *outcome) readAll(ctx context.Context) {
	b := budget.From(ctx)
	for _, each := range o.outputs {
		each.read(o.root.Chart, b)
		if each.err != nil {
			return
		}
	}
	// helm template takes the blanks off the end of all that is no hook, which shows if a block of text ends there.
	documents := slices.DeleteFunc(o.inOrder(), func(d *document) bool { return d.hooks != nil })
	if len(documents) == 0 {
		return
	}
	last := documents[len(documents)-1]
	trimmed := firstLines(last.text, len(strings.TrimRightFunc(last.text, unicode.IsSpace)))
	hasBlanks := strings.Trim(last.text[len(trimmed)-1:], "\n") != ""
	if len(trimmed) < len(last.text) && (hasBlanks || strings.Contains(trimmed, "+\n")) {
		last.text = trimmed
		last.output.err = last.read(b)
	}
}

// templateLines holds the line of the template for each of the output.
type templateLines struct {
	file  *source.File
	lines []int
}

func (o *output) templateLines() templateLines {
	if o.lines == nil && o.lineMap != nil {
		o.lines = o.lineMap.Lines()
	}
	return templateLines{o.file, o.lines}
}

// number returns the line of the template for one of the output, or 0. Both count from 1.
func (t templateLines) number(line int) int {
	if line < 1 || len(t.lines) == 0 {
		return 0
	}
	return t.lines[min(line, len(t.lines))-1]
}

func (t templateLines) at(line int) source.Pos { return t.file.Pos(t.number(line), 0) }

func describe(root *yaml.Node, hidden nodeSet) string {
	kind, name := node.Get(root, "kind"), node.Get(root, "metadata", "name")
	switch {
	case node.Text(kind) == "" || hidden[kind]:
		return ""
	case node.Text(name) == "" || hidden[name]:
		return kind.Value
	}
	return fmt.Sprintf("%s %q", kind.Value, name.Value)
}
