package transformers

import (
	"cmp"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
)

// selectTargets returns the slots that a patch's target picks, and warns if there are none.
func selectTargets(m *resmap.ResMap, target *settings.Selector) ([]int, error) {
	selector, err := resmap.NewSelector(target)
	if err != nil {
		return nil, err
	}
	slots, err := m.Select(selector)
	if err == nil && len(slots) == 0 {
		warnUnmatched(m, diag.UnmatchedPatch, target)
	}
	return slots, err
}

func warnUnmatched(m *resmap.ResMap, code diag.Code, s *settings.Selector) {
	text := describeTarget(s.Target, s.LabelSelector, s.AnnotationSelector)
	problem := m.Report.Warn(code, targetPos(s.Target).Or(s.At), "%s", text)
	if strings.Contains(s.Version.Value, "/") || strings.Contains(s.Group.Value, "/") {
		problem.Hint("give group and version, each on its own")
	}
	if s.Name.Value != "" || s.LabelSelector.Value+s.AnnotationSelector.Value == "" {
		m.Suggest(problem, idOf(s.Target))
	}
}

// targetPos returns the place of the part of a target that is most often wrong.
func targetPos(t settings.Target) source.Pos { return t.Name.At.Or(t.Kind.At) }

func describeTarget(t settings.Target, selectors ...settings.Text) string {
	var parts []string
	add := func(label string, text settings.Text) {
		if text.Value != "" {
			parts = append(parts, label+" "+text.Value)
		}
	}
	add("group", t.Group)
	add("version", t.Version)
	add("kind", t.Kind)
	add("name", t.Name)
	add("namespace", t.Namespace)
	for _, selector := range selectors {
		add("selector", selector)
	}
	return cmp.Or(strings.Join(parts, ", "), "any object")
}
