package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kply/kply/resource"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Chart is one chart to render, in the kustomization that names it.
type Chart struct {
	settings.HelmGlobals
	settings.HelmChart
	// FromPlugin means that it comes from a HelmChartInflationGenerator object,
	// where yes and off are strings.
	FromPlugin bool
	// OwnNamespace means that Namespace is written in the entry, and is not a kustomization's.
	OwnNamespace bool
	// Cluster holds unless the entry says otherwise.
	Cluster Cluster

	// Root is the absolute folder of the kustomization.
	Root string
	// ReadFile reads a file as the kustomization may, and tells its name for messages.
	ReadFile func(path settings.Text) (data []byte, name string, err error)
	// Expose is told where the chart is looked for, and may refuse.
	Expose func(dir string) (snapshot.Entry, error)
	// Snapshot holds the files of the kustomization.
	Snapshot *snapshot.Snapshot
	// Reads is the log of the kustomization, which knows of the charts that were pulled before.
	Reads   *reads.Log
	Remotes *remote.Resolver
	Files   *source.Set
	Report  *diag.Reporter
}

// Prepared is a Chart with all that it needs at hand.
type Prepared struct {
	// Dir is the chart's folder.
	Dir string

	renderer *Renderer
	chart    Chart
	// home is where the kustomization expects the chart's folder.
	home   string
	source Source
	// files holds the values as the program gets them, and values as the engine does.
	files  []valuesFile
	values values.Map
}

// Prepare finds a chart and reads its values. A chart that is not in the chart home is a remote.
// Unlike kustomize, kply never writes it there, but later reads find it as if it had.
func (renderer *Renderer) Prepare(ctx context.Context, c Chart) (*Prepared, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	r := &Prepared{renderer: renderer, chart: c, home: c.Absolute(c.folder())}
	local, err := c.Expose(r.home)
	if err != nil {
		return nil, diag.At(c.Name.At, err)
	}
	// helm reads logins there, and writes its cache. As in kustomize, the path starts at the working folder.
	if home := c.ConfigHome; home.Value != "" {
		if found := c.Snapshot.ResolveFrom(c.Root, c.Snapshot.Abs(home.Value)); found.Err != nil && !errors.Is(found.Err, fs.ErrNotExist) {
			return nil, diag.Errorf(home.At, "cannot use %s: %w", home.Value, found.Err)
		}
	}
	from, dir, err := renderer.find(ctx, c, r.home, local)
	if err != nil {
		return nil, diag.At(c.Name.At, err)
	}
	r.Dir = dir
	if r.Pulled() {
		c.Reads.Pulled(r.home, from, r.Dir)
	}
	if err := r.readFiles(from); err != nil {
		return r, diag.At(c.Name.At, err)
	}
	return r, diag.At(c.At, r.readValues())
}

func (r *Prepared) readFiles(from *snapshot.Snapshot) error {
	files, err := new(chartfiles.Reader).Folder(from.FS(from.Real(r.Dir)))
	if err != nil {
		return err
	}
	r.source = r.renderer.NewSource(files, func(name string) string { return from.Name(snapshot.Join(r.Dir, name)) })
	return r.chart.Report.Spend(r.chart.Name.At, files.Size())
}

// find returns the folder of a chart that the kustomization expects at home, and the files that have it. local is what is at home.
func (renderer *Renderer) find(ctx context.Context, c Chart, home string, local snapshot.Entry) (*snapshot.Snapshot, string, error) {
	if files, dir := c.Reads.InPulled(home); files != nil {
		return files, dir, nil
	}
	switch {
	case c.Repo.Value == "" && !local.IsDir():
		return nil, "", fmt.Errorf("no chart at %s, and no repo to pull it from", c.folder())
	case c.Repo.Value == "" || local.IsDir() && !c.Remotes.PinsDespiteCopy(ctx, renderer.asRemote(c), home):
		return c.Snapshot, home, nil
	}
	pulled, err := renderer.pull(ctx, c)
	if err != nil {
		return nil, "", err
	}
	return pulled, pulled.Path(c.Name.Value), nil
}

// folder returns where the kustomization expects the chart.
func (c Chart) folder() string {
	home := cmp.Or(c.ChartHome.Value, "charts")
	if c.Version.Value != "" && c.Repo.Value != "" {
		home = filepath.Join(home, c.Name.Value+"-"+c.Version.Value)
	}
	return filepath.Join(home, c.Name.Value)
}

