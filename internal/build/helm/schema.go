package helm

import (
	"context"
	"errors"
	"path"
	"strings"

	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/jsonschema"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// takeOverSchemas keeps helm from opening whatever URL or file a values schema names.
// If any might name one, kply checks the values itself, and helm is told not to.
func (p *Program) takeOverSchemas(ctx context.Context, t *Template) error {
	if t.SkipSchemaValidation {
		return nil
	}
	reachesOut, err := t.Chart.Any(func(name string, content []byte) bool {
		return path.Base(name) == chartfiles.Schema && jsonschema.MayReachOut(content)
	})
	if err != nil || !reachesOut {
		return err
	}
	t.SkipSchemaValidation = true
	// The caller has its own files, and places the error at the entry that names the chart.
	files := new(source.Set)
	gaps, err := t.validate(ctx, files, engine.Version(p.major.Load()))
	if failure, failed := errors.AsType[*diag.Error](diag.Resolve(files, err)); failed {
		first := failure.Diagnostics[0]
		return diag.Errorf(source.Pos{}, "%s", strings.TrimPrefix(first.Location.String()+": "+first.Message, ": ")).Hint(first.Hint)
	}
	if len(gaps) == 0 {
		return nil
	}
	gap := gaps[0]
	schema := files.Locate(gap.At)
	if errors.Is(gap.Err, remote.ErrNotVendored) {
		return diag.Errorf(source.Pos{}, "the chart's %s refers to %s, which %w", schema, redact.URL(gap.URL), remote.ErrNotVendored).Hint("give --fetch")
	}
	return diag.Errorf(source.Pos{}, "the chart's %s refers to a URL: %v", schema, gap.Err)
}

func (t Template) validate(ctx context.Context, files *source.Set, version engine.Version) ([]engine.SchemaGap, error) {
	loader := engine.Loader{Files: files, FetchSchema: func(url string) ([]byte, error) { return t.Remotes.File(ctx, url) }}
	chart, err := loader.Load(engine.Source{Files: t.Chart}, version)
	if err != nil {
		return nil, err
	}
	supplied, err := t.merged(files, version)
	if err != nil {
		return nil, err
	}
	return chart.Validate(supplied)
}

// merged returns the values that helm makes of its arguments.
func (o Options) merged(files *source.Set, version engine.Version) (values.Map, error) {
	merged := values.Map{}
	for _, file := range o.Values {
		text, err := yamlread.Decode(files, file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		over, err := version.ReadValues(text, new(diag.Reporter))
		if err != nil {
			return nil, err
		}
		merged = merged.Overlaid(over)
	}
	var errs []error
	for syntax, assignments := range [...][]string{values.Typed: o.Set, values.Strings: o.SetString} {
		for _, assignment := range assignments {
			path, text, _ := strings.Cut(assignment, "=")
			errs = append(errs, merged.Set(values.Setting{Path: path, Text: text, Syntax: values.Syntax(syntax)}))
		}
	}
	for _, file := range o.SetFile {
		errs = append(errs, merged.Set(values.Setting{Path: file.Name, Text: string(file.Data), Syntax: values.Literal}))
	}
	return merged, errors.Join(errs...)
}
