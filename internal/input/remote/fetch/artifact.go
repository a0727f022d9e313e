package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/support/matchcost"
)

// The media types that Helm gives to the parts of a chart.
const (
	chartConfig = "application/vnd.cncf.helm.config.v1+json"
	chartLayer  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// oldChartLayer is that of charts pushed before Helm 3.7.
	oldChartLayer = "application/tar+gzip"
)

// maxPackedArtifact bounds the layer of an artifact.
const maxPackedArtifact = 250 << 20

func (f *Fetcher) chartInRegistry(ctx context.Context, r Request, pinned *lock.Pin) (packedChart, error) {
	repository, err := f.ociRepository(ctx, r.ID.Repo+"/"+r.ID.Chart, r.access)
	if err != nil {
		return packedChart{}, err
	}
	wanted := wantedRange(r.ID)
	var chosen choice
	switch {
	case lock.IsDigest(wanted) || r.rules.IsChartTag(wanted):
		chosen.version = wanted
	case pinned != nil:
		chosen.version = pinnedVersion(pinned)
	default:
		chosen, err = choose(r, func(rules versions.Rules) (string, error) { return repository.chartVersion(ctx, rules, wanted) })
	}
	if err != nil {
		return packedChart{}, err
	}
	found, err := repository.manifest(ctx, versions.ToTag(chosen.version))
	if err != nil {
		return packedChart{}, err
	}
	layer, err := found.layerOfType(chartLayer, oldChartLayer)
	return packedChart{chosen, layer.Digest.String(), func(ctx context.Context) ([]byte, error) {
		return repository.layer(ctx, layer, maxPackedChart)
	}}, err
}

// chartVersion returns the version of a chart that some rules take for the wanted one.
func (o ociRepository) chartVersion(ctx context.Context, rules versions.Rules, wanted string) (string, error) {
	if rules.IsChartTag(wanted) {
		return wanted, nil
	}
	tags, err := o.listTags(ctx)
	if err != nil {
		return "", err
	}
	listed := versions.FromTags(tags)
	highest, err := rules.InRegistry(listed, wanted)
	if err != nil {
		return "", noSuchVersion(err, listed)
	}
	return highest[0], nil
}

func (f *Fetcher) locateArtifact(ctx context.Context, r Request, pinned *lock.Pin) (*download, error) {
	repository, err := f.ociRepository(ctx, r.ID.OCI, r.access)
	if err != nil {
		return nil, err
	}
	d := &download{pin: lock.Pin{Identity: r.ID}}
	reference := r.ID.Ref
	switch {
	case pinned != nil:
		d.pin.Tag = pinned.Tag
		reference = pinned.Digest
	case r.ID.Semver != "":
		d.pin.Tag, err = repository.artifactTag(ctx, r.ID)
		reference = d.pin.Tag
	}
	if err != nil {
		return nil, err
	}
	found, err := repository.manifest(ctx, reference)
	if err != nil {
		return nil, err
	}
	d.pin.Digest = found.digest
	d.contentID = found.digest

	d.fill = func(ctx context.Context, dir string) error {
		layer, layout, err := repository.contentLayer(ctx, found, r.ID)
		if err != nil {
			return err
		}
		archive, err := repository.layer(ctx, layer, maxPackedArtifact)
		if err != nil {
			return err
		}
		if err := untar(ctx, archive, dir, layout); err != nil {
			return fmt.Errorf("cannot unpack its layer: %w", err)
		}
		return nil
	}
	return d, nil
}

// artifactTag returns the highest tag in the range of an artifact.
func (o ociRepository) artifactTag(ctx context.Context, id lock.Identity) (string, error) {
	tags, err := o.listTags(ctx)
	if err != nil {
		return "", err
	}
	if id.Rules == versions.ArgoCD && slices.Contains(tags, id.Semver) {
		return id.Semver, nil
	}
	listed, err := filterTags(tags, id.SemverFilter)
	if err != nil {
		return "", err
	}
	if id.Rules == versions.ArgoCD || id.Layer == chartLayer {
		listed = versions.FromTags(listed)
	}
	highest, err := id.Rules.Highest(listed, id.Semver)
	if err != nil {
		return "", noSuchVersion(err, listed)
	}
	return versions.ToTag(highest[0]), nil
}

func filterTags(tags []string, expression string) (kept []string, err error) {
	if expression == "" {
		return tags, nil
	}
	filter, err := matchcost.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("cannot use its semverFilter: %w", err)
	}
	cost := filter.Compiling
	for _, tag := range tags {
		cost += filter.Finding(tag)
		if cost > matchcost.Limit {
			return nil, fmt.Errorf("cannot use its semverFilter: %w", matchcost.ErrTooCostly)
		}
		if filter.MatchString(tag) {
			kept = append(kept, tag)
		}
	}
	return kept, nil
}

// contentLayer returns the layer that a controller takes an artifact's files from, and how it unpacks that.
func (o ociRepository) contentLayer(ctx context.Context, m manifest, id lock.Identity) (ocispec.Descriptor, tarLayout, error) {
	if id.Rules == versions.ArgoCD {
		return m.layerForArgoCD()
	}
	layer, err := o.layerForFlux(ctx, m, id.Layer)
	return layer, tarLayout{isZipped: true}, err
}

func (o ociRepository) layerForFlux(ctx context.Context, m manifest, mediaType string) (layer ocispec.Descriptor, err error) {
	// Of a list of images, Flux takes the first that is for amd64 Linux or names no platform.
	if i := slices.IndexFunc(m.Manifests, isForDefaultPlatform); i >= 0 {
		m, err = o.manifest(ctx, m.Manifests[i].Digest.String())
	}
	switch {
	case err != nil:
		return layer, err
	case len(m.Layers) == 0:
		return layer, errors.New("it has no layers")
	}
	return m.layerOfType(cmp.Or(mediaType, m.Layers[0].MediaType))
}

func isForDefaultPlatform(image ocispec.Descriptor) bool {
	return image.Platform == nil || image.Platform.OS == "linux" && image.Platform.Architecture == "amd64"
}

// layerForArgoCD returns the one layer that is an archive, or of a chart the one that is the chart.
func (m manifest) layerForArgoCD() (ocispec.Descriptor, tarLayout, error) {
	isZipped := func(mediaType string) bool {
		return strings.HasSuffix(mediaType, "tar+gzip") || strings.HasSuffix(mediaType, "tar.gzip")
	}
	archives := slices.DeleteFunc(slices.Clone(m.Layers), func(layer ocispec.Descriptor) bool {
		if m.Config.MediaType == chartConfig {
			return layer.MediaType != chartLayer
		}
		return !isZipped(layer.MediaType) && !strings.HasSuffix(layer.MediaType, "tar")
	})
	if len(archives) != 1 {
		return ocispec.Descriptor{}, tarLayout{}, fmt.Errorf("it has %d layers that are archives, and Argo CD needs exactly one",
			len(archives))
	}
	layer := archives[0]
	return layer, tarLayout{isZipped: isZipped(layer.MediaType), hasLinks: true, dropsTop: layer.MediaType == chartLayer}, nil
}
