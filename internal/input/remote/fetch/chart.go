package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// maxPackedChart is what Helm allows a chart even once it is unpacked.
const maxPackedChart = 100 << 20

// packedChart is the archive of a chart on its server.
type packedChart struct {
	choice
	// contentID is as in a download.
	contentID string
	get       func(ctx context.Context) ([]byte, error)
}

// choice is the version that a server offers for a request, as the server spells it.
type choice struct {
	version string
	// isUnusual means that Helm would have chosen another.
	isUnusual bool
}

// choose applies the rules of a request, and sees whether Helm's agree.
func choose(r Request, pick func(versions.Rules) (string, error)) (choice, error) {
	version, err := pick(r.rules)
	if err != nil || r.rules == versions.Helm {
		return choice{version: version}, err
	}
	usual, _ := pick(versions.Helm) // To find none is to disagree.
	return choice{version, usual != version}, nil
}

// wantedRange returns the version that a request asks for, with a range in place of none.
func wantedRange(id lock.Identity) string {
	if id.Version == "" && id.Devel {
		return ">0.0.0-0"
	}
	return cmp.Or(id.Version, "*")
}

func pinnedVersion(pinned *lock.Pin) string { return cmp.Or(pinned.Tag, pinned.ChartVersion) }

func (f *Fetcher) locateChart(ctx context.Context, r Request, pinned *lock.Pin) (*download, error) {
	var packed packedChart
	var err error
	switch scheme, _, _ := strings.Cut(r.ID.Repo, "://"); {
	case r.pull != nil:
		return pulledChart(r, pinned), nil
	case scheme == "oci":
		packed, err = f.chartInRegistry(ctx, r, pinned)
	case scheme == "http" || scheme == "https":
		packed, err = f.chartInRepository(ctx, r, pinned)
	default:
		err = diag.Errorf(source.Pos{}, "its repo is no https, http or oci URL").
			Hint("if a plugin of helm's reads it, give --helm-command helm")
	}
	if err != nil {
		return nil, err
	}

	d := &download{pin: lock.Pin{Identity: r.ID}, contentID: packed.contentID}
	if packed.isUnusual && pinned == nil {
		d.pin.Rules = r.rules
	}
	d.fill = func(ctx context.Context, dir string) error {
		archive, err := packed.get(ctx)
		if err != nil {
			return err
		}
		if err := unpackChart(archive, dir, r.ID.Chart); err != nil {
			return err
		}
		d.pin.ChartVersion, err = versionOfChart(dir, r.ID.Chart)
		if packed.version != d.pin.ChartVersion && packed.version != r.ID.Version {
			d.pin.Tag = packed.version
		}
		return err
	}
	return d, nil
}

// unpackChart writes the files that helm pull --untar would, into a folder of the given name.
func unpackChart(archive []byte, dir, name string) error {
	files, err := new(chartfiles.Reader).Archive(archive)
	if err != nil {
		return fmt.Errorf("cannot unpack it: %w", err)
	}
	inFolder := make(map[string]lock.File, len(files))
	for file, data := range files {
		inFolder[path.Join(name, file)] = lock.File{Data: bytes.TrimPrefix(data, []byte("\ufeff"))}
	}
	return WriteFiles(dir, inFolder)
}

func versionOfChart(dir, name string) (string, error) {
	var chart struct{ Version string }
	data, err := budget.New(budget.Aside).ReadFile(filepath.Join(dir, name, chartfiles.Metadata))
	if err != nil || yamlread.LibraryCost(string(data)) > budget.Aside || yaml.Unmarshal(data, &chart) != nil {
		return "", fmt.Errorf("the archive has no valid %s/%s", name, chartfiles.Metadata)
	}
	return chart.Version, nil
}

// pulledChart leaves the choice and the download to the request's own PullFunc.
func pulledChart(r Request, pinned *lock.Pin) *download {
	version := r.ID.Version
	if pinned != nil {
		version = pinnedVersion(pinned)
	}
	// In a registry, a tag need not be spelt as the chart spells its version.
	if versions.Flux.IsChartTag(r.ID.Version) {
		version = r.ID.Version
	}
	d := &download{pin: lock.Pin{Identity: r.ID}}
	d.fill = func(ctx context.Context, dir string) (err error) {
		if err := r.pull(ctx, version, dir); err != nil {
			return err
		}
		if err := renameChart(dir, r.ID.Chart); err != nil {
			return err
		}
		d.pin.ChartVersion, err = versionOfChart(dir, r.ID.Chart)
		return err
	}
	return d
}

// renameChart gives the one chart in dir the name under which it is published, which need not be its own.
func renameChart(dir, name string) error {
	found, _ := fs.Glob(os.DirFS(dir), "*/"+chartfiles.Metadata) // The pattern is valid.
	if len(found) != 1 || path.Dir(found[0]) == name {
		return nil
	}
	home := filepath.Join(dir, name)
	return errors.Join(os.RemoveAll(home), os.Rename(filepath.Join(dir, path.Dir(found[0])), home))
}
