package yamledit

import (
	"strings"
	"unicode/utf8"
)

const (
	// breaks holds what ends a line in YAML 1.1.
	breaks = "\r\n\u0085\u2028\u2029"
	blanks = " \t" + breaks
)

// lines is a text with its line endings as they were written. Its methods take
// and return offsets.
type lines string

func (t lines) slice(from, to int) string { return string(t[min(from, to):to]) }

func (t lines) has(at int, prefix string) bool { return strings.HasPrefix(string(t[at:]), prefix) }

// skip passes any of the characters.
func (t lines) skip(at int, characters string) int {
	return len(t) - len(strings.TrimLeft(string(t[at:]), characters))
}

// find goes to the first of the characters, or to the end.
func (t lines) find(at int, characters string) int {
	if i := strings.IndexAny(string(t[at:]), characters); i >= 0 {
		return at + i
	}
	return len(t)
}

// start goes to the start of the line.
func (t lines) start(at int) int {
	i := strings.LastIndexAny(string(t[:at]), breaks)
	if i < 0 {
		return 0
	}
	_, size := utf8.DecodeRuneInString(string(t[i:]))
	return i + size
}

// end goes to the line break.
func (t lines) end(at int) int { return t.find(at, breaks) }

// next goes to the start of the next line.
func (t lines) next(at int) int {
	at = t.end(at)
	if t.has(at, "\r\n") {
		return at + 2
	}
	_, size := utf8.DecodeRuneInString(string(t[at:]))
	return at + size
}

// previous goes from the start of a line to that of the line above.
func (t lines) previous(at int) int {
	if strings.HasSuffix(string(t[:at]), "\r\n") {
		return t.start(at - 2)
	}
	_, size := utf8.DecodeLastRuneInString(string(t[:at]))
	return t.start(at - size)
}

func (t lines) column(at int) int { return at - t.start(at) }

// startsLine reports whether only white space comes before at on its line.
func (t lines) startsLine(at int) bool {
	last, size := utf8.DecodeLastRuneInString(strings.TrimRight(string(t[:at]), " \t"))
	return size == 0 || strings.ContainsRune(breaks, last)
}

// isMarker reports whether a document starts or ends here with marker.
func (t lines) isMarker(at int, marker string) bool {
	return t.column(at) == 0 && t.slice(at, t.find(at, blanks)) == marker
}

// split returns the lines with their endings.
func (t lines) split() []string {
	var all []string
	for at := 0; at < len(t); at = t.next(at) {
		all = append(all, t.slice(at, t.next(at)))
	}
	return all
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") }

func isBlank(line string) bool { return strings.Trim(line, blanks) == "" }

func indentOf(line string) int { return lines(line).skip(0, " ") }

func spaces(n int) string { return strings.Repeat(" ", n) }

// shift moves every line that is not empty to the right, or if by is negative to the left.
func shift(text string, by int) string {
	if by == 0 {
		return text
	}
	var shifted strings.Builder
	for _, line := range lines(text).split() {
		if lines(line).end(0) > 0 {
			line = spaces(max(indentOf(line)+by, 0)) + line[indentOf(line):]
		}
		shifted.WriteString(line)
	}
	return shifted.String()
}
