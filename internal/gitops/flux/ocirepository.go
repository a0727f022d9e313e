package flux

import (
	"cmp"
	"context"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

func (s sourceSpec) checkOCIURL(ref reference) error {
	if !strings.HasPrefix(s.URL.Value, "oci://") {
		return diag.Errorf(s.URL.At.Or(s.At).Or(ref.At), "expected a url that starts with oci://")
	}
	return nil
}

// ociRepository returns the artifact of an OCIRepository as source-controller stores it, with its tag unless a digest names it.
func (c *Controller) ociRepository(ctx context.Context, run *gitops.Run, spec sourceSpec, isChart bool) (gitops.Source, error) {
	wanted := fetch.Artifact{
		URL: spec.URL.Value, Layer: spec.LayerSelector.MediaType.Value, Rules: versions.Flux, PlainHTTP: spec.Insecure, IsChart: isChart,
	}
	var tag string
	switch {
	case spec.Ref.Digest.Value != "":
		wanted.Ref = spec.Ref.Digest.Value
	case spec.Ref.Semver.Value != "":
		wanted.Semver = spec.Ref.Semver.Value
		wanted.SemverFilter = spec.Ref.SemverFilter.Value
	default:
		// Renovate pins a tag as 1.2.3@sha256:...
		name, digest, _ := strings.Cut(cmp.Or(spec.Ref.Tag.Value, "latest"), "@")
		tag = versions.ToTag(name)
		wanted.Ref = cmp.Or(digest, tag)
	}
	found, err := run.Artifact(ctx, spec.URL.At, wanted)
	if err != nil {
		return found, err
	}
	found.Tag = cmp.Or(found.Tag, tag)
	// A layer that is copied is not packed anew, so no ignore rules apply to it.
	if spec.LayerSelector.Operation.Value != "copy" {
		found.Tree = c.artifact(run, found.Tree, spec.Ignore.Value)
	}
	return found, nil
}

// checkTag fails as helm-controller does if an artifact's tag is a version, and not that of the chart in it.
func checkTag(at source.Pos, tag, chartVersion string) error {
	tagged, notVersion := semver.NewVersion(versions.FromTag(tag))
	own, malformed := semver.NewVersion(chartVersion)
	if notVersion == nil && malformed == nil && !tagged.Equal(own) {
		return diag.Errorf(at, "the tag %s holds version %s of the chart, which Flux refuses", tag, chartVersion).
			Hint("push the chart with the version of its tag, or name it by ref.digest")
	}
	return nil
}
