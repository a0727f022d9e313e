// Package function runs generators, transformers and validators that are other
// programs: KRM exec functions and kustomize's older exec plugins.
//
// Objects go in and come out as YAML text. A program gets the very bytes that
// kustomize would give it, because many are shell scripts that edit text.
package function

import (
	"context"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// ErrOff is the cause of the error for a function or a plugin, unless Options allows them.
var ErrOff = errors.New("plugins are off")

// Options says which programs may run. The zero value allows none.
type Options struct {
	// Plugins is --enable-alpha-plugins, and Exec is --enable-exec.
	Plugins, Exec bool
	// Env holds NAME=VALUE pairs for KRM functions.
	Env []string
	// Log, if not nil, gets the standard error of KRM functions that succeed.
	Log io.Writer
}

// Config is the object that names and configures a program.
type Config struct {
	Object *yaml.Node
	// Text is Object as kustomize prints it.
	Text []byte
	// Dir returns the folder of the kustomization that uses it, on disk.
	Dir func(context.Context) (string, error)
	// ReadText reads a file as that kustomization may.
	ReadText func(path string) (*source.File, error)
}

// Program is a plugin that is ready to run.
type Program struct {
	// Label names it in messages.
	Label string
	// Path is the program as it will be run, or "" if nothing will be.
	Path string
	// Run gives it a stream of objects, nil for a generator, and returns the
	// stream that it makes of them.
	Run func(ctx context.Context, objects []byte) ([]byte, error)
}

// Load finds the program that config names. It runs nothing.
func Load(config Config, options Options, rep *diag.Reporter) (*Program, error) {
	kind := node.Get(config.Object, "kind")
	spec, at, err := readSpec(config.Object)
	switch {
	case err != nil:
		return nil, err
	case spec != nil && spec.Container.Image != "":
		return nil, diag.Errorf(at, "%s is a container function, which kply does not run", kind.Value).
			Hint("install the image's program and name it under exec.path, or build this tree with kustomize")
	case !options.Plugins && spec != nil:
		return nil, diag.Errorf(at, "%s is a function, and %w", kind.Value, ErrOff).
			Hint("if you trust this tree to run programs, build with --enable-alpha-plugins --enable-exec")
	case !options.Plugins:
		return nil, diag.Errorf(source.Of(kind), "%s is not built in, and %w", kind.Value, ErrOff).
			Hint("built-in kinds have apiVersion: builtin; to run a plugin that you trust, build with --enable-alpha-plugins")
	case spec != nil:
		return loadKRM(config, spec, at, options, rep), nil
	}
	program, err := loadLegacy(config)
	return program, diag.At(source.Of(kind), err)
}
