package flux

import (
	"strings"

	"github.com/kply/kply/internal/helm/values"

	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// valuesSource is an entry of valuesFrom.
type valuesSource struct {
	reference
	ValuesKey, TargetPath settings.Text
	Optional, Literal     bool
}

// releaseValues merges valuesFrom in order, and values over that.
func (c *Controller) releaseValues(run *gitops.Run, spec releaseSpec) (values.Map, error) {
	inline, err := c.inlineValues(spec.Values)
	errs := []error{err}
	var merged values.Map
	for _, from := range spec.ValuesFrom {
		from.Namespace = settings.Text{}
		from.reference = from.from(run.Id.Namespace, spec.At)
		text, found, err := from.read(run)
		switch {
		case err != nil || !found:
		case from.TargetPath.Value != "":
			// As in Flux, this also writes into those maps and lists of inline that the merge shares with it.
			merged = merged.Overlaid(inline)
			from.Literal = from.Literal && c.since29(run)
			err = c.setTarget(merged, from, text)
		default:
			var over values.Map
			over, err = from.parse(run, text)
			merged = merged.Overlaid(over)
		}
		errs = append(errs, err)
	}
	return merged.Overlaid(inline), errors.Join(errs...)
}

// inlineValues masks what SOPS has encrypted in a HelmRelease itself.
func (c *Controller) inlineValues(written *yaml.Node) (values.Map, error) {
	inline, err := gitops.ValuesOf(written)
	inline.Walk(func(_ []string, v *values.Value) bool {
		if text, _ := v.Data.(string); gitops.IsMasked(text) {
			v.Data = c.maskFor(text)
			v.At = v.At.Public()
		}
		return true
	})
	return inline, err
}

// maskFor returns the mask of an encrypted value, which may be one already.
func (c *Controller) maskFor(encrypted string) string {
	if strings.HasPrefix(encrypted, gitops.Mask) {
		return encrypted
	}
	return c.maskValue(node.String(source.Pos{}, encrypted), true, false, false).Value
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
		err = diag.Errorf(from.ValuesKey.At.Or(from.At), "%s has no key %s", from.reference, from.key()).
			Also(source.Of(object.Node()), "it is defined here")
	}
	return text, false, err
}

func (from valuesSource) parse(run *gitops.Run, text settings.Text) (values.Map, error) {
	if from.isEncrypted(text) {
		return nil, gitops.Lackf(from.At, "the values in %s are encrypted", from.reference).
			Hint("give the Secret in plain text, or with stand-ins, with --given FILE")
	}
	parsed, err := run.ValuesIn(text)
	if err == nil || errors.Is(err, budget.ErrExceeded) {
		return parsed, err
	}
	// The parser's words could quote a value.
	return nil, diag.Errorf(from.At, "%s in %s is not a YAML map", from.key(), from.reference).
		Also(diag.PlaceOf(err).Or(text.At), "it is written here")
}

// setTarget sets the value of an entry that has a targetPath. Flux joins the two with "=", and reads that as helm reads --set.
func (c *Controller) setTarget(into values.Map, from valuesSource, text settings.Text) error {
	setting := values.Setting{Path: from.TargetPath.Value, Text: text.Value, At: text.At, KeyAt: from.TargetPath.At}
	const quotes = `"'`
	switch last := len(text.Value) - 1; {
	case from.isEncrypted(text):
		setting.Text = c.maskFor(text.Value)
		setting.At = text.At.Public()
		setting.Syntax = values.Literal
	case from.Literal:
		setting.Syntax = values.Literal
	case last >= 0 && text.Value[0] == text.Value[last] && strings.ContainsAny(text.Value[:1], quotes):
		setting.Text = strings.Trim(text.Value, quotes)
		setting.Syntax = values.Strings
	}
	if err := into.Set(setting); err != nil {
		return diag.Errorf(from.TargetPath.At, "cannot set this path to %s of %s: %w", from.key(), from.reference, err).
			Also(text.At, "the value is written here")
	}
	return nil
}
