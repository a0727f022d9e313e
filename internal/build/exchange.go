package build

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// An exchange hands all objects to a program, and takes back what it prints.
// Their history travels with them in annotations, so a program can lose it, as
// it can under kustomize.
type exchange struct {
	program    *function.Program
	files      *source.Set
	step       resource.Step
	validating bool
}

func (l *loading) newExchange(ctx context.Context, config *resource.Resource) (exchange, error) {
	program, err := l.loadProgram(ctx, config)
	return exchange{program: program, files: l.Files(), step: resource.Step{Action: config.Id().Kind, At: source.Of(config.Node())}}, err
}

func (e exchange) run(ctx context.Context, m *resmap.ResMap) error {
	var objects []*resource.Resource
	var sent map[string]*resource.Resource
	// What m keeps of all this is paid for as it is received.
	err := m.Report.Briefly(func(rep *diag.Reporter) (err error) {
		var input, output []byte
		input, sent, err = e.send(m)
		if err != nil {
			return err
		}
		output, err = e.program.Run(budget.NewContext(ctx, rep.Budget()), input)
		if err != nil {
			return diag.At(e.step.At, err)
		}
		objects, err = function.Output{Label: e.program.Label, Text: output}.Objects(e.files, e.step.At, rep)
		return err
	})
	if err != nil {
		return err
	}
	return e.receive(m, objects, sent)
}

// send prints the objects, and returns them by the annotation that it gave each.
func (e exchange) send(m *resmap.ResMap) (stream []byte, sent map[string]*resource.Resource, err error) {
	if err := m.CheckUnique(); err != nil {
		return nil, nil, err
	}
	sent = map[string]*resource.Resource{}
	for _, r := range m.All() {
		id := r.Id()
		text, err := sigsyaml.Marshal(struct {
			Group     string `json:"group,omitempty"`
			Version   string `json:"version,omitempty"`
			Kind      string `json:"kind,omitempty"`
			Name      string `json:"name,omitempty"`
			Namespace string `json:"namespace,omitempty"`
		}{id.Group(), id.Version(), id.Kind, id.Name, id.Namespace})
		if err != nil {
			return nil, nil, err
		}
		if len(sent) > 0 {
			stream = append(stream, "---\n"...)
		}
		sent[string(text)] = r
		root := node.WithPath(withStringAnnotations(r.Annotated()), node.String(e.step.At, string(text)), "metadata", "annotations", idKey)
		stream, err = emit.Append(stream, root, m.Report)
		if err != nil {
			return nil, nil, err
		}
	}
	return stream, sent, nil
}

// receive puts the program's objects into m. One whose id is unchanged keeps
// its place, any other goes last, and those that were not printed are removed.
func (e exchange) receive(m *resmap.ResMap, objects []*resource.Resource, sent map[string]*resource.Resource) error {
	effective := func(r *resource.Resource) resource.ResId {
		id := r.Id()
		id.Namespace = m.Namespace(id)
		return id
	}
	unclaimed := map[resource.ResId]int{}
	for slot, r := range m.All() {
		unclaimed[effective(r)] = slot
	}
	printed := map[resource.ResId]bool{}
	var added []*resource.Resource
	for _, r := range objects {
		id := effective(r)
		if printed[id] {
			return diag.Errorf(e.step.At, "%s printed %s twice", e.program.Label, r.Id())
		}
		printed[id] = true
		if slot, ok := unclaimed[id]; ok {
			delete(unclaimed, id)
			m.Set(slot, e.step, e.succeed(m.At(slot), r))
		} else if err := growth.Pay(r.Node(), 1, e.step.At, m.Report); err != nil {
			return err
		} else {
			added = append(added, e.succeed(sent[annotation(r, idKey)], r))
		}
	}
	if e.validating {
		// kustomize hands a validator a copy of the list, so what it adds or leaves out has no effect.
		if len(added) < len(objects) && e.program.Path != "" {
			m.Report.Warn(diag.NotPortable, e.step.At,
				"it takes the layout of the objects that a validator prints for a change, and nearly always fails").
				Hint("make the validator print nothing")
		}
		return nil
	}
	for _, slot := range unclaimed {
		m.Set(slot, e.step, nil)
	}
	return m.Append(e.step, added...)
}

// succeed returns a printed object as the successor of old, which may be nil.
func (e exchange) succeed(old, printed *resource.Resource) *resource.Resource {
	root := withStringAnnotations(printed.Annotated(), idKey)
	if old == nil {
		return printed.Forgotten().WithNode(root)
	}
	before := old.Annotated()
	if e.validating && slices.Equal(ownAnnotations(root), ownAnnotations(before)) {
		// What the round trip alone does to annotations is not the validator's change.
		metadata := node.Without(node.Get(root, "metadata"), "annotations")
		if annotations := node.Get(before, "metadata", "annotations"); annotations != nil {
			metadata = node.With(metadata, "annotations", annotations)
		}
		root = node.With(root, "metadata", metadata)
	}
	return old.Unlinked().Forgotten().WithNode(placedLike(root, before))
}

// ownAnnotations lists the annotations that the function protocol did not add.
func ownAnnotations(root *yaml.Node) []string {
	var all []string
	for _, entry := range stringmap.Read(node.Get(root, "metadata", "annotations")) {
		if !function.IsPathAnnotation(entry.Key.Value) {
			all = append(all, entry.Key.Value, entry.Value.Value)
		}
	}
	return all
}
