package helm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/remote"
)

// Template is one run of helm template, with all that it reads.
type Template struct {
	// Chart holds the chart's files, with those of its dependencies.
	Chart chartfiles.Files
	Options

	// ConfigHome, if set, is helm's home, which is otherwise empty.
	ConfigHome string
	Debug      bool
	// Remotes serves what a values schema refers to.
	Remotes *remote.Resolver
	// Shared lets one run of helm serve all such Templates that have the same Key.
	Shared bool
}

// Key is the same for two Templates only if helm gets the same input.
func (t Template) Key() string {
	sum := sha256.New()
	add := func(label string, data []byte) {
		_, _ = fmt.Fprintf(sum, "%q %d\n", label, len(data)) // A hash does not fail.
		sum.Write(data)
	}
	for _, name := range t.Chart.Names() {
		add("chart/"+name, t.Chart[name])
	}
	for _, file := range t.Values {
		add("values", file.Data)
	}
	for _, file := range t.SetFile {
		add("set/"+file.Name, file.Data)
	}
	for _, arg := range append(t.args(), t.Name) {
		add(arg, nil)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Template returns what helm prints, which must not be written. It is the one way in which a chart reaches the program.
func (p *Program) Template(ctx context.Context, t Template) ([]byte, error) {
	if !t.Shared {
		return p.template(ctx, t)
	}
	return p.rendered.Get(ctx, t.Key(), func() ([]byte, error) { return p.template(ctx, t) })
}

func (p *Program) template(ctx context.Context, t Template) (output []byte, err error) {
	if strings.HasPrefix(t.Name, "-") {
		return nil, errors.New("a release name that starts with a dash would be a flag to helm")
	}
	// Of an archive helm takes every file, whatever a .helmignore says, and it can follow no link.
	packed, err := t.Chart.Pack()
	if err != nil {
		return nil, err
	}
	err = p.inScratch(ctx, t.ConfigHome, func(dir string, run runner) error {
		if err := p.takeOverSchemas(ctx, &t); err != nil {
			return err
		}
		archive := filepath.Join(dir, "chart.tgz")
		options, err := t.write(dir)
		if err := errors.Join(err, os.WriteFile(archive, packed, 0o600)); err != nil {
			return err
		}
		// Wrappers of helm expect the name and the chart first, as kustomize puts them.
		args := append(withSwitch([]string{"template"}, t.Name, t.Name != ""), archive)
		output, err = run(withSwitch(append(args, options...), "--debug", t.Debug)...)
		if err != nil && strings.Contains(err.Error(), dir) {
			return errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
		}
		return err
	})
	return output, err
}
