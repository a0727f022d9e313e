package yamlread

import (
	"errors"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// A piece is the text of one document of a resource file.
type piece struct {
	span
	// unseen means that kustomize would not read it.
	unseen bool
}

// Undivided reports whether kustomize finds no line that separates documents in
// f. Only then does it unwrap a List in place, rather than through JSON.
func Undivided(f *source.File) bool {
	_, rest, found := strings.Cut(f.Text, "\n---")
	return f.Recoded || !found || !strings.Contains(rest, "\n")
}

// split cuts a resource file into documents.
//
// kustomize cuts at each line that starts with "---" and has a line break of
// its own on either side, whatever YAML makes of that line. It reads one
// document from each part. Any other marker is left to its parser, which stops
// there: split cuts at those too, and calls what follows unseen.
func split(s span, rep *diag.Reporter) ([]piece, error) {
	c := cutter{whole: s, rep: rep}
	c.err = rep.Spend(s.pos(1, 1), perLine*int64(strings.Count(s.text, "\n")))
	var errs []error
	partStart := 0
	for start, line := 0, 1; start < len(s.text) && c.err == nil; line++ {
		end := len(s.text)
		if i := strings.IndexByte(s.text[start:], '\n'); i >= 0 {
			end = start + i + 1
		}
		switch text := s.text[start:end]; {
		case text[0] != '-' && text[0] != '.':
		case strings.HasPrefix(text, "---") && start > partStart && strings.HasSuffix(text, "\n"):
			if rest := strings.TrimSpace(text[3:]); rest != "" && rest[0] != '#' && len(errs) < maxErrors {
				errs = append(errs, diag.Errorf(s.pos(line, 1), "only a comment may follow --- on its line").
					Hint("move the rest to the next line, or indent this line if it is part of a string"))
			}
			c.cut(start)
			c.start = end
			c.above = line
			c.unseen = false
			partStart = end
		case isMarker(text, "---") && start > partStart && hasContent(s.text[partStart:start]):
			c.cut(start)
			c.start = start
			c.above = line - 1
			c.unseen = true
		case isMarker(text, "..."):
			c.cut(end)
			c.start = end
			c.above = line
			c.unseen = true
		}
		start = end
	}
	c.cut(len(s.text))
	if c.err != nil {
		return nil, c.err
	}
	if errs != nil {
		// The pieces on both sides of such a line would only give false errors.
		return nil, errors.Join(errs...)
	}
	return c.pieces, nil
}

// A cutter collects pieces, and pays for them. The next one begins at start, below line above.
type cutter struct {
	whole        span
	pieces       []piece
	start, above int
	unseen       bool
	rep          *diag.Reporter
	err          error
}

func (c *cutter) cut(end int) {
	p := piece{c.whole, c.unseen}
	p.text = p.text[c.start:end]
	p.above += c.above
	if strings.TrimLeft(p.text, " \n") != "" && (!p.unseen || hasContent(p.text)) {
		c.pieces = append(c.pieces, p)
		c.err = c.rep.Spend(c.whole.pos(1, 1), perDocument)
	}
}

// firstDocument cuts s before the marker that ends its first document, and
// returns the line of that marker, or 0 if there is none.
func firstDocument(s span) (first span, endLine int) {
	size := 0
	begun := false
	for line := range strings.Lines(s.text) {
		endLine++
		if begun && (isMarker(line, "---") || isMarker(line, "...")) {
			s.text = s.text[:size]
			return s, endLine
		}
		begun = begun || isMarker(line, "---") || hasContent(line)
		size += len(line)
	}
	return s, 0
}

// isMarker reports whether a line starts with a marker that YAML takes as one.
func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n')
}

// hasContent reports whether text holds more than comments, directives and markers.
func hasContent(text string) bool {
	for line := range strings.Lines(text) {
		if line[0] == '%' {
			continue
		}
		if isMarker(line, "---") || isMarker(line, "...") {
			line = line[3:]
		}
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return true
		}
	}
	return false
}
