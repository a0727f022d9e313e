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
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/child"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/scratch"
	"github.com/kply/kply/internal/support/source"
)

// Program is the helm program. It is safe for concurrent use.
type Program struct {
	// Command is its name or path. Empty means helm.
	Command string
	Debug   bool
	// Log, if not nil, gets helm's standard error when debugging.
	Log io.Writer

	// major is set once the program has shown a version that will do.
	major atomic.Int32
	// rendered holds the outcome of each release of a unit, by its key.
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

// prepare returns the run of helm for a release, but for its values.
func (p *Program) prepare(ctx context.Context, release Release) (template, error) {
	if p.major.Load() == 0 {
		// Every way into the program first asks for its version.
		if err := p.inScratch(ctx, "", func(string, runner) error { return nil }); err != nil {
			return template{}, err
		}
	}
	major := engine.Version(p.major.Load())
	if release.Helm != 0 && release.Helm != major {
		release.Report.Warn(diag.OtherHelm, source.Pos{}, "it has Helm %d, and the program is Helm %d", release.Helm, major)
	}
	release.Helm = major
	if err := release.takeOverSchemas(ctx); err != nil {
		return template{}, err
	}
	return newTemplate(release)
}

// render runs helm once for all releases with the same input, so that both sides of a change get the same passwords.
func (p *Program) render(ctx context.Context, release Release) (Output, error) {
	t, err := p.prepare(ctx, release)
	if err != nil {
		return Output{}, err
	}
	secrets := release.Values.Secrets()
	t.debug = p.Debug && secrets == nil
	runWith := func(replaced map[*values.Value]any) ([]byte, error) {
		whole, err := t.with(release.Values.Plain(replaced))
		if err != nil {
			return nil, err
		}
		return p.rendered.Get(ctx, whole.key(), func() ([]byte, error) { return p.run(ctx, whole) })
	}
	text, err := runWith(nil)
	if err != nil && secrets != nil && ctx.Err() == nil {
		// A template may quote a secret value in any encoding, so only an error from a run with masked values is safe to show.
		if _, err := runWith(masksFor(secrets)); err != nil {
			return Output{}, fmt.Errorf("with the values from Secrets masked, %w", err)
		}
		return Output{}, diag.Errorf(release.At, "the chart fails with the values from Secrets, but not with masks in their place").
			Hint("helm's message could quote them, and is not shown: run helm template yourself to see it")
	}
	if err != nil {
		return Output{}, err
	}
	return release.read(slices.Clone(text), secrets)
}

// masksFor keeps the type of each value, so that the chart fails as it does with the real one.
func masksFor(secrets []*values.Value) map[*values.Value]any {
	masks := map[*values.Value]any{}
	for _, v := range secrets {
		switch v.Data.(type) {
		case string:
			masks[v] = "hidden"
		case int64, float64:
			masks[v] = 1
		}
	}
	return masks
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
