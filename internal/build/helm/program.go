// Package helm renders charts with the real helm program: those of a
// kustomization, and the Templates of Flux and Argo CD.
//
// No text from a repository can become a flag: each value is joined to its
// flag by "=", and a name that stands alone may not start with a dash.
package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"

	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/support/child"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/scratch"
)

// Program is helm, with the settings of the --helm-* flags. It is safe for
// concurrent use.
type Program struct {
	// Command is its name or path. Empty means helm.
	Command string
	// KubeVersion and APIVersions hold for the charts that do not set their own.
	KubeVersion string
	APIVersions []string
	Debug       bool
	// Log, if not nil, gets helm's standard error when debugging.
	Log io.Writer

	// major is set once the program has shown a version that will do.
	major atomic.Int32
	// rendered holds the outcome of each shared Template, by its key.
	rendered memo.Results[string, []byte]
}

// inScratch gives work a folder that is gone afterwards, and a way to run helm.
// Unless configHome names one, helm's home is in that folder too.
func (p *Program) inScratch(ctx context.Context, configHome string, work func(dir string, run runner) error) error {
	dir, remove, err := scratch.Dir(ctx, "", "kply-helm-")
	if err != nil {
		return err
	}
	defer remove()
	home := cmp.Or(configHome, filepath.Join(dir, "helm"))
	run := func(args ...string) ([]byte, error) {
		c := child.Command{
			Label: "helm " + args[0], Path: cmp.Or(p.Command, "helm"), Args: args,
			Env: append(os.Environ(), "HELM_CONFIG_HOME="+home, "HELM_CACHE_HOME="+home+"/.cache", "HELM_DATA_HOME="+home+"/.data"),
		}
		if slices.Contains(args, "--debug") {
			c.Log = p.Log
		}
		return c.Output(ctx)
	}
	if p.major.Load() == 0 {
		major, err := majorVersion(run)
		if err != nil {
			return err
		}
		p.major.Store(int32(major))
	}
	return work(dir, run)
}

type runner func(args ...string) ([]byte, error)

func majorVersion(run runner) (engine.Version, error) {
	out, err := run("version", "--short")
	if err != nil {
		return 0, err
	}
	version := regexp.MustCompile(`(\d+)(\.\d+)+`).FindStringSubmatch(string(out))
	switch {
	case version == nil:
		return 0, errors.New("helm version printed no version")
	case version[1] == "3":
		return engine.Helm3, nil
	case version[1] == "4":
		return engine.Helm4, nil
	}
	return 0, fmt.Errorf("expected helm 3 or 4, found %s", version[0])
}

func withValue(args []string, flag, value string) []string {
	return withSwitch(args, flag+"="+value, value != "")
}

func withSwitch(args []string, flag string, on bool) []string {
	if on {
		return append(args, flag)
	}
	return args
}
