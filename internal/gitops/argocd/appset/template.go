package appset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops/gotemplates"
	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// maxFilled bounds one string in the default syntax.
const maxFilled = 4 << 20

// templates expands the strings of one ApplicationSet.
type templates struct {
	report *diag.Reporter
	// goTemplates is nil for the default syntax.
	goTemplates *gotemplates.Runner
}

func newTemplates(ctx context.Context, spec setSpec, rep *diag.Reporter) (*templates, error) {
	t := &templates{report: rep}
	if !spec.GoTemplate {
		return t, nil
	}
	var missingKey string
	for _, option := range spec.GoTemplateOptions {
		if !slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option.Value) {
			return nil, diag.Errorf(option.At, "expected missingkey=error, missingkey=zero or missingkey=default, found %q", option.Value)
		}
		missingKey = strings.TrimPrefix(option.Value, "missingkey=")
	}
	t.goTemplates = gotemplates.New(ctx, gotemplate.Dialect{Functions: functions(), MissingKey: missingKey}, rep)
	return t, nil
}

// expand fills one string. The result keeps its position.
func (t *templates) expand(text settings.Text, p parameters) (_ settings.Text, err error) {
	switch {
	case !strings.Contains(text.Value, "{{"):
		return text, nil
	case t.goTemplates != nil:
		var output gotemplates.Output
		output, err = t.goTemplates.Execute(text, p, nil)
		text.Value = output.Text
	default:
		text.Value, err = fillPlaceholders(text.Value, p)
	}
	if err != nil {
		return text, diag.At(text.At, err)
	}
	return text, t.report.Spend(text.At, int64(len(text.Value)))
}

// fillPlaceholders is the default syntax. A name that is not a string's stays as it is written.
func fillPlaceholders(text string, p parameters) (string, error) {
	hasPlaceholder := func(line string) bool {
		_, rest, _ := strings.Cut(line, "{{")
		return strings.Contains(rest, "}}")
	}
	if !slices.ContainsFunc(strings.Split(text, "\n"), hasPlaceholder) {
		return text, nil
	}
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "{{")
		name, after, closed := strings.Cut(rest, "}}")
		value, known := p[strings.TrimSpace(name)].(string)
		switch {
		case !opened:
			return out.String() + before, nil
		case !closed:
			return "", errors.New("a {{ has no }}")
		case !known || strings.TrimSpace(name) == "":
			value = "{{" + name + "}}"
		}
		out.WriteString(before + value)
		if out.Len() > maxFilled {
			return "", fmt.Errorf("the template makes a string of more than %d MiB", maxFilled>>20)
		}
		text = after
	}
}

// expandTree fills each string by itself, keys included, and drops the keys that
// are null. If n is a generator, under is its kind. With no parameters, nothing is filled.
func (t *templates) expandTree(n *yaml.Node, under string, p parameters) (*yaml.Node, error) {
	switch {
	case len(p) == 0:
		return n, nil
	case node.IsScalar(n):
		return t.expandScalar(n, p)
	case node.IsList(n):
		return node.Rewrite(n, func(_, item *yaml.Node) (*yaml.Node, error) { return t.expandTree(item, under, p) })
	}
	content := make([]*yaml.Node, 0, len(n.Content))
	places := map[string]int{}
	for key, value := range node.Entries(n) {
		if node.IsNull(value) {
			continue
		}
		filledKey, err := t.expandScalar(key, p)
		// A generator fills its values itself, with its own rows.
		if isOwn := key.Value == "values" && (under == "git" || under == "clusters"); err == nil && !isOwn {
			value, err = t.expandTree(value, kindUnder(under, key.Value), p)
		}
		if err != nil {
			return nil, err
		}
		if i, taken := places[filledKey.Value]; taken {
			return nil, diag.Errorf(source.Of(key), "two keys are the same once they are filled, and Argo CD keeps either").
				Also(source.Of(content[i]), "the other one is here")
		}
		places[filledKey.Value] = len(content)
		content = append(content, filledKey, value)
	}
	return node.WithContent(n, content), nil
}

// kindUnder follows the way from a matrix or a merge to the generators in it.
func kindUnder(parent, key string) string {
	if parent == "generators" || key == "generators" && (parent == "matrix" || parent == "merge") {
		return key
	}
	return ""
}

func (t *templates) expandScalar(n *yaml.Node, p parameters) (*yaml.Node, error) {
	text, err := t.expand(settings.Text{Value: n.Value, At: source.Of(n), Style: n.Style}, p)
	if err != nil || text.Value == n.Value {
		return n, err
	}
	// In quotes, whatever a parameter holds stays a string.
	text.Style = yaml.DoubleQuotedStyle
	return text.Node(), nil
}