// LocalPaths returns the absolute paths of the chart's folder and its files of values, which need not exist.
func (c Chart) LocalPaths() []string {
	paths := []string{c.Absolute(c.folder())}
	for _, file := range append([]settings.Text{c.ValuesFile}, c.AdditionalValuesFiles...) {
		if file.Value != "" && !remoteurl.IsFile(file.Value) {
			paths = append(paths, c.Absolute(file.Value))
		}
	}
	return paths
}

// Absolute returns where a path of the kustomization leads.
func (c Chart) Absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Root, path)
}

func (c Chart) check() error {
	var problems []error
	if c.Name.Value == "" {
		problems = append(problems, diag.Errorf(c.At, "chart has no name"))
	}
	for _, name := range []settings.Text{c.Name, c.ReleaseName} {
		if strings.HasPrefix(name.Value, "-") {
			problems = append(problems, diag.Errorf(name.At, "a name that starts with a dash would be a flag to helm"))
		}
	}
	// Unlike a chart's templates, this one has all of sprig's functions.
	const impure = `\b(env|expandenv|getHostByName)\b`
	if name := c.NameTemplate.Value; strings.Contains(name, "{{") && regexp.MustCompile(impure).MatchString(name) {
		problems = append(problems, diag.Errorf(c.NameTemplate.At, "nameTemplate may not read the environment, or look up a host"))
	}
	switch c.ValuesMerge.Value {
	case "", "override", "merge", "replace":
	default:
		problems = append(problems, diag.Errorf(c.ValuesMerge.At, "expected override, merge or replace for valuesMerge"))
	}
	for _, file := range c.AdditionalValuesFiles {
		if remoteurl.IsFile(file.Value) || filepath.IsAbs(file.Value) {
			problems = append(problems,
				diag.Errorf(file.At, "expected a relative path in additionalValuesFiles").Hint("only valuesFile may be a URL"))
		}
	}
	return errors.Join(problems...)
}

// Pulled reports whether the chart is a remote.
func (r *Prepared) Pulled() bool { return r.Dir != r.home }

// Render returns the chart's objects. Each call renders anew, so that no two builds share a password that a chart makes up.
func (r *Prepared) Render(ctx context.Context, rep *diag.Reporter) ([]*resource.Resource, Outcome, error) {
	render := r.renderer.renderInside
	if r.renderer.Program != nil {
		render = r.runProgram
	}
	output, err := settled(ctx, r.release(rep), render)
	if err != nil {
		return nil, output.Outcome, r.viaEntry(err)
	}
	objects, err := manifest.Objects(slices.Concat(output.CRDs, output.Objects), output.isUndivided, rep)
	return objects, output.Outcome, err
}

// viaEntry leads from the kustomization to an error that lies in the chart.
func (r *Prepared) viaEntry(err error) error {
	if diag.PlaceOf(err) == r.chart.At {
		return err
	}
	return diag.Via(r.chart.At, err)
}

// runProgram gives helm the very files that kustomize would.
func (r *Prepared) runProgram(ctx context.Context, release Release) (Output, error) {
	program := r.renderer.Program
	t, err := program.prepare(ctx, release)
	if err != nil {
		return Output{}, err
	}
	for _, each := range r.files {
		t.values = append(t.values, each.file)
	}
	t.configHome = r.chart.ConfigHome.Value
	t.debug = r.chart.Debug || program.Debug
	text, err := program.run(ctx, t)
	if err != nil {
		return Output{}, err
	}
	return release.read(text, nil)
}

func (r *Prepared) release(rep *diag.Reporter) Release {
	c := r.chart
	release := Release{
		At: c.At, Chart: r.source, Cluster: c.Cluster,
		Name: c.ReleaseName.Value, NameTemplate: c.NameTemplate.Value, Namespace: c.Namespace.Value, Values: r.values,
		IncludeCRDs: c.IncludeCRDs, SkipTests: c.SkipTests, NoHooks: c.SkipHooks,
		Files: c.Files, Report: rep, Remotes: func() *remote.Resolver { return c.Remotes },
	}
	release.KubeVersion = cmp.Or(c.KubeVersion.Value, release.KubeVersion)
	if len(c.APIVersions) > 0 || c.FromPlugin && c.APIVersions != nil {
		release.APIVersions = settings.Values(c.APIVersions)
		release.ServesCRDs = false
	}
	return release
}
