package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unsafe"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/helm/jsonschema"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// maxNesting is how deep subcharts may lie within subcharts.
const maxNesting = 20

// A Loader makes Charts. They share the parsed form of each template and schema
// that has the same text, as in a common library, or on both sides of a change.
// It is safe for concurrent use.
type Loader struct {
	// Files gets the files that positions point into.
	Files *source.Set
	// FetchSchema, if set, returns the document at an http or https URL that a values schema refers to.
	FetchSchema func(url string) ([]byte, error)
	// Outlines, if set, reads large CRDs, which is several times faster. The Root of such an Object is then
	// for a resource.Resource to hold, which gives the whole tree to whoever needs it: see package outline.
	Outlines *outline.Reader

	dialects  memo.Map[Version, gotemplate.Dialect]
	schemas   memo.Map[textKey, func() (*jsonschema.Schema, error)]
	templates memo.Map[textKey, func() (*gotemplate.Parsed, error)]
}

type textKey struct {
	text string
	helm Version
}

// Source is a chart that has been read into memory.
type Source struct {
	// Files holds its dependencies too, under charts/.
	Files chartfiles.Files
	// Name returns what messages call one of the Files. Nil leaves it its path in the chart.
	Name func(path string) string
}

// Load checks a chart and its subcharts as Helm does when it loads them. Keep the result for all releases of the chart.
func (l *Loader) Load(from Source, helm Version) (*Chart, error) {
	if from.Name == nil {
		from.Name = func(path string) string { return path }
	}
	// What is odd in a chart's own YAML is for its authors to hear of.
	unheard := new(diag.Reporter).Spending(budget.New(budget.Aside))
	return (&loading{Loader: l, helm: helm, report: unheard}).chart(from, 0)
}

// loading is the loading of one chart with its subcharts.
type loading struct {
	*Loader
	helm     Version
	report   *diag.Reporter
	archives chartfiles.Reader
}

func (l *loading) chart(from Source, depth int) (*Chart, error) {
	if _, ok := from.Files[chartfiles.Metadata]; !ok {
		return nil, diag.Errorf(l.wholeFile(from, "."), "this is no chart: it has no %s", chartfiles.Metadata)
	}
	if depth > maxNesting {
		return nil, diag.Errorf(l.wholeFile(from, chartfiles.Metadata), "subcharts nest more than %d deep", maxNesting)
	}
	c := &Chart{loader: l.Loader, helm: l.helm}
	if err := l.readMetadata(c, from, depth == 0); err != nil {
		return nil, err
	}
	if err := l.readDefaults(c, from); err != nil {
		return nil, err
	}
	l.readSchema(c, from)
	l.sortFiles(c, from)
	return c, l.addSubcharts(c, from, depth)
}

// content returns a file as Helm has it.
func (s Source) content(name string) []byte { return bytes.TrimPrefix(s.Files[name], []byte("\uFEFF")) }

// wholeFile returns the place of a file that messages do not quote.
func (l *loading) wholeFile(from Source, name string) source.Pos {
	return l.Files.AddUnquoted(from.Name(name), 0).Pos(0, 0)
}

func (l *loading) text(from Source, name string) (*source.File, error) {
	return yamlread.Decode(l.Files, from.Name(name), from.content(name))
}

// unmarshal reads a file of settings, if the chart has it. A number will do for a string there, and the case of keys does not count.
func (l *loading) unmarshal(from Source, name string, into any) (*source.File, error) {
	if _, ok := from.Files[name]; !ok {
		return nil, nil
	}
	f, err := l.text(from, name)
	if err != nil {
		return nil, err
	}
	// This locates a fault of syntax, and bounds what aliases come to.
	if _, err := yamlread.Settings(f, l.report); err != nil {
		return nil, err
	}
	if err := sigsyaml.Unmarshal([]byte(f.Text), into); err != nil {
		return nil, diag.Errorf(f.Pos(0, 0), "Helm cannot read this file: %w", err)
	}
	return f, nil
}

func (l *loading) readMetadata(c *Chart, from Source, isTop bool) error {
	var err error
	c.metadataFile, err = l.unmarshal(from, chartfiles.Metadata, &c.metadata)
	if err != nil {
		return err
	}
	c.metadata.APIVersion = cmp.Or(c.metadata.APIVersion, "v1")
	if _, err := l.unmarshal(from, "requirements.yaml", &c.metadata); err != nil {
		return err
	}
	for _, lock := range []string{"Chart.lock", "requirements.lock"} {
		if _, err := l.unmarshal(from, lock, new(struct{ Dependencies []*Dependency })); err != nil {
			return err
		}
	}
	c.metadata.tidy()
	if key, err := c.metadata.check(l.helm, isTop); err != nil {
		return diag.At(c.metadataAt(key), err)
	}
	return nil
}

