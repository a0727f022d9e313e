package build

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// The annotations by which a program and a build tell each other about an object.
const (
	idKey        = "kustomize.config.k8s.io/id"
	needsHashKey = "kustomize.config.k8s.io/needs-hash"
	behaviorKey  = "kustomize.config.k8s.io/behavior"
)

// External says which other programs a build may run.
type External struct {
	// Helm is nil unless charts are allowed.
	Helm *helm.Program
	// IgnoreConfigHome keeps helm from the home that a kustomization names.
	IgnoreConfigHome bool
	Functions        function.Options
}

func (e External) allowsHelm() bool { return e.Helm != nil }

// loadProgram finds the program that a configuration names.
func (l *loading) loadProgram(ctx context.Context, config *resource.Resource) (*function.Program, error) {
	text, err := emit.Append(nil, config.Annotated(), l.report)
	if err != nil {
		return nil, err
	}
	program, unusable := function.Load(function.Config{
		Object: config.Node(), Text: text, Dir: l.dir.Path(),
		ReadFile: func(path string) ([]byte, error) { return l.dir.Bytes(ctx, settings.Text{Value: path}) },
	}, l.options.External.Functions, l.report)
	if unusable != nil {
		program = &function.Program{Run: func(context.Context, []byte) ([]byte, error) { return nil, unusable }}
		err = errors.Join(l.unlessElsewhere(unusable), l.loadArguments(ctx, config))
	}
	switch path := cmp.Or(program.Path, function.ExecPath(config.Node())); {
	case filepath.IsAbs(path):
		l.dir.Log().Consulted(path)
	case path != "" && filepath.Base(path) != path:
		l.dir.Log().Consulted(filepath.Join(l.dir.Path(), path))
	}
	// The best guess at what a program reads is its folder, or all of its repository if that is remote.
	if refused := l.dir.Expose(cmp.Or(l.dir.Repository(), l.dir.Path())); program.Path != "" {
		return program, refused
	}
	return program, err
}

// loadArguments reads the argsFromFile of a plugin that did not get as far.
func (l *loading) loadArguments(ctx context.Context, config *resource.Resource) error {
	file := node.Get(config.Node(), "argsFromFile")
	if node.Text(file) == "" {
		return nil
	}
	if _, err := l.dir.Bytes(ctx, settings.Text{Value: file.Value, At: source.Of(file)}); remoteurl.IsFile(file.Value) {
		return err
	}
	return nil
}

// readOutput reads the objects that a program printed. Their text is in no file,
// so every value is placed at the entry that ran the program.
func readOutput(label string, output []byte, at source.Pos, rep *diag.Reporter) ([]*resource.Resource, error) {
	documents, undivided, err := function.Documents(label, output)
	if err != nil {
		return nil, diag.At(at, err)
	}
	for i, document := range documents {
		documents[i] = node.Relocated(document, at)
	}
	return manifest.Objects(documents, undivided, rep)
}

// externalGenerator configures a generator that is not builtin.
func (l *loading) externalGenerator(ctx context.Context, config *resource.Resource) (generator, error) {
	program, err := l.loadProgram(ctx, config)
	at := source.Of(config.Node())
	return generator{run: func(ctx context.Context, rep *diag.Reporter) ([]*resource.Resource, error) {
		output, err := program.Run(ctx, nil)
		if err != nil {
			return nil, diag.At(at, err)
		}
		objects, err := readOutput(program.Label, output, at, rep)
		for i, r := range objects {
			needsHash := r.NeedsHash()
			if asked := node.Get(r.Node(), "metadata", "annotations", needsHashKey); asked != nil {
				var invalid error
				if needsHash, invalid = strconv.ParseBool(asked.Value); invalid != nil {
					return nil, diag.Errorf(at, "expected true or false for the annotation %s of %s", needsHashKey, r.Id())
				}
			}
			behavior := resource.Behavior(annotation(r, behaviorKey))
			objects[i] = r.WithNode(withStringAnnotations(r.Node(), needsHashKey, behaviorKey)).Generated(behavior, needsHash)
		}
		return objects, err
	}}, err
}

// pluginValidator configures an entry of validators.
func (l *loading) pluginValidator(ctx context.Context, config *resource.Resource) (transformer, error) {
	if isBuiltin(config) {
		return l.pluginTransformer(ctx, config)
	}
	e, err := l.newExchange(ctx, config)
	if e.validating = true; err == nil && e.program.Path != "" {
		l.report.Warn(diag.NotPortable, e.step.At, "it takes the layout of what a validator prints for a change, and nearly always fails").
			Hint("list it under transformers")
	}
	return transformer{run: e.run}, err
}

// An exchange hands all objects to a program, and takes back what it prints.
// Their history travels with them in annotations, so a program can lose it, as
// it can under kustomize.
type exchange struct {
	program    *function.Program
	step       resource.Step
	validating bool
}

func (l *loading) newExchange(ctx context.Context, config *resource.Resource) (exchange, error) {
	program, err := l.loadProgram(ctx, config)
	return exchange{program: program, step: resource.Step{Action: config.Id().Kind, At: source.Of(config.Node())}}, err
}

func (e exchange) run(ctx context.Context, m *resmap.ResMap) error {
	input, sent, err := e.send(m)
	if err != nil {
		return err
	}
	output, err := e.program.Run(ctx, input)
	if err != nil {
		return diag.At(e.step.At, err)
	}
	objects, err := readOutput(e.program.Label, output, e.step.At, m.Report)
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
		if stream, err = emit.Append(stream, root, m.Report); err != nil {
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
		} else {
			added = append(added, e.succeed(sent[annotation(r, idKey)], r))
		}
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
		// What the trip alone does to annotations is not the validator's change.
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

// withStringAnnotations returns an object whose annotations are all strings, less those to drop.
func withStringAnnotations(root *yaml.Node, drop ...string) *yaml.Node {
	metadata := node.Get(root, "metadata")
	if !node.IsMap(metadata) {
		return root
	}
	kept := slices.DeleteFunc(stringmap.Read(node.Get(metadata, "annotations")), func(e stringmap.Entry) bool {
		return slices.Contains(drop, e.Key.Value)
	})
	return node.With(root, "metadata", kept.Put(metadata, "annotations"))
}
