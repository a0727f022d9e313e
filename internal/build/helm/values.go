package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/values"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// valuesFile is one that kustomize gives helm.
type valuesFile struct {
	file
	// shownAs is what messages call it. If it was made from a tree, that is written.
	shownAs string
	written *yaml.Node
}

// readValues makes the files for helm: first the values file with the inline
// values worked in, then the additional ones.
func (r *Prepared) readValues() error {
	first, err := r.firstValues()
	if err != nil {
		return err
	}
	r.files = []valuesFile{first}
	for _, path := range r.chart.AdditionalValuesFiles {
		data, name, err := r.chart.ReadFile(path)
		if err != nil {
			return err
		}
		r.chart.warnIfNotYetPulled(path)
		r.files = append(r.files, valuesFile{file: file{filepath.Base(path.Value), data}, shownAs: name})
	}
	r.values, err = r.mergedValues()
	if r.renderer.Program != nil {
		return nil // It has its own words for what it cannot read.
	}
	return err
}

// mergedValues reads the files as helm does.
func (r *Prepared) mergedValues() (values.Map, error) {
	merged := values.Map{}
	for _, each := range r.files {
		over, err := r.chart.valuesIn(each)
		if err != nil {
			return nil, err
		}
		merged = merged.Overlaid(over)
	}
	return merged, nil
}

func (c Chart) valuesIn(f valuesFile) (values.Map, error) {
	if f.shownAs == "" {
		text, err := sigsyaml.YAMLToJSON(f.data)
		if err != nil {
			return nil, err
		}
		return values.OfJSON(text, f.written)
	}
	text, err := yamlread.Decode(c.Files, f.shownAs, slices.Clone(f.data))
	if err != nil {
		return nil, err
	}
	return cmp.Or(c.Cluster.Helm, engine.Helm4).ReadValues(text, c.Report.Fork()) // The warnings are about kustomize.
}

// warnIfNotYetPulled points out a file that kustomize finds only on its second
// run: it checks these files before it pulls any chart.
func (c Chart) warnIfNotYetPulled(path settings.Text) {
	if pulled, _ := c.Reads.InPulled(c.Absolute(path.Value)); pulled != nil {
		c.Report.Warn(diag.NotPortable, path.At, "it looks for additionalValuesFiles before it pulls the chart").
			Hint("name the file under valuesFile, or copy it out of the chart")
	}
}

func (r *Prepared) firstValues() (first valuesFile, err error) {
	c := r.chart
	first.name = chartfiles.Values
	path := c.ValuesFile
	if path.Value == "" {
		path = settings.Text{Value: filepath.Join(r.home, chartfiles.Values), At: c.Name.At}
		if inside, err := filepath.Rel(c.Root, path.Value); err == nil {
			path.Value = inside
		}
	}
	if c.ValuesInline == nil || len(c.ValuesInline.Content) == 0 {
		first.data, first.shownAs, err = c.ReadFile(path)
		return first, err
	}
	first.written, err = c.inlineValues()
	if err == nil && c.ValuesMerge.Value != "replace" {
		first.written, err = r.mergedWith(path, first.written)
	}
	if err != nil {
		return first, err
	}
	var plain map[string]any
	if first.written != nil && first.written.Decode(&plain) != nil {
		return first, errors.New("values have a repeated key, or one that is not a scalar")
	}
	first.data, err = sigsyaml.Marshal(plain)
	if err != nil {
		return first, errors.New("values have a key that is not a string, or a number that JSON lacks")
	}
	return first, nil
}

// mergedWith merges the inline values and those of a file.
func (r *Prepared) mergedWith(path settings.Text, inline *yaml.Node) (*yaml.Node, error) {
	c := r.chart
	data, name, err := c.ReadFile(path)
	if err != nil {
		return nil, err
	}
	written, err := c.parseValues(name, data)
	if err != nil {
		return nil, diag.Via(path.At, err)
	}
	base, over := written, inline
	if c.ValuesMerge.Value == "merge" {
		base, over = inline, written
	}
	merged, err := overlay(base, over)
	if err != nil {
		return nil, err
	}
	// The nulls of the chart's own file are its defaults, which helm reads by itself.
	if c.ValuesFile.Value != "" {
		merged = r.keepNulls(merged, written)
	}
	return r.keepNulls(merged, inline), nil
}

