package build

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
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
	Helm *helm.Renderer
	// Cluster is what charts see, unless their entries say otherwise.
	Cluster helm.Cluster
	// IgnoreConfigHome keeps helm from the home that a kustomization names.
	IgnoreConfigHome bool
	Functions        function.Options
}

func (e External) allowsHelm() bool { return e.Helm != nil }

// loadProgram finds the program that a configuration names.
func (l *loading) loadProgram(ctx context.Context, config *resource.Resource) (*function.Program, error) {
	l.runsPrograms = true
	text, err := emit.Append(nil, config.Annotated(), l.report)
	if err != nil {
		return nil, err
	}
	program, unusable := function.Load(function.Config{
		Object: config.Node(), Text: text,
		Dir:      func(ctx context.Context) (string, error) { return l.dir.Snapshot().OnDisk(ctx, l.dir.Path()) },
		ReadText: func(path string) (*source.File, error) { return l.dir.Text(ctx, settings.Text{Value: path}) },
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
	if l.dir.IsRemote() {
		l.dir.Log().Consulted(l.dir.Snapshot().Root())
	}
	l.dir.Log().Consulted(l.dir.Path())
	return program, err
}

// loadArguments reads the argsFromFile of a plugin that did not get as far.
func (l *loading) loadArguments(ctx context.Context, config *resource.Resource) error {
	file := node.Get(config.Node(), "argsFromFile")
	if node.Text(file) == "" {
		return nil
	}
	_, err := l.dir.Bytes(ctx, settings.Text{Value: file.Value, At: source.Of(file)})
	if remoteurl.IsFile(file.Value) {
		return err
	}
	return nil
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
		objects, err := function.Output{Label: program.Label, Text: output}.Objects(l.Files(), at, rep)
		for i, r := range objects {
			needsHash := r.NeedsHash()
			if asked := node.Get(r.Node(), "metadata", "annotations", needsHashKey); asked != nil {
				var invalid error
				needsHash, invalid = strconv.ParseBool(asked.Value)
				if invalid != nil {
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
	e.validating = true
	return transformer{run: e.run}, err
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
