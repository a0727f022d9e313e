package explain

import (
	"reflect"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Step is one thing that happened to a field.
type Step struct {
	// Action is the key of the kustomization that did it, such as patches or
	// images, or what a build does unasked: "name hash" or "name reference".
	Action string `json:"action"`
	// Location is the line that wrote the value, or that removed it.
	source.Location
	// From is the line that a replacement took its value from.
	From *source.Location `json:"from,omitempty"`
	// Template is the line of a chart that printed the value, if Location is that of a value of the chart.
	// With holds the lines of any other values that went into it.
	Template *source.Location  `json:"template,omitempty"`
	With     []source.Location `json:"with,omitempty"`
	// Value is the JSON value that the step left.
	Value   any  `json:"value"`
	Removed bool `json:"removed,omitempty"`
}

// Line is one line of an object, with the last Step that wrote it. A line that
// only opens a map or a list has none.
type Line struct {
	Text   string `json:"text"`
	Action string `json:"action,omitempty"`
	source.Location
}

// History is the revisions of one object, ready to be asked about.
type History struct {
	id    resource.ResId
	root  thread
	files *source.Set
	// others holds the other objects of the build by their names.
	others map[objectName]*resource.Resource
	// pairs holds, for two states of a list, which item is which.
	pairs map[[2]*yaml.Node]pairing.Pairs[*yaml.Node]
	// edits holds those of each list, by the first state of its thread.
	edits   map[*state][]listEdit
	patches map[*yaml.Node]*patchIndex
	finder  yamlpath.Finder
	// origins may be nil.
	origins func(source.Pos) []source.Pos
}

// NewHistory reads the revisions of an object. show returns the object as it may be shown.
func NewHistory(r *resource.Resource, files *source.Set, corrected bool, show func(apiobject.Map) any) *History {
	h := &History{
		id: r.Id(), files: files,
		pairs: map[[2]*yaml.Node]pairing.Pairs[*yaml.Node]{}, edits: map[*state][]listEdit{}, patches: map[*yaml.Node]*patchIndex{},
	}
	for _, revision := range r.Revisions() {
		s := state{step: revision.Step}
		if revision.Node != nil {
			s.node = withoutEmptyAnnotations(revision.Node)
			printed, err := apiobject.Printed(s.node, &diag.Reporter{Corrected: corrected})
			if err != nil {
				continue // A later step mended it, or the build would have failed.
			}
			s.value = printed.Data
			s.shown = show(printed.Data)
		}
		h.root = append(h.root, s)
	}
	return h
}

// withoutEmptyAnnotations hides the map that only stands in for kustomize's bookkeeping.
func withoutEmptyAnnotations(root *yaml.Node) *yaml.Node {
	metadata := node.Get(root, "metadata")
	if annotations := node.Get(metadata, "annotations"); annotations != nil && node.IsEmpty(annotations) {
		return node.With(root, "metadata", node.Without(metadata, "annotations"))
	}
	return root
}

// Field returns the steps of a field, oldest first. It may have been removed since.
// The object's schema, which may be nil, supplies the keys that list items leave out.
func (h *History) Field(path yamlpath.Path, schema *apischema.Schema) ([]Step, error) {
	t, left := h.follow(h.root, schema, path)
	if len(left) > 0 {
		return nil, h.lost(t, path[:len(path)-len(left)], left[0])
	}
	return h.steps(t), nil
}

// Deletion returns the step that removed a field, or nil if it is there or never
// was. The empty path is the object itself.
func (h *History) Deletion(path yamlpath.Path, schema *apischema.Schema) *Step {
	t, left := h.follow(h.root, schema, path)
	if len(left) > 0 || len(t) == 0 || t[len(t)-1].node != nil {
		return nil
	}
	steps := h.steps(t)
	if len(steps) == 0 || !steps[len(steps)-1].Removed {
		return nil
	}
	return &steps[len(steps)-1]
}

func (h *History) steps(t thread) []Step {
	var steps []Step
	var old state
	for _, now := range t {
		changed := (old.node == nil) != (now.node == nil) || !reflect.DeepEqual(old.value, now.value)
		if at := h.place(old.node, now, changed); at.Known() {
			step := Step{Action: now.step.Action, Location: h.files.Locate(at), Value: now.shown, Removed: now.node == nil}
			if step.Removed {
				step.Value = nil
			}
			h.trace(&step, at)
			if now.step.From.Known() && now.step.From.Public() != at.Public() {
				step.From = new(h.files.Locate(now.step.From))
			}
			steps = append(append(steps, h.earlierRenames(old, now)...), step)
		}
		old = now
	}
	return steps
}

// Through lets h name the values behind what a chart has printed, which origins finds, and returns h.
func (h *History) Through(origins func(source.Pos) []source.Pos) *History {
	h.origins = origins
	return h
}

func (h *History) trace(step *Step, at source.Pos) {
	if h.origins == nil {
		return
	}
	for i, origin := range h.origins(at) {
		if i > 0 {
			step.With = append(step.With, h.files.Locate(origin))
			continue
		}
		step.Template = new(step.Location)
		step.Location = h.files.Locate(origin)
	}
}

// Blame prints an object that was built, and names the last writer of each line.
func (h *History) Blame() ([]Line, error) {
	text, err := sigsyaml.Marshal(h.root[len(h.root)-1].shown)
	if err != nil {
		return nil, err
	}
	f := new(source.Set).Add("", string(text))
	printed, err := yamlread.Documents(f, new(diag.Reporter))
	if err != nil {
		return nil, err
	}
	var lines []Line
	for _, line := range f.Lines() {
		lines = append(lines, Line{Text: line})
	}
	var walk func(n *yaml.Node, t thread)
	walk = func(n *yaml.Node, t thread) {
		for key, value := range node.Entries(n) {
			walk(value, h.field(t, key.Value))
		}
		for i, item := range node.Items(n) {
			walk(item, h.item(t, len(t)-1, i))
		}
		if len(n.Content) > 0 {
			return
		}
		if steps := h.steps(t); len(steps) > 0 {
			line := &lines[n.Line-f.LineBase()-1]
			line.Action = steps[len(steps)-1].Action
			line.Location = steps[len(steps)-1].Location
		}
	}
	walk(printed[0], h.root)
	return lines, nil
}