// inlineValues returns valuesInline as it is after kustomize's round trip through JSON.
func (c Chart) inlineValues() (*yaml.Node, error) {
	if !c.FromPlugin {
		return yamlread.AsYAML11(c.ValuesInline, new(diag.Reporter)) // Its repeated keys were reported with the kustomization's.
	}
	text, err := emit.JSON(nil, c.ValuesInline)
	if err != nil {
		return nil, err
	}
	var values any
	var tree yaml.Node
	if err := errors.Join(json.Unmarshal(text, &values), tree.Encode(values)); err != nil {
		return nil, err
	}
	return node.Relocated(&tree, source.Of(c.ValuesInline)), nil
}

// parseValues reads a values file for a merge. As in kustomize its aliases stay,
// for overlay to drop.
func (c Chart) parseValues(name string, data []byte) (*yaml.Node, error) {
	// Values are often secret, so messages get the lines' numbers only.
	places := c.Files.AddUnquoted(name, len(data))
	// It is read twice, and written through the library's events.
	const copies = 3
	if err := c.Report.Spend(places.Pos(1, 1), copies*yamlread.LibraryCost(string(data))); err != nil {
		return nil, err
	}
	private := new(source.Set)
	file, err := yamlread.Decode(private, name, slices.Clone(data))
	var expanded []*yaml.Node
	if err == nil {
		expanded, err = yamlread.Documents(file, new(diag.Reporter).Spending(budget.New(budget.Aside)))
	}
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil || err != nil {
		if failure, ok := errors.AsType[*diag.Error](diag.Resolve(private, err)); ok {
			first := failure.Diagnostics[0]
			return nil, diag.Errorf(places.Pos(first.Line, first.Column), "%s", first.Message)
		}
		return nil, diag.Errorf(places.Pos(0, 0), "values are not valid YAML")
	}
	if len(document.Content) == 0 {
		return nil, diag.Errorf(places.Pos(0, 0), "cannot merge valuesInline into an empty values file").
			Hint("write {} in it, or set valuesMerge: replace")
	}
	values := document.Content[0]
	place(values, places)
	if !c.keepsAliasQuirk(values) {
		return node.Relocated(expanded[0], places.Pos(0, 0)), nil
	}
	return values, nil
}

func place(n *yaml.Node, file *source.File) {
	file.Pos(n.Line, n.Column).Stamp(n)
	for _, child := range n.Content {
		place(child, file)
	}
}

// keepsAliasQuirk warns of each alias that overlay drops, unless they are to be expanded.
func (c Chart) keepsAliasQuirk(values *yaml.Node) bool {
	for key, value := range node.Entries(values) {
		if value.Kind == yaml.AliasNode && !c.Report.Keep(diag.DroppedAlias, source.Of(value), "%s", key.Value) {
			return false
		}
		if !c.keepsAliasQuirk(value) {
			return false
		}
	}
	return true
}

// overlay merges over into base as kustomize merges with no schema: maps by key,
// and anything else whole. A null in over removes a key, as does a key with no
// value in base. Either may be nil, and so may the result.
func overlay(base, over *yaml.Node) (*yaml.Node, error) {
	switch {
	case over != nil && node.IsNull(over), over == nil && base.Value == "" && node.IsNull(base):
		return nil, nil
	case over != nil && node.IsNull(base):
		base = over
	}
	switch {
	case base.Kind == yaml.AliasNode:
		return nil, nil
	case over != nil && over.Kind != base.Kind:
		return nil, diag.Errorf(source.Of(over), "cannot merge %s into %s", node.Describe(over), node.Describe(base)).
			Also(source.Of(base), "the other value is here")
	case over != nil && !node.IsMap(over):
		return over, nil
	case !node.IsMap(base):
		return base, nil
	}
	switch directive := node.Get(over, "$patch"); node.Text(directive) {
	case "delete":
		return nil, nil
	case "replace":
		base = over
	case "merge", "":
	default:
		return nil, diag.Errorf(source.Of(directive), "expected merge, replace or delete for $patch")
	}
	if base == over {
		base = node.Without(base, "$patch")
	}
	return overlayMaps(base, node.Without(over, "$patch"))
}

func overlayMaps(base, over *yaml.Node) (*yaml.Node, error) {
	var content []*yaml.Node
	add := func(key, under, value *yaml.Node) error {
		merged, err := overlay(under, value)
		if merged != nil {
			content = append(content, key, merged)
		}
		return err
	}
	var problems []error
	for key, value := range node.Entries(base) {
		problems = append(problems, add(key, value, node.Get(over, key.Value)))
	}
	for key, value := range node.Entries(over) {
		if node.Index(base, key.Value) < 0 && node.Get(over, key.Value) == value {
			problems = append(problems, add(key, nil, value))
		}
	}
	return node.WithContent(base, content), errors.Join(problems...)
}
