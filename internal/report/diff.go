package report

import (
	"io"

	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
)

// Diff is what differs between two sides.
type Diff struct {
	review.Result
	// Found names the clusters, if kply has found them by itself.
	Found []string
	// DefaultRevision is the old side, if kply has chosen it.
	DefaultRevision string
}

// Write takes Text, Color, Markdown and JSON.
func (d Diff) Write(w io.Writer, format Format) error {
	switch format {
	case Text, Color:
		return write(w, newDiffReport(d).text(paletteOf(format)))
	case Markdown:
		return write(w, newDiffReport(d).markdown())
	case JSON:
		builds := append([]diff.Build{}, d.Builds...)
		return WriteJSON(w, diffJSON{Builds: builds, NotCompared: d.NotCompared, Warnings: d.Warnings, Found: d.Found})
	}
	return unsupported("a diff", format)
}

type diffJSON struct {
	// Builds is never null.
	Builds      []diff.Build         `json:"builds"`
	NotCompared []review.NotCompared `json:"notCompared,omitempty"`
	Warnings    []diag.Diagnostic    `json:"warnings,omitempty"`
	Found       []string             `json:"foundClusters,omitempty"`
}
