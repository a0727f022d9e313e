package inspect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/helm/jsonschema"
	"github.com/kply/kply/internal/support/source"
)

// This file reads YAML by its indentation alone, which works on half-typed text, and inside a block of text.

// linePattern has the blanks and dashes that a line starts with, and then a key with what follows it.
var linePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:-(?: |$)| )*)(?:("[^"]*"|'[^']*'|[^\s#'"{\[][^#]*?) *:(?: +|$))?`)
})

// outline is how a line starts.
type outline struct {
	// lead is its blanks and dashes.
	lead string
	// key is empty if it has none.
	key string
	// rest follows those.
	rest string
}

func outlineOf(line string) outline {
	match := linePattern().FindStringSubmatch(line)
	return outline{lead: match[1], key: strings.Trim(match[2], `"'`), rest: line[len(match[0]):]}
}

func (o outline) isBlank() bool {
	return o.key == "" && strings.TrimSpace(o.lead) == "" && (o.rest == "" || o.rest[0] == '#')
}

func isDivider(line string) bool { return strings.HasPrefix(line, "---") }

// keysAbove returns the keys, and a jsonschema.Item for each dash, under which a line stands that starts as given.
func keysAbove(lines []string, number int, start outline) (path []string) {
	// A dash may be indented as far as its key, so it counts as half a column deeper.
	depth := 2 * len(start.lead)
	addDashes := func(lead string) {
		for column := len(lead) - 1; column >= 0; column-- {
			if lead[column] == '-' && 2*column+1 < depth {
				path = append(path, jsonschema.Item)
				depth = 2*column + 1
			}
		}
	}
	addDashes(start.lead)
	for above := number - 1; above >= 1 && !isDivider(lineAt(lines, above)); above-- {
		o := outlineOf(lineAt(lines, above))
		if o.key != "" && 2*len(o.lead) < depth {
			path = append(path, o.key)
			depth = 2 * len(o.lead)
		}
		addDashes(o.lead)
	}
	slices.Reverse(path)
	return path
}

// endOfBlock returns the last line of the map or the list that starts at a place.
func endOfBlock(lines []string, start source.Location) int {
	last := start.Line
	for number := start.Line + 1; number <= len(lines) && !isDivider(lines[number-1]); number++ {
		line := lines[number-1]
		if outlineOf(line).isBlank() {
			continue
		}
		if len(line)-len(strings.TrimLeft(line, " ")) < start.Column-1 {
			break
		}
		last = number
	}
	return last
}

// documentAround returns the first and the last line of the document that has a line.
func documentAround(lines []string, number int) (first, last int) {
	first, last = number, number
	for first > 1 && !isDivider(lineAt(lines, first)) {
		first--
	}
	for last < len(lines) && !isDivider(lines[last]) {
		last++
	}
	return first, last
}
