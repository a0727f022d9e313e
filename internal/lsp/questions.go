package lsp

import (
	"context"
	"strconv"

	"github.com/kply/kply/internal/inspect"
	"github.com/kply/kply/internal/report"
	"github.com/kply/kply/internal/support/source"
)

func atPosition[R any](s *server, reply func(context.Context, question, source.Location) (R, error)) func(positionParams) (answer, error) {
	return func(params positionParams) (answer, error) {
		uri := params.TextDocument.URI
		return s.folderOf(uri).ask(uri, func(ctx context.Context, q question) (any, error) {
			return reply(ctx, q, q.place(q.file, params.Position))
		})
	}
}

func hoverAt(ctx context.Context, q question, at source.Location) (*hover, error) {
	inspector, err := q.session.Inspector(ctx)
	if err != nil {
		return nil, err
	}
	found, err := inspector.Hover(ctx, at)
	if found == nil {
		return nil, err
	}
	urlOf := func(at source.Location) string {
		if !q.exists(at.File) {
			return ""
		}
		return q.uri(at.File) + "#L" + strconv.Itoa(at.Line)
	}
	return &hover{markup{Kind: "markdown", Value: report.Hover(found, urlOf)}}, nil
}

func definitionsAt(ctx context.Context, q question, at source.Location) ([]location, error) {
	inspector, err := q.session.Inspector(ctx)
	if err != nil {
		return nil, err
	}
	return q.locations(inspector.Definitions(at)), nil
}

func referencesAt(ctx context.Context, q question, at source.Location) ([]location, error) {
	inspector, err := q.session.Inspector(ctx)
	if err != nil {
		return nil, err
	}
	return q.locations(inspector.References(at)), nil
}

func (p *places) locations(spans []inspect.Span) []location {
	all := []location{}
	for _, span := range spans {
		if p.exists(span.File) {
			all = append(all, location{p.uri(span.File), p.span(span.Location, span.Length)})
		}
	}
	return all
}

func completionsAt(ctx context.Context, q question, at source.Location) ([]completionItem, error) {
	completions, err := q.session.Completions(ctx, at)
	items := []completionItem{}
	for _, each := range completions {
		start := source.Location{File: at.File, Line: at.Line, Column: each.Column}
		item := completionItem{
			Label: each.Text, Kind: completionValue, Detail: each.Detail, Documentation: each.Description,
			TextEdit: textEdit{Range: q.span(start, at.Column-each.Column), NewText: each.Text},
		}
		if each.IsKey {
			item.Kind = completionProperty
			item.TextEdit.NewText += ":"
		}
		items = append(items, item)
	}
	return items, err
}
