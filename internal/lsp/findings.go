package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/kply/kply/internal/report"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace/project"
)

// mostBuilds is how many of the clusters and folders that a finding concerns are named.
const mostBuilds = 6

// publish sends the findings of each file that has others than before.
func (f *folder) publish(ctx context.Context) {
	p := f.newPlaces()
	now := map[string][]diagnostic{}
	for uri := range f.published {
		now[uri] = []diagnostic{}
	}
	for _, d := range f.checked.Findings {
		uri, converted := p.diagnostic(d)
		now[uri] = append(now[uri], converted)
	}
	for _, uri := range slices.Sorted(maps.Keys(now)) {
		if !reflect.DeepEqual(now[uri], f.published[uri]) {
			f.client.notify(ctx, "textDocument/publishDiagnostics", publishDiagnosticsParams{uri, now[uri]})
		}
	}
	maps.DeleteFunc(now, func(_ string, all []diagnostic) bool { return len(all) == 0 })
	f.published = now
}

func (p *places) diagnostic(d diag.Diagnostic) (uri string, _ diagnostic) {
	severities := map[diag.Severity]int{
		diag.SeverityError:   severityError,
		diag.SeverityWarning: severityWarning,
		diag.SeverityNote:    severityInformation,
	}
	converted := diagnostic{Severity: severities[d.Severity], Code: string(d.Code), Source: "kply", Message: d.Message}
	at := p.standIn(d)
	if at == d.Location {
		converted.Range = p.token(at, d.EndColumn)
	} else {
		converted.Range = p.token(at, 0)
	}
	if at != d.Location && d.File != "" {
		converted.Message = d.Location.String() + ": " + d.Message
	}
	if d.Hint != "" {
		converted.Message += "\n" + d.Hint
	}
	if len(d.Builds) > 0 {
		converted.Message += "\nin " + report.FirstOf(d.Builds, mostBuilds)
	}
	for _, related := range d.Related {
		if p.exists(related.File) {
			converted.Related = append(converted.Related, relatedInfo{
				location{p.uri(related.File), p.token(related.Location, 0)},
				related.Message,
			})
		}
	}
	return p.uri(at.File), converted
}

// standIn returns where to show a finding: at its place, or if the editor cannot open that,
// at another that it names. What has none is about the whole repository, as kply.yaml is.
func (p *places) standIn(d diag.Diagnostic) source.Location {
	candidates := []source.Location{d.Location}
	for _, entry := range slices.Backward(d.Via) {
		candidates = append(candidates, entry)
	}
	for _, related := range d.Related {
		candidates = append(candidates, related.Location)
	}
	i := slices.IndexFunc(candidates, func(at source.Location) bool { return p.exists(at.File) })
	if i < 0 {
		return source.Location{File: project.FileName}
	}
	return candidates[i]
}

// quickFixes returns those for the findings on some lines of the document.
func (q question) quickFixes(lines textRange) (fixes []codeAction) {
	for _, d := range q.Findings {
		if d.File != q.file || d.Line-1 < lines.Start.Line || d.Line-1 > lines.End.Line {
			continue
		}
		fix, isSure := diag.RespellingOf(d)
		if !isSure {
			continue
		}
		uri, mended := q.diagnostic(d)
		written := q.span(source.Location{File: d.File, Line: d.Line, Column: fix.Column}, utf8.RuneCountInString(fix.Written))
		fixes = append(fixes, codeAction{
			Title: "Write " + fix.Meant, Kind: kindQuickFix, Diagnostics: []diagnostic{mended}, IsPreferred: true,
			Edit: &workspaceEdit{Changes: map[string][]textEdit{uri: {{Range: written, NewText: fix.Meant}}}},
		})
	}
	return fixes
}
