package build

import (
	"cmp"
	"context"
	"errors"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/loader"
)

// MaxDepth is how long a chain of bases and components may be.
const MaxDepth = 100

// kustomizationCost is for the folder, the layer and the field specs of one.
const kustomizationCost = 8 << 10

// loaded is a kustomization with all that it names: read, checked and ready to
// be applied any number of times. Once it is complete, it is only read.
type loaded struct {
	k   *settings.Kustomization
	dir *loader.Dir
	// fileName is the name of k's file in dir.
	fileName  string
	inherited inherited

	openAPI               openAPIFile
	resources, components []entry
	// specs are the defaults with those of configurations, and crdSpecs those of crds.
	specs, crdSpecs *settings.FieldSpecs
	generators      []generator
	patches         patches

	generatorPlugins               plugins[generator]
	transformerPlugins, validators plugins[transformer]

	copies nameCopies
	// pluginLabels are those that its LabelTransformer plugins set.
	pluginLabels settings.Pairs
	// written is nil unless builds are traced.
	written *Written
	// depth is the length of the longest chain of kustomizations that starts here.
	depth int
	// runsPrograms means that it, or one that it includes, has a chart or an external plugin.
	runsPrograms bool

	// report and err cover the kustomizations that it includes too.
	report *diag.Reporter
	err    error
}

// inherited is what the kustomizations above tell one about how to load.
type inherited struct {
	metadata metadata
	// origin is its own, and is set only if metadata is on.
	origin origin
	// helmNamespace is the nearest namespace above, and is set only if Helm is allowed.
	helmNamespace string
	// topNamespace is the one that all other objects end in: that of the outermost kustomization with one.
	topNamespace string
}

type loadKey struct {
	path string
	// lock is set only on a second load of the folder, under another lock than the first.
	lock string
	// tree is set only on a further load, for another root than the one that its errors name.
	tree string
	inherited
}

// load loads the kustomization of a folder, unless that has been done.
func (b *Builder) load(ctx context.Context, dir *loader.Dir, from inherited) *loaded {
	load := func(ctx context.Context) *loaded {
		l := b.newLoading(ctx, dir, from, dir.Path())
		l.k, l.fileName, l.err = dir.Kustomization(ctx, l.report)
		if l.err == nil {
			l.err = l.run(ctx)
		} else if l.fileName != "" {
			dir.Log().Consulted(dir.Path()) // It could name any file of the folder.
		}
		return l.loaded
	}
	key := loadKey{path: dir.Path(), inherited: from}
	remotes := dir.Remotes()
	l := b.loads.Get(ctx, key, load)
	if !l.dir.Remotes().Interchangeable(remotes) {
		key.lock = cmp.Or(remotes.Lock(), "none")
		l = b.loads.Get(ctx, key, load)
	}
	if first := l.dir.Remotes(); l.err != nil && first != remotes && first.NamedTree() {
		key.lock = remotes.Lock()
		key.tree = cmp.Or(remotes.Tree(), "none")
		l = b.loads.Get(ctx, key, load)
	}
	return l
}

// peek reads a kustomization ahead of load, which pays for it.
func peek(ctx context.Context, dir *loader.Dir, rep *diag.Reporter) (k *settings.Kustomization, err error) {
	err = budget.From(ctx).Briefly(func(b *budget.Budget) error {
		k, _, err = dir.Kustomization(budget.NewContext(ctx, b), rep)
		return err
	})
	return k, err
}

// loading is the work of filling a loaded.
type loading struct {
	*Builder
	*loaded
	// vertex is the kustomization's name in the graph.
	vertex string
	// schemas hold for the folders that configure plugins.
	schemas schemas
}

func (b *Builder) newLoading(ctx context.Context, dir *loader.Dir, from inherited, vertex string) *loading {
	return &loading{Builder: b, loaded: &loaded{dir: dir, inherited: from, report: b.newReport(ctx)}, vertex: vertex}
}

// run reads all that the kustomization names. No fault stops it, so that the
// log of reads is whole, and the user hears of all faults at once.
func (l *loading) run(ctx context.Context) error {
	if err := l.report.Spend(l.k.At, kustomizationCost); err != nil {
		return err
	}
	if l.options.Trace {
		l.written = &Written{Kustomization: l.k, Dir: l.dir.Path(), Remote: l.dir.IsRemote(), Kustomize: l.report.Kustomize}
	}
	var errs [9]error
	errs[0] = l.loadOpenAPI(ctx)
	l.resources, errs[1] = l.loadResources(ctx, l.k.Resources)
	errs[2] = l.loadFieldSpecs(ctx)
	errs[3] = l.loadGenerators(ctx)
	l.generatorPlugins, errs[4] = loadPlugins(ctx, l, l.k.Generators, (*loading).pluginGenerator)
	l.components, errs[5] = l.loadEntries(ctx, l.k.Components, l.loadComponent)
	errs[6] = l.loadPatches(ctx)
	l.transformerPlugins, errs[7] = loadPlugins(ctx, l, l.k.Transformers, (*loading).pluginTransformer)
	l.validators, errs[8] = loadPlugins(ctx, l, l.k.Validators, (*loading).pluginValidator)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	l.depth++
	if l.depth > MaxDepth {
		return diag.Errorf(l.k.At, "bases and components are nested more than %d deep", MaxDepth)
	}
	return l.checkNotBelowBase()
}

// handDown returns what the base or component that an entry names inherits.
func (l *loading) handDown(name settings.Text) inherited {
	from := l.inherited
	if from.metadata.on {
		from.origin = from.origin.joined(name.Value)
	}
	if l.k.Namespace.Value != "" && l.options.External.allowsHelm() {
		from.helmNamespace = l.k.Namespace.Value
		from.topNamespace = cmp.Or(from.topNamespace, l.k.Namespace.Value)
	}
	return from
}

// unlessElsewhere returns an error about something that the machine which
// deploys may have, though this one does not. The step must still fail if it runs.
func (l *loading) unlessElsewhere(err error) error {
	if l.options.DeployedElsewhere {
		return nil
	}
	return err
}
