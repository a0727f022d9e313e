package appset

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// unfilled reports, for check, the parameters that a template asks for and that a row lacks.
type unfilled struct {
	*set
	rows []row
	// names holds the parameters of all rows, once they are asked for.
	names []string
	said  map[source.Pos]bool
}

func (u *unfilled) advise(application *yaml.Node, r row) {
	warn := func(value *yaml.Node, format string, args ...any) *diag.Problem {
		u.said[source.Of(value)] = true
		return u.run.Advice.Warn(diag.UnfilledPlaceholder, source.Of(value), format, args...).Doubted().
			Also(r.at, "the parameters come from here")
	}
	if u.GoTemplate {
		for value := range gitops.ScalarsWith(application, "<no value>") {
			if !u.said[source.Of(value)] {
				warn(value, "the template prints <no value>, for a parameter that is missing").
					Hint(`give every row the parameter, or use dig for a default; ` +
						`goTemplateOptions: ["missingkey=error"] makes this an error`)
			}
		}
		return
	}

	strict := sync.OnceValue(func() []*yaml.Node {
		return slices.Collect(gitops.ScalarsWith(withoutFreeText(application), "{{"))
	})
	for value := range gitops.ScalarsWith(application, "{{") {
		if u.said[source.Of(value)] || secret.Is(value) {
			continue
		}
		for _, name := range placeholdersIn(value.Value) {
			hint := u.hintOn(name)
			if hint != "" || slices.Contains(strict(), value) {
				warn(value, "there is no parameter %s, so the braces stay", name).Hint(cmp.Or(hint, "give every row the parameter"))
				break
			}
		}
	}
}

// withoutFreeText drops the fields in which double braces may be meant for a chart or another program.
func withoutFreeText(n *yaml.Node) *yaml.Node {
	for _, field := range []string{"helm", "plugin", "patches", "commonAnnotations", "info", "annotations"} {
		n = node.Without(n, field)
	}
	// The edit never fails.
	edited, _ := node.Rewrite(n, func(_, value *yaml.Node) (*yaml.Node, error) { return withoutFreeText(value), nil })
	return edited
}

func placeholdersIn(text string) (names []string) {
	for _, part := range strings.Split(text, "{{")[1:] {
		if name, _, isClosed := strings.Cut(part, "}}"); isClosed {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// hintOn returns "" unless there is a sign that a name is meant for a parameter.
func (u *unfilled) hintOn(name string) string {
	if u.names == nil {
		all := map[string]any{}
		for _, r := range u.rows {
			maps.Copy(all, r.parameters)
		}
		u.names = slices.Sorted(maps.Keys(all))
	}
	_, isOfOtherRow := slices.BinarySearch(u.names, name)
	_, isGoSyntax := slices.BinarySearch(u.names, strings.TrimPrefix(name, "."))
	switch {
	case isOfOtherRow:
		return "other rows have it: give it to this one too"
	case isGoSyntax:
		return "leave out the dot, or set goTemplate: true"
	}
	if i := slices.IndexFunc(u.names, func(other string) bool { return diag.IsTypo(name, other) }); i >= 0 {
		return "did you mean " + u.names[i] + "?"
	}
	return ""
}
