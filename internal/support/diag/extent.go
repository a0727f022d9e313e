package diag

import (
	"strings"
	"unicode/utf8"
)

// endOfToken returns the column just past the YAML key or value that starts at a column of a line.
// For a map, a list or a block, that is the end of the line. It returns 0 if the line is too short.
func endOfToken(line string, column int) int {
	characters := []rune(line)
	if column < 1 || column > len(characters) {
		return 0
	}
	before, rest := string(characters[:column-1]), string(characters[column-1:])
	inFlow := strings.Count(before, "{")+strings.Count(before, "[") > strings.Count(before, "}")+strings.Count(before, "]")

	end := len(rest)
	cutAt := func(i int) {
		if i > 0 {
			end = min(end, i)
		}
	}
	switch first := rest[:1]; first {
	case `"`, "'":
		if i := strings.Index(rest[1:], first); i >= 0 {
			end = i + 2
		}
	case "{", "[", "|", ">":
	default:
		cutAt(strings.Index(rest+" ", ": "))
		cutAt(strings.Index(rest, " #"))
		if inFlow {
			cutAt(strings.IndexAny(rest, ",]}"))
		}
	}
	return column + utf8.RuneCountInString(strings.TrimRight(rest[:end], " \t"))
}