// metadataAt returns the place of a key of the chart's Chart.yaml, or else of the file.
func (c *Chart) metadataAt(key string) source.Pos {
	root, _ := yamlread.Settings(c.metadataFile, new(diag.Reporter)) // It has been read before.
	return source.Of(node.Get(root, key)).Or(c.metadataFile.Pos(0, 0))
}

func (l *loading) readDefaults(c *Chart, from Source) error {
	c.defaults = values.Map{}
	if _, ok := from.Files[chartfiles.Values]; ok {
		f, err := l.text(from, chartfiles.Values)
		if err != nil {
			return err
		}
		c.defaults, err = l.helm.ReadValues(f, l.report)
		if err != nil {
			return err
		}
	}
	c.plainDefaults = c.defaults.Plain(nil)
	return nil
}

func (l *loading) readSchema(c *Chart, from Source) {
	if _, ok := from.Files[chartfiles.Schema]; !ok {
		return
	}
	text := from.content(chartfiles.Schema)
	options := jsonschema.Options{Fetch: l.FetchSchema, IgnoreURNs: l.helm == Helm4}
	c.schemaAt = l.wholeFile(from, chartfiles.Schema)
	c.schema = l.schemas.Get(textKey{shared(text), l.helm}, func() (func() (*jsonschema.Schema, error), bool) {
		return sync.OnceValues(func() (*jsonschema.Schema, error) { return jsonschema.Compile(text, options) }), true
	})
}

// shared returns the bytes of a file as a string, without a copy. They are never written.
func shared(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// sortFiles gives a chart its templates, and the files that have no other meaning.
func (l *loading) sortFiles(c *Chart, from Source) {
	c.files = files{}
	for _, name := range from.Files.Names() {
		switch {
		case slices.Contains([]string{chartfiles.Metadata, chartfiles.Values, chartfiles.Schema, "Chart.lock"}, name):
		case (name == "requirements.yaml" || name == "requirements.lock") && c.metadata.APIVersion != "v1":
		case strings.HasPrefix(name, "charts/") && path.Ext(name) != ".prov":
		case strings.HasPrefix(name, "templates/"):
			c.templates = append(c.templates, l.template(from, name))
		default:
			c.files[name] = from.content(name)
		}
		if strings.HasPrefix(name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
			c.crds = append(c.crds, &crdFile{name: name, shownAs: from.Name(name), data: from.content(name)})
		}
	}
	c.words = sync.OnceValue(func() map[string]bool { return wordsIn(c.templates) })
	c.listsAPIs = sync.OnceValue(func() bool { return listAPIs(c.templates) })
}

func (l *loading) template(from Source, name string) *template {
	text := shared(from.content(name))
	dialect := l.dialect(l.helm)
	parse := l.templates.Get(textKey{text, l.helm}, func() (func() (*gotemplate.Parsed, error), bool) {
		return sync.OnceValues(func() (*gotemplate.Parsed, error) {
			return dialect.ParseOne(limits(), gotemplate.Source{Text: text})
		}), true
	})
	return &template{name: name, file: l.Files.Add(from.Name(name), text), parse: parse}
}

func (l *Loader) dialect(helm Version) gotemplate.Dialect {
	return l.dialects.Get(helm, func() (gotemplate.Dialect, bool) { return helm.newDialect(), true })
}

// addSubcharts loads each folder and archive in the folder charts, but for those whose names start with _ or a dot.
func (l *loading) addSubcharts(c *Chart, from Source, depth int) error {
	byEntry := map[string]chartfiles.Files{}
	for name, data := range from.Files {
		below, isSubchart := strings.CutPrefix(name, "charts/")
		if !isSubchart || path.Ext(name) == ".prov" || strings.IndexAny(below, "_.") == 0 {
			continue
		}
		entry, inside, _ := strings.Cut(below, "/")
		if byEntry[entry] == nil {
			byEntry[entry] = chartfiles.Files{}
		}
		byEntry[entry][inside] = data
	}
	var errs []error
	for _, entry := range slices.Sorted(maps.Keys(byEntry)) {
		inner := Source{byEntry[entry], func(name string) string { return from.Name(path.Join("charts", entry, name)) }}
		subchart, err := l.subchart(inner, path.Ext(entry) == ".tgz", depth+1)
		if errors.Is(err, chartfiles.ErrTooLarge) || errors.Is(err, budget.ErrExceeded) {
			return err
		}
		errs = append(errs, err)
		c.subcharts = append(c.subcharts, subchart)
	}
	return errors.Join(errs...)
}

func (l *loading) subchart(from Source, isPacked bool, depth int) (*Chart, error) {
	if isPacked {
		var err error
		from.Files, err = l.archives.Archive(from.Files[""])
		if err != nil {
			return nil, diag.At(l.wholeFile(from, "."), fmt.Errorf("cannot unpack this subchart: %w", err))
		}
	}
	return l.chart(from, depth)
}
