package helm

import (
	"context"
	"fmt"
	"regexp"
	"sync"

	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/diag"
)

// Release is what one installation of a chart is told.
type Release struct {
	Name, Namespace string
	// Values are merged over the chart's defaults. They must not be written while the Rendering is in use.
	Values values.Map

	// KubeVersion is DefaultKubeVersion if it is empty.
	KubeVersion string
	// APIVersions are added to those that helm template always lists. Give both apps/v1 and apps/v1/Deployment.
	APIVersions []string
	// OnlyTheseAPIs leaves out those that helm template always lists, as an install into a cluster does.
	OnlyTheseAPIs bool

	SkipSchemas bool
	// Repeatable makes the output the same on every run: the clock stands still, and chance depends on the release's name alone.
	// Passwords and keys can then be guessed, so set it only where the objects are not for a cluster.
	Repeatable bool
	// GuardsWritten treats a value that the chart writes into a Secret like one that comes from a Secret.
	GuardsWritten bool
}

// Rendering is the outcome of one release. Its methods, which are safe for concurrent use, tell why a field is as it is.
type Rendering struct {
	// Objects are in the order in which Helm installs them, with the hooks last.
	Objects []Object
	// SchemaGaps is empty if the values were checked whole.
	SchemaGaps []SchemaGap
	// IntoSecrets holds the values that GuardsWritten has found.
	IntoSecrets []string

	chart   *Chart
	release Release
	*outcome
	tracing
}

// Render returns the objects of a release's templates, as helm template prints them. The Budget of ctx pays for them.
//
// Whatever depends on a value that has the mark of a Secret gets that mark, and no error tells anything of such a value.
// An error that has no place is about the release itself.
func (c *Chart) Render(ctx context.Context, release Release) (*Rendering, error) {
	r := &Rendering{chart: c, release: release}
	if err := c.checkRelease(release); err != nil {
		return nil, err
	}
	secrets := release.Values.Secrets()
	var err error
	r.outcome, err = r.runFirst(ctx)
	if err != nil {
		return nil, err
	}
	if failed := r.firstFailure(); failed != nil {
		return nil, r.withoutSecrets(ctx, failed, secrets)
	}
	if release.GuardsWritten {
		written, err := r.intoSecrets(ctx)
		if err != nil {
			return nil, err
		}
		for _, l := range written {
			r.IntoSecrets = append(r.IntoSecrets, textOf(l.Data))
		}
		secrets = append(secrets, r.guarded(written)...)
	}
	hidden, err := r.dependentOn(ctx, secrets)
	if err != nil {
		return nil, err
	}
	r.Objects = r.placeObjects(hidden)
	return r, nil
}

// NameFrom returns the name that helm makes of --name-template.
func NameFrom(ctx context.Context, template string) (string, error) {
	set, err := gotemplate.Dialect{Functions: gotemplate.Sprig()}.Parse(limits(), gotemplate.Source{Text: template})
	if err != nil {
		return "", err
	}
	return set.Start(ctx, limits(), nil).Execute("", nil)
}

const maxReleaseName = 53

var releaseNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
})

func (c *Chart) checkRelease(release Release) error {
	if len(release.Name) > maxReleaseName || !releaseNamePattern().MatchString(release.Name) {
		return fmt.Errorf("expected the name of a release, of at most %d lower-case letters, digits, - and dots, found %q",
			maxReleaseName, release.Name)
	}
	if c.metadata.isLibrary() {
		return diag.Errorf(c.metadataAt("type"), "%s is a library chart, which cannot be installed", c.metadata.Name)
	}
	seen, err := c.helm.capabilities(release)
	if err != nil {
		return err
	}
	wanted := c.metadata.KubeVersion
	if wanted != "" && !isInRange(seen.KubeVersion.String(), wanted) {
		return diag.Errorf(c.metadataAt("kubeVersion"), "the chart needs Kubernetes %s, and the cluster has %s", wanted, &seen.KubeVersion)
	}
	return nil
}

// runFirst is the run that counts. Unlike those that probe it, it checks the values, and ends at the first failure.
func (r *Rendering) runFirst(ctx context.Context) (*outcome, error) {
	merged := r.release.Values.Plain(nil)
	root, err := r.chart.assemble(merged, nil)
	if err != nil {
		return nil, err
	}
	if !r.release.SkipSchemas {
		r.SchemaGaps, err = root.validate(merged, []*values.Value{{Data: r.release.Values}}, nil)
		if err != nil {
			return nil, err
		}
	}
	first := &run{release: &r.release, chance: newChance(r.release), isFirst: true, asked: map[string]bool{}}
	result, err := first.execute(ctx, root, merged)
	if err != nil {
		return nil, err
	}
	if result.firstFailure() == nil {
		result.readAll(ctx)
	}
	return result, context.Cause(ctx)
}
