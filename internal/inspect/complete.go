package inspect

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/support/source"
)

// Completion is a key or a value that a chart takes at some place.
type Completion struct {
	// Text is YAML, and replaces the line from Column up to the place.
	Text   string
	Column int
	IsKey  bool
	// Detail is its default or its type, and Description what the chart says of it.
	Detail, Description string
}

// Completions returns what may be written at a place in the values of a release.
func (s *Session) Completions(ctx context.Context, at source.Location) ([]Completion, error) {
	lines := Lines(s.state.Files, at.File)
	line := []rune(lineAt(lines, at.Line))
	typed := outlineOf(string(line[:min(max(at.Column-1, 0), len(line))]))
	if strings.Contains(typed.rest, "#") {
		return nil, nil
	}
	path, isValues := valuesPath(at, lines, keysAbove(lines, at.Line, typed))
	if !isValues {
		return nil, nil
	}
	in, err := s.inspectorOf(ctx, s.withoutLine(at, lines))
	if err != nil {
		return nil, err
	}

	offers := map[string]helm.Offer{}
	for _, chart := range slices.Backward(in.chartsAt(at)) {
		maps.Copy(offers, chart.Offers(path))
	}
	column := at.Column - utf8.RuneCountInString(typed.rest)
	if typed.key != "" {
		return valueCompletions(offers[typed.key], column), nil
	}
	var all []Completion
	for _, key := range slices.Sorted(maps.Keys(offers)) {
		offer := offers[key]
		all = append(all, Completion{
			Text: asYAML(key), Column: column, IsKey: true,
			Detail: detailOf(offer), Description: cmp.Or(offer.Description, in.commentOn(offer.Default)),
		})
	}
	return all, nil
}

// withoutLine returns the sound texts, with the line that is being typed left empty. Even where that is YAML, it is seldom a value yet.
func (s *Session) withoutLine(at source.Location, lines []string) map[string]string {
	texts := s.soundTexts()
	if at.Line > len(lines) {
		return texts
	}
	lines = slices.Clone(lines)
	lines[at.Line-1] = ""
	if text := strings.Join(lines, "\n"); isYAML([]byte(text)) {
		texts[s.state.Files.Abs(at.File)] = text
	}
	return texts
}

// valuesPath returns the end of a path that lies in the values of a release, if any does.
func valuesPath(at source.Location, lines, path []string) ([]string, bool) {
	if len(path) >= 2 && (path[0] == "data" || path[0] == "stringData") && isObject(lines, at.Line) {
		return path[2:], true
	}
	start := slices.IndexFunc(path, func(key string) bool { return key == "values" || key == "valuesObject" || key == "valuesInline" })
	if isObject(lines, at.Line) || start >= 0 && path[start] == "valuesInline" {
		return path[start+1:], start >= 0
	}
	isOfChart := filepath.Base(at.File) == chartfiles.Metadata ||
		slices.Contains(strings.Split(filepath.ToSlash(at.File), "/"), "templates")
	return path, discover.IsYAML(at.File) && !isOfChart && !isKustomization(at.File)
}

// isObject tells a manifest from a file of values, which may have a key kind too.
func isObject(lines []string, number int) bool {
	first, last := documentAround(lines, number)
	has := func(key string) bool {
		return slices.ContainsFunc(lines[min(first-1, len(lines)):min(last, len(lines))],
			func(line string) bool { return strings.HasPrefix(line, key) })
	}
	return has("apiVersion:") && has("kind:")
}

// chartsAt returns those of the releases that the document at a place defines or gives values to.
func (in *Inspector) chartsAt(at source.Location) (charts []*helm.Chart) {
	at, _ = in.sound(at)
	first, last := documentAround(Lines(in.files, at.File), at.Line)
	inDocument := in.newFinder(at.File, func(line int) bool { return first <= line && line <= last })
	isReader := in.readerOf(at.File)
	for _, u := range in.all() {
		if len(u.Loaded) > 0 && (isReader(u.Target) || inDocument.feeds(u.Target)) {
			charts = append(charts, u.Loaded...)
		}
	}
	return charts
}

func valueCompletions(offer helm.Offer, column int) (all []Completion) {
	choices := slices.Clone(offer.Choices)
	isSwitch := offer.Type == "boolean"
	if offer.Default != nil && offer.Default.IsLeaf() {
		_, isBool := offer.Default.Data.(bool)
		isSwitch = isSwitch || isBool
		choices = append(choices, offer.Default.Plain(nil))
	}
	if isSwitch {
		choices = append(choices, true, false)
	}
	for _, choice := range choices {
		text := asYAML(choice)
		isListed := slices.ContainsFunc(all, func(c Completion) bool { return c.Text == text })
		if !isListed && !strings.Contains(text, "\n") {
			all = append(all, Completion{Text: text, Column: column})
		}
	}
	return all
}

func detailOf(offer helm.Offer) string {
	if offer.Default == nil || !offer.Default.IsLeaf() {
		return offer.Type
	}
	firstLine, _, _ := strings.Cut(asYAML(offer.Default.Plain(nil)), "\n")
	return "default: " + firstLine
}

// commentOn returns the comment above a default, which is how most charts describe it.
func (in *Inspector) commentOn(value *values.Value) string {
	if value == nil {
		return ""
	}
	file := in.evaluation.Texts().File(value.KeyAt)
	if file == nil {
		return ""
	}
	lines := file.Lines()
	var comment []string
	for number := in.locate(value.KeyAt).Line - 1; number >= 1; number-- {
		line := strings.TrimSpace(lineAt(lines, number))
		if !strings.HasPrefix(line, "#") {
			break
		}
		comment = append(comment, strings.TrimPrefix(strings.TrimLeft(line, "# "), "-- "))
	}
	slices.Reverse(comment)
	return strings.TrimSpace(strings.Join(comment, "\n"))
}
