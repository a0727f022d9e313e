package flux

// Flux packs a chart anew, with other defaults or with a suffix on its version. The suffix shows wherever the chart prints that.

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

const (
	// unknownRevision stands for a commit or a digest that kply cannot know, or that would differ on the two sides of every change.
	unknownRevision = "000000000000"
	// firstGeneration stands for that of a HelmChart, which only the cluster knows.
	firstGeneration = "1"
)

// shortRevision returns as much of a commit or a digest as Flux puts into a version.
func shortRevision(id string) string {
	id = id[strings.IndexByte(id, ':')+1:]
	if len(id) < len(unknownRevision) {
		return unknownRevision
	}
	return id[:len(unknownRevision)]
}

// markVersion gives a chart's version other build metadata. Helm reports a version that is none.
func markVersion(c *chart.Chart, metadata string) {
	version, err := semver.NewVersion(c.Metadata.Version)
	if err != nil {
		return
	}
	if marked, err := version.SetMetadata(metadata); err == nil {
		c.Version = marked.String()
	}
}

// revisionOf returns that of a GitRepository or a Bucket that has been found, as it shows in a version.
func (s chartSearch) revisionOf(ctx context.Context, ref reference) string {
	if s.options.Review || ref.Kind.Value != "GitRepository" || s.run.Mapped(ref.key()) != nil {
		return unknownRevision
	}
	// One that nothing declares has no spec, and stands for this checkout.
	spec, _ := specOfSource[sourceSpec](s.run, ref)
	found, err := s.run.Source(ctx, spec.repository())
	if err != nil {
		return unknownRevision
	}
	return shortRevision(found.Commit(ctx))
}

// repack does what the valuesFiles of a spec ask for, and marks the version with them and with a revision, which may be empty.
// read returns nil for a file that is not there.
func (s chartSearch) repack(c *chart.Chart, spec chartSpec, revision string, read func(settings.Text) (*source.File, error)) error {
	// This name alone means the chart's own file, wherever the chart lies.
	isOwnFile := len(spec.ValuesFiles) == 1 && path.Clean(spec.ValuesFiles[0].Value) == chartfiles.Values
	if len(spec.ValuesFiles) == 0 || isOwnFile {
		if revision != "" {
			markVersion(c, revision)
		}
		return nil
	}
	markVersion(c, strings.TrimPrefix(revision+"."+firstGeneration, "."))

	var errs []error
	c.Defaults = values.Map{}
	for _, name := range spec.ValuesFiles {
		file, err := read(name)
		var over values.Map
		switch {
		case err != nil:
		case file != nil:
			over, err = values.Read(file, s.run.Report.Fork()) // Its warnings are about kustomize.
		case !spec.IgnoreMissingValuesFiles:
			err = diag.Errorf(name.At, "there is no file of values %s", name.Value).
				Hint("the path starts at the root of a GitRepository or a Bucket, and otherwise in the chart")
		}
		errs = append(errs, diag.Via(name.At, err))
		c.Defaults = c.Defaults.Overlaid(over)
	}
	if _, hasOwn := c.Files[chartfiles.Values]; !hasOwn {
		errs = append(errs, diag.Errorf(spec.ValuesFiles[0].At,
			"Flux needs a %s in the chart, to put valuesFiles in its place", chartfiles.Values).
			Hint("add an empty one, or use valuesFrom"))
	}
	return errors.Join(errs...)
}
