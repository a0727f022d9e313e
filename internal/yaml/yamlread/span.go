package yamlread

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
)

// A span is YAML text that knows where it was written.
type span struct {
	text string
	// The text starts below line above of file, and is indented there by indent.
	file          *source.File
	above, indent int
	// Without a file, all of the text is at host.
	host source.Pos
}

func wholeFile(f *source.File) span { return span{text: f.Text, file: f} }

// inline returns the text of a string scalar.
func inline(host *yaml.Node, hostFile *source.File) span {
	s := span{text: strings.ReplaceAll(host.Value, "\r\n", "\n"), host: source.Of(host)}
	if hostFile != nil && host.Style&yaml.LiteralStyle != 0 {
		above := host.Line - hostFile.LineBase()
		if indent, ok := indentation(afterLines(hostFile.Text, above), s.text); ok {
			s.file = hostFile
			s.above = above
			s.indent = indent
		}
	}
	return s
}

// indentation says how far the lines of block are indented at the start of
// written. They may not be there at all, since a patch may have changed them.
func indentation(written, block string) (indent int, ok bool) {
	for line := range strings.SplitSeq(block, "\n") {
		var actual string
		actual, written, _ = strings.Cut(written, "\n")
		if line == "" {
			continue
		}
		if !ok {
			indent = len(actual) - len(line)
			ok = true
		}
		if !strings.HasSuffix(actual, line) || len(actual)-len(line) != indent {
			return 0, false
		}
	}
	return indent, ok
}

// pos returns the place of a line and column of the text.
func (s span) pos(line, column int) source.Pos {
	switch {
	case s.file == nil:
		return s.host
	case column == 0:
		return s.file.Pos(s.above+line, 0)
	}
	return s.file.Pos(s.above+line, s.indent+column)
}

// place moves a new tree from lines of the text to lines of the file.
func (s span) place(n *yaml.Node) {
	s.pos(n.Line, n.Column).Stamp(n)
	for _, child := range n.Content {
		s.place(child)
	}
}

// afterLines returns text without its first lines.
func afterLines(text string, lines int) string {
	// Counting is far faster than cutting, and a file may hold many inline patches.
	const stride = 4 << 10
	for len(text) > stride {
		count := strings.Count(text[:stride], "\n")
		if count >= lines {
			break
		}
		text = text[stride:]
		lines -= count
	}
	for ; lines > 0 && text != ""; lines-- {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

func lineAndColumn(text string, offset int) (line, column int) {
	before := text[:offset]
	start := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[start:]) + 1
}
