package helm

import (
	"slices"

	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/helm/jsonschema"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Version is the major version of Helm whose behaviour is followed.
type Version int

const (
	// Helm3 is as 3.19.
	Helm3 Version = 3
	// Helm4 is as 4.2.
	Helm4 Version = 4
)

// ReadValues reads a file as this version reads a chart's values.yaml, or one given with --values.
func (v Version) ReadValues(f *source.File, rep *diag.Reporter) (values.Map, error) {
	if v == Helm3 {
		return values.Read(f, rep)
	}
	return values.ReadAll(f, rep)
}

// Chart is a chart that has been loaded for one Version. It never changes, and serves any number of releases at once.
type Chart struct {
	loader *Loader
	helm   Version

	metadata     Metadata
	metadataFile *source.File

	defaults values.Map
	// plainDefaults is the same without places, and only ever copied.
	plainDefaults map[string]any
	// schema is nil if the chart has none. It compiles when it is first called.
	schema   func() (*jsonschema.Schema, error)
	schemaAt source.Pos

	templates []*template
	// files holds those that templates may read, and crds those of them that are in the folder crds.
	files     files
	crds      []*crdFile
	subcharts []*Chart

	// words returns every name that the templates could look up.
	words func() map[string]bool
	// listsAPIs is listAPIs of the templates.
	listsAPIs func() bool
}

// template is a file of the folder templates.
type template struct {
	// name is its path in the chart.
	name string
	file *source.File
	// parse does its work once, and only if a release needs it.
	parse func() (*gotemplate.Parsed, error)
}

// Metadata returns the chart's own, which must not be written.
func (c *Chart) Metadata() Metadata { return c.metadata }

// Subcharts returns the charts in the folder charts, listed as dependencies or not.
func (c *Chart) Subcharts() []*Chart { return c.subcharts }

// WithVersion returns the chart as if its Chart.yaml had another version.
func (c *Chart) WithVersion(version string) *Chart {
	edited := *c
	edited.metadata.Version = version
	return &edited
}

// WithoutAbsentDependencies returns the chart as if it listed only the dependencies that it holds.
// helm template refuses a chart that lacks one, and an install through Helm's library does not.
func (c *Chart) WithoutAbsentDependencies() *Chart {
	edited := *c
	edited.metadata.Dependencies = slices.DeleteFunc(slices.Clone(c.metadata.Dependencies), func(d *Dependency) bool { return !c.holds(d) })
	return &edited
}

func (c *Chart) holds(d *Dependency) bool {
	return slices.ContainsFunc(c.subcharts, func(sub *Chart) bool { return sub.metadata.Name == d.Name })
}

// WithDefaults returns the chart as if its values.yaml held other values.
func (c *Chart) WithDefaults(defaults values.Map) *Chart {
	edited := *c
	edited.defaults = defaults
	edited.plainDefaults = defaults.Plain(nil)
	return &edited
}
