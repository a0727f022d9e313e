package function

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/child"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// The annotations of the KRM function protocol, each with an older twin.
const (
	indexKey, oldIndexKey = "internal.config.kubernetes.io/index", "config.kubernetes.io/index"
	pathKey, oldPathKey   = "internal.config.kubernetes.io/path", "config.kubernetes.io/path"
	idKey, oldIDKey       = "internal.config.kubernetes.io/id", "config.k8s.io/id"
	migrationKey          = "internal.config.kubernetes.io/annotations-migration-resource-id"
)

// treeAndEvents is how many times the cost of a tree it takes to decode and encode it.
const treeAndEvents = 2

func loadKRM(config Config, s *spec, at source.Pos, options Options, rep *diag.Reporter) *Program {
	label := "function " + s.Exec.Path
	if s.Exec.Path == "" || !options.Exec {
		warning := rep.Warn(diag.SkippedFunction, at, "%s", node.Text(config.Object, "kind"))
		if s.Exec.Path == "" {
			warning.Hint("name its program under exec.path")
		}
		return &Program{Label: label, Run: func(_ context.Context, objects []byte) ([]byte, error) { return objects, nil }}
	}
	// kustomize drops a pair whose value has a "=" in it.
	env := slices.DeleteFunc(slices.Concat(s.Exec.Envs, options.Env), func(pair string) bool {
		name, value, ok := strings.Cut(pair, "=")
		if strings.Contains(value, "=") {
			return rep.Keep(diag.DroppedVariable, at, "%s", name)
		}
		return !ok
	})
	return &Program{Label: label, Path: s.Exec.Path, Run: func(ctx context.Context, objects []byte) ([]byte, error) {
		payer := budget.From(ctx)
		if !payer.Spend(at, treeAndEvents*yamlread.LibraryCost(string(objects))) {
			return nil, payer.Err()
		}
		input, err := wrap(config.Text, objects)
		if err != nil {
			return nil, err
		}
		dir, err := config.Dir(ctx)
		if err != nil {
			return nil, err
		}
		output, err := child.Command{
			Label: label, Path: s.Exec.Path, Args: s.Exec.Args, Dir: dir,
			Env: append(os.Environ(), env...), Stdin: input, Log: options.Log, Budget: payer,
		}.Output(ctx)
		if err != nil {
			return nil, err
		}
		return unwrap(label, output, payer)
	}}
}

// wrap returns the ResourceList that a function reads. With no objects, its one
// item is the configuration.
func wrap(configText, objects []byte) ([]byte, error) {
	configs, err := decode(configText)
	if err != nil {
		return nil, err
	}
	config := annotate(configs[0], "config.kubernetes.io/local-config", "true")
	items := []*yaml.Node{config}
	if len(objects) > 0 {
		items, err = decode(objects)
		if err != nil {
			return nil, err
		}
	}
	for i, item := range items {
		for _, key := range []string{oldIndexKey, indexKey, migrationKey} {
			item = annotate(item, key, strconv.Itoa(i))
		}
		items[i] = annotate(annotate(item, idKey, strconv.Itoa(i+1)), oldIDKey, strconv.Itoa(i+1))
	}
	var nowhere source.Pos
	list := node.With(node.Map(nowhere), "apiVersion", node.String(nowhere, "config.kubernetes.io/v1"))
	list = node.With(list, "kind", node.String(nowhere, "ResourceList"))
	list = node.With(list, "items", node.List(nowhere, items...))
	return encode(node.With(list, "functionConfig", config))
}

// unwrap turns what a function printed, a list or a plain stream, into a stream
// of objects as kustomize has them afterwards: without the protocol's numbers,
// and each with a path.
func unwrap(label string, output []byte, payer *budget.Budget) ([]byte, error) {
	documents, undivided, err := Output{Label: label, Text: output}.Documents(payer)
	if err != nil {
		return nil, err
	}
	var items []*yaml.Node
	for _, document := range documents {
		items = append(items, document.Root)
	}
	if len(items) == 1 && undivided {
		kind := node.Text(items[0], "kind")
		inner := node.Get(items[0], "items")
		if (kind == "ResourceList" || kind == "List") && (inner != nil || node.Get(items[0], "functionConfig") != nil) {
			if !node.IsNull(inner) && !node.IsList(inner) {
				return nil, fmt.Errorf("%s printed items that are %s: expected a list", label, node.Describe(inner))
			}
			items = slices.Clone(node.Items(inner))
		}
	}
	for i, item := range items {
		if !node.IsMap(item) {
			return nil, fmt.Errorf("%s printed %s where an object was expected", label, node.Describe(item))
		}
		// Encoding writes out what aliases share.
		if !payer.Spend(source.Pos{}, growth.Compare(nil, item, payer.Left()).Added) {
			return nil, fmt.Errorf("output of %s: %w", label, payer.Err())
		}
		if reachesAbove(item, item.Line) {
			return nil, diag.Errorf(source.Pos{},
				"%s printed an alias in item %d to an anchor outside that item, which kustomize cannot read", label, i+1).
				Hint("make the function copy the value, or turn off its YAML library's aliases")
		}
		items[i] = settle(item)
	}
	return encode(items...)
}

// reachesAbove reports whether a part of n was written above a line. What an alias stands for is placed at its anchor.
func reachesAbove(n *yaml.Node, line int) bool {
	return source.Of(n).Known() && n.Line < line ||
		slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return reachesAbove(child, line) })
}

func settle(item *yaml.Node) *yaml.Node {
	metadata := node.Get(item, "metadata")
	if metadata != nil && !node.IsMap(metadata) {
		return item // The reader of objects says what it lacks.
	}
	annotations := node.Get(metadata, "annotations")
	for _, key := range []string{indexKey, oldIndexKey, idKey, oldIDKey, migrationKey} {
		annotations = node.Without(annotations, key)
	}
	if annotations != nil {
		item = node.WithPath(item, annotations, "metadata", "annotations")
	}
	name := strings.ToLower(node.Text(item, "kind")) + "_" + node.Text(metadata, "name") + ".yaml"
	file := cmp.Or(node.Text(annotations, pathKey), node.Text(annotations, oldPathKey), path.Join(node.Text(metadata, "namespace"), name))
	return annotate(annotate(item, pathKey, file), oldPathKey, file)
}

// IsPathAnnotation reports whether key is one that every object has after a KRM function.
func IsPathAnnotation(key string) bool { return key == pathKey || key == oldPathKey }

func annotate(object *yaml.Node, key, value string) *yaml.Node {
	text := node.String(source.Pos{}, value)
	text.Style = yaml.SingleQuotedStyle
	if old := node.Get(object, "metadata", "annotations", key); node.IsScalar(old) {
		text.Style = cmp.Or(old.Style, text.Style)
	}
	return node.WithPath(object, text, "metadata", "annotations", key)
}

// decode reads a stream that kply itself printed.
func decode(stream []byte) ([]*yaml.Node, error) {
	var objects []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(stream)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		objects = append(objects, document.Content[0])
	}
}

// encode prints in kyaml's layout.
func encode(documents ...*yaml.Node) ([]byte, error) {
	if len(documents) == 0 {
		return nil, nil
	}
	var stream bytes.Buffer
	encoder := yaml.NewEncoder(&stream)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return stream.Bytes(), err
}
