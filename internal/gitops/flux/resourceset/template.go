package resourceset

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// template is an item of resources, or a resourcesTemplate.
type template struct {
	text settings.Text
	step resource.Step
	// written is the item, which has been printed to get the text. For a resourcesTemplate it is nil, and lines holds those of the text.
	written *yaml.Node
	lines   []string
	// secrets holds what it has from Secrets, for secret.Carried.
	secrets []*yaml.Node
}

func (g *generator) templatesOf(number int, s step) ([]template, error) {
	var all []template
	for _, item := range s.Resources {
		at := source.Of(item)
		if !node.IsMap(item) {
			return nil, diag.Errorf(at, "expected a Kubernetes object, found %s", node.Describe(item))
		}
		text, err := emit.Append(nil, item, g.run.Report.Fork())
		if err != nil {
			return nil, diag.At(at, err)
		}
		all = append(all, template{
			text: settings.Text{Value: string(text), At: at}, step: resource.Step{Action: "resources", At: at}, written: item,
		})
	}
	if text := s.ResourcesTemplate; text.Value != "" {
		all = append(all, g.wholeTemplate(text, number))
	}
	return all, nil
}

func (g *generator) wholeTemplate(text settings.Text, number int) template {
	t := template{text: text, lines: strings.Split(text.Value, "\n")}
	if text.At.IsSecret() {
		for _, piece := range g.run.Report.WithheldIn(text.Value) {
			t.secrets = append(t.secrets, secret.Spellings(piece)...)
		}
	}
	t.text.At, t.text.Style = g.startOf(text, number)
	t.step = resource.Step{Action: "resourcesTemplate", At: t.text.At}
	// Where it is known which pieces are secret, the others stay in sight.
	if t.secrets == nil {
		t.text.At = t.text.At.AsSecretAs(text.At)
	}
	return t
}

// startOf returns where the resourcesTemplate of a step is written, and whether that is line by line.
// One with a variable in it has the place of that, so its key is asked too.
func (g *generator) startOf(text settings.Text, number int) (source.Pos, yaml.Style) {
	const key = "resourcesTemplate"
	holder := node.Get(g.run.Definition.Node(), "spec")
	if len(g.Steps) > 0 {
		holder = node.Items(node.Get(holder, "steps"))[number]
	}
	keyAt := source.Of(holder.Content[node.Index(holder, key)-1])
	for _, at := range []source.Pos{text.At.Public(), keyAt.Public()} {
		file := g.run.Files().File(at)
		if file == nil {
			continue
		}
		lines := file.Lines()
		line := g.run.Files().Locate(at).Line
		if line > 0 && line <= len(lines) && strings.Contains(lines[line-1], key+": |") {
			return file.Pos(line, 0), yaml.LiteralStyle
		}
	}
	return keyAt.Public(), 0
}

// execute returns the objects that a template gives for an input.
func (g *generator) execute(t template, in *input) ([]*yaml.Node, error) {
	if err := in.prepare(g.run); err != nil {
		return nil, err
	}
	data := in.data
	output, err := g.templates.Execute(t.text, nil,
		gotemplate.Library{"inputs": gotemplate.Constant(func() map[string]any { return data })})
	if output.HasChangedRow {
		in.data = nil
	}
	if err != nil {
		return nil, t.explained(err)
	}
	if err := g.run.Report.Spend(t.text.At, budget.PerByte*int64(len(output.Text))); err != nil {
		return nil, err
	}

	// Messages point at the template, so the text is in no file of theirs.
	private := new(source.Set)
	p := placer{template: t, input: in, file: private.Add("", output.Text), lineMap: output.Lines.Lines()}
	documents, err := yamlread.AsKubernetes(p.file, new(diag.Reporter).Spending(g.run.Report.Budget()))
	if errors.Is(err, budget.ErrExceeded) {
		return nil, g.run.Report.Budget().Err()
	}
	if failure, failed := errors.AsType[*diag.Error](diag.Resolve(private, err)); failed {
		first := failure.Diagnostics[0]
		return nil, diag.Errorf(p.placeOfLine(first.Line), "in what this template prints, on line %d: %s", first.Line, first.Message).
			Hint(first.Hint)
	}
	secrets := node.List(source.Pos{}, slices.Concat(t.secrets, in.secrets)...)
	for i, document := range documents {
		documents[i] = secret.Carried(secrets, p.placed(document))
	}
	return t.objectsAmong(documents)
}

// explained moves an error to the field of an item that it is about, and tells when kply only lacks an id.
func (t template) explained(err error) error {
	at := diag.PlaceOf(err).Or(t.text.At)
	if _, rest, hasAction := strings.Cut(err.Error(), "at <"); hasAction && t.written != nil {
		action, _, _ := strings.Cut(rest, ">: ")
		for value := range gitops.ScalarsWith(t.written, action) {
			at = source.Of(value)
			break
		}
	}
	if strings.HasSuffix(err.Error(), `no entry for key "id"`) {
		return gitops.Lackf(at, "only the operator knows the id of this input").
			Hint("use a field that the input has, or supply a provider with --given FILE, with its status.exportedInputs")
	}
	if at == diag.PlaceOf(err) || gitops.OnlyLacks(err) {
		return err
	}
	return diag.Errorf(at, "%s", err.Error())
}

// objectsAmong opens lists, and refuses what is no object.
func (t template) objectsAmong(documents []*yaml.Node) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for _, document := range documents {
		if items := node.Get(document, "items"); node.IsList(items) && t.written == nil {
			roots = append(roots, items.Content...)
		} else {
			roots = append(roots, document)
		}
	}
	for _, root := range roots {
		if node.Text(root, "apiVersion") == "" || node.Text(root, "kind") == "" || node.Text(root, "metadata", "name") == "" {
			return nil, diag.Errorf(source.Of(root), "expected an object with an apiVersion, a kind and a metadata.name")
		}
	}
	return roots, nil
}
