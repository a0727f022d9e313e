package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// expression matches one that Flux substitutes, as far as its end is plain, or the $$ that escapes one.
var expression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$|\$\{#?(\w+)[^${}]*\}?`) })

// mention is a variable in a text.
type mention struct {
	name string
	Span
}

func mentionsOn(line string, at source.Location) (all []mention) {
	for _, match := range expression().FindAllStringSubmatchIndex(line, -1) {
		if match[2] < 0 {
			continue
		}
		at.Column = utf8.RuneCountInString(line[:match[0]]) + 1
		all = append(all, mention{line[match[2]:match[3]], Span{Location: at, Length: utf8.RuneCountInString(line[match[0]:match[1]])}})
	}
	return all
}

// filesOf returns those in which a variable is used.
func (in *Inspector) filesOf(s gitops.Substitution) (names []string) {
	for _, use := range s.Uses {
		names = append(names, cmp.Or(in.evaluation.Texts().ContentOf(use), in.locate(use).File))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func substitutionsOf(u user) []gitops.Substitution {
	if u.Unit == nil {
		return nil
	}
	return u.Unit.Substitutions
}

// variableOutcomes returns nil unless a unit substitutes a variable at a place.
func (in *Inspector) variableOutcomes(at source.Location, users []user) (outcomes []outcome) {
	for _, m := range mentionsOn(lineAt(Lines(in.files, at.File), at.Line), at) {
		if at.Column < m.Column || at.Column >= m.Column+m.Length {
			continue
		}
		for _, u := range users {
			for _, s := range substitutionsOf(u) {
				if s.Name == m.name && slices.Contains(in.filesOf(s), at.File) {
					outcomes = append(outcomes, outcome{name: "${" + s.Name + "}", text: in.shownValue(s), setAt: in.locate(s.At), user: u})
				}
			}
		}
	}
	return outcomes
}

// shownValue also hides one that goes into a Secret somewhere else.
func (in *Inspector) shownValue(s gitops.Substitution) string {
	switch {
	case !s.At.Known():
		return ""
	case s.At.IsSecret() || in.evaluation.Texts().IsConcealed(s.At):
		return diag.Hidden
	}
	return cmp.Or(s.Value, `""`)
}

// variableLinks lead from each use of a variable to the line that gives its value.
func (in *Inspector) variableLinks(users []user) (links []link) {
	mentions := map[string][]mention{}
	mentionsIn := func(file string) []mention {
		if _, isKnown := mentions[file]; !isKnown {
			for i, line := range Lines(in.files, file) {
				mentions[file] = append(mentions[file], mentionsOn(line, source.Location{File: file, Line: i + 1})...)
			}
		}
		return mentions[file]
	}
	for _, u := range users {
		for _, s := range substitutionsOf(u) {
			given := in.locate(s.At)
			for _, file := range in.filesOf(s) {
				for _, m := range mentionsIn(file) {
					if m.name == s.Name && given.Line > 0 {
						links = append(links, link{use: extent{Span: m.Span}, declaration: linesFrom(given, given.Line)})
					}
				}
			}
		}
	}
	return links
}
