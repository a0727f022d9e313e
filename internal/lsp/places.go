package lsp

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/inspect"
	"github.com/kply/kply/internal/support/source"
)

// encoding is what the editor counts columns in. kply counts characters.
type encoding string

const (
	utf8Encoding  encoding = "utf-8"
	utf16Encoding encoding = "utf-16"
	utf32Encoding encoding = "utf-32"
)

// chooseEncoding takes the first that the client offers.
func chooseEncoding(offered []encoding) encoding {
	i := slices.IndexFunc(offered, func(e encoding) bool { return e == utf8Encoding || e == utf16Encoding || e == utf32Encoding })
	if i < 0 {
		return utf16Encoding
	}
	return offered[i]
}

func (e encoding) width(c rune) int {
	switch e {
	case utf8Encoding:
		return utf8.RuneLen(c)
	case utf16Encoding:
		return utf16.RuneLen(c)
	}
	return 1
}

// pathOf returns "" for a document that is no file.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	// On Windows a slash stands before the drive.
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return filepath.Clean(path)
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// places translates between those of the editor and those of one State.
type places struct {
	files    *snapshot.Snapshot
	encoding encoding
	opened   string
	// uris holds those of the open documents by path, as the editor spells them.
	uris  map[string]string
	texts map[string][]string
}

func (f *folder) newPlaces() *places {
	p := &places{
		files:    f.checked.Files,
		encoding: f.client.encoding,
		opened:   f.opened,
		uris:     map[string]string{},
		texts:    map[string][]string{},
	}
	for uri := range f.checked.documents {
		p.uris[f.session.Real(pathOf(uri))] = uri
	}
	return p
}

// uri returns that of a file, which need not exist.
func (p *places) uri(file string) string {
	path := p.files.Abs(file)
	if open := p.uris[path]; open != "" {
		return open
	}
	if rest, isInside := snapshot.Within(p.files.Home(), path); isInside {
		path = filepath.Join(p.opened, rest)
	}
	return uriOf(path)
}

// exists is false for a file in an archive or a revision, which an editor cannot open.
func (p *places) exists(file string) bool { return file != "" && p.files.Resolve(file).IsFile() }

func (p *places) line(file string, number int) []rune {
	if _, isKnown := p.texts[file]; !isKnown {
		p.texts[file] = inspect.Lines(p.files, file)
	}
	if lines := p.texts[file]; 1 <= number && number <= len(lines) {
		return []rune(lines[number-1])
	}
	return nil
}

func (p *places) position(at source.Location) position {
	line := p.line(at.File, at.Line)
	converted := position{Line: max(at.Line-1, 0)}
	for _, c := range line[:min(max(at.Column-1, 0), len(line))] {
		converted.Character += p.encoding.width(c)
	}
	return converted
}

// place is the way back.
func (p *places) place(file string, at position) source.Location {
	converted := source.Location{File: file, Line: max(at.Line, 0) + 1, Column: 1}
	left := at.Character
	for _, c := range p.line(file, converted.Line) {
		left -= p.encoding.width(c)
		if left < 0 {
			break
		}
		converted.Column++
	}
	return converted
}

// span returns the range of some characters from a place on.
func (p *places) span(start source.Location, length int) textRange {
	end := start
	end.Column = max(start.Column, 1) + length
	return textRange{p.position(start), p.position(end)}
}

// token returns the range from a place up to a column, or if that is not known the rest of the line, without its indentation.
func (p *places) token(start source.Location, endColumn int) textRange {
	line := p.line(start.File, start.Line)
	if start.Column == 0 {
		start.Column = len(line) - len([]rune(strings.TrimLeft(string(line), " "))) + 1
	}
	if endColumn == 0 {
		endColumn = len(line) + 1
	}
	return p.span(start, max(endColumn-start.Column, 0))
}
