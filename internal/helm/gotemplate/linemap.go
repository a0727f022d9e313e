package gotemplate

import (
	"sort"
	"strings"
	"text/template/parse"
)

// LineMap says where in a template each line of its output came from.
type LineMap struct {
	template, output string
	spans            []span
}

// span is what one node has printed: from an offset of the output up to the next span.
type span struct {
	offset int
	from   parse.Pos
	// isText means that it is a copy of the template.
	isText bool
}

const memoryPerSpan = 96

func (m *LineMap) add(offset int, node parse.Node) {
	m.spans = append(m.spans, span{offset, node.Position(), node.Type() == parse.NodeText})
}

// Lines returns, for each line of the output from the first on, the line of the template that
// printed its first character which is not blank. What another template prints belongs to the action that calls it.
func (m *LineMap) Lines() []int {
	starts := make([]int, 0, strings.Count(m.template, "\n")+1)
	offset := 0
	for line := range strings.Lines(m.template) {
		starts = append(starts, offset)
		offset += len(line)
	}
	lines := make([]int, 0, strings.Count(m.output, "\n")+1)
	offset = 0
	current, number := 0, 0
	for line := range strings.Lines(m.output) {
		first := offset + min(len(line)-len(strings.TrimLeft(line, " ")), len(line)-1)
		offset += len(line)
		for current+1 < len(m.spans) && m.spans[current+1].offset <= first {
			current++
		}
		s := m.spans[current]
		from := int(s.from)
		if s.isText {
			from += first - s.offset
		}
		// Most lines follow the one before.
		number++
		if number >= len(starts) || from < starts[number-1] || from >= starts[number] {
			number = sort.SearchInts(starts, from+1)
		}
		lines = append(lines, number)
	}
	return lines
}
