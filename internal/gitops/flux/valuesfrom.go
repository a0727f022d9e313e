package flux

import (
	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// valuesSource is an entry of valuesFrom.
type valuesSource struct {
	reference
	ValuesKey, TargetPath settings.Text
	Optional, Literal     bool
}

// giveValues gives a release the values of a HelmRelease.
func (c *Controller) giveValues(run *gitops.Run, spec releaseSpec, release *chart.Release) (secretValues, error) {
	merged, err := c.releaseValues(run, spec)
	if err != nil {
		return nil, err
	}
	var secrets secretValues
	masked := release.Options
	err = merged.giveTo(&release.Options, func(value any) any {
		secrets = secrets.with(value)
		return value
	})
	if secrets != nil {
		release.HasSecrets, release.Masked = true, &masked
		err = cmp.Or(err, merged.giveTo(&masked, standIn))
	}
	return secrets, diag.At(spec.At, err)
}

// giveTo sets the values of options. show says what helm gets for one from a Secret.
func (v values) giveTo(options *helm.Options, show func(any) any) error {
	shown := mapScalars(map[string]any(v), func(value any) any {
		if h, ok := value.(hidden); ok {
			return show(h.value)
		}
		return value
	})
	text, err := sigsyaml.Marshal(shown)
	options.Values, options.Set = []helm.File{{Name: "values.yaml", Data: text}}, integersIn(shown, "")
	return err
}

// releaseValues merges valuesFrom in order, and values over that.
func (c *Controller) releaseValues(run *gitops.Run, spec releaseSpec) (values, error) {
	inline, err := c.inlineValues(spec.Values)
	errs := []error{err}
	var merged values
	for _, from := range spec.ValuesFrom {
		from.Namespace = settings.Text{}
		from.reference = from.from(run.Id.Namespace, spec.At)
		text, found, err := from.read(run)
		switch {
		case err != nil || !found:
		case from.TargetPath.Value != "":
			// As in Flux, this also writes into those maps and lists of inline that the merge shares with it.
			merged = merged.overlaid(inline)
			err = c.setTarget(run, merged, from, text)
		default:
			var over values
			over, err = from.parse(text, run.Report)
			merged = merged.overlaid(over)
		}
		errs = append(errs, err)
	}
	return merged.overlaid(inline), errors.Join(errs...)
}

func (c *Controller) inlineValues(written *yaml.Node) (values, error) {
	if written == nil || node.IsNull(written) {
		return nil, nil
	}
	if !node.IsMap(written) {
		return nil, diag.Errorf(source.Of(written), "expected a map of values, found %s", node.Describe(written))
	}
	text, err := emit.JSON(nil, written)
	var inline map[string]any
	if err == nil {
		err = sigsyaml.Unmarshal(text, &inline)
	}
	if err != nil {
		return nil, diag.At(source.Of(written), err)
	}
	c.concealed(inline, written)
	return inline, nil
}

func (from valuesSource) isSecret(text settings.Text) bool {
	return from.Kind.Value == secret.Kind || text.At.IsSecret()
}

func (from valuesSource) isEncrypted(text settings.Text) bool {
	return from.Kind.Value == secret.Kind && (gitops.IsMasked(text.Value) || isEncryptedFile(text.Value))
}

func (from valuesSource) key() string { return cmp.Or(from.ValuesKey.Value, "values.yaml") }

// read returns the text that an entry names. An optional one may lack its object, or its key.
func (from valuesSource) read(run *gitops.Run) (text settings.Text, found bool, err error) {
	object, err := from.findData(run)
	if object == nil {
		if err == nil && !from.Optional {
			err = gitops.Lackf(from.At, "nothing renders %s, which holds values", from.reference).Hint("give it with --given FILE")
		}
		return text, false, err
	}
	pairs, err := gitops.DataOf(object)
	for _, pair := range slices.Backward(pairs) {
		if pair.Key.Value == from.key() {
			return pair.Value, true, err
		}
	}
	if err == nil && !from.Optional {
		err = diag.Errorf(from.ValuesKey.At.Or(from.At), "%s has no key %s", from.reference, from.key()).Also(source.Of(object.Node()), "it is defined here")
	}
	return text, false, err
}

func (from valuesSource) parse(text settings.Text, rep *diag.Reporter) (values, error) {
	if from.isEncrypted(text) {
		return nil, gitops.Lackf(from.At, "the values in %s are encrypted", from.reference).Hint("give the Secret in plain text, or with stand-ins, with --given FILE")
	}
	data := []byte(text.Value)
	if err := rep.Spend(from.At, yamlread.LibraryCost(text.Value)); err != nil {
		return nil, err
	}
	var parsed map[string]any
	if sigsyaml.Unmarshal(data, &parsed) != nil { // The parser's words could quote a value.
		return nil, diag.Errorf(from.At, "%s in %s is not a YAML map", from.key(), from.reference).Also(text.At, "it is written here")
	}
	if from.isSecret(text) {
		for key, value := range parsed {
			parsed[key] = mapScalars(value, hide)
		}
	}
	return parsed, nil
}

// setTarget sets the value of an entry that has a targetPath.
func (c *Controller) setTarget(run *gitops.Run, v values, from valuesSource, text settings.Text) error {
	s := setting{path: from.TargetPath.Value, text: text.Value, literal: from.Literal && c.since29(run), wrap: func(value any) any { return value }}
	switch {
	case from.isEncrypted(text):
		s.text, s.literal = c.maskFor(s.text), true
	case from.isSecret(text):
		s.wrap = hide
	}
	if err := s.into(v); err != nil {
		return diag.Errorf(from.TargetPath.At, "cannot set this path to %s of %s: %w", from.key(), from.reference, err).Also(text.At, "the value is written here")
	}
	return nil
}
