// Package fieldpath follows the dotted paths of replacements and vars, such as
// spec.containers.[name=app].env.0.value or metadata.labels.[app.kubernetes.io/name].
package fieldpath

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Path is a list of segments: keys, indexes, [key=value] selectors, or *.
type Path []string

// Parse splits a path at its dots, except those that follow a backslash or
// stand in brackets.
func Parse(text string) Path {
	parts := Split(strings.TrimPrefix(text, "."), ".")
	var path Path
	for len(parts) > 0 {
		taken := 1
		for strings.HasPrefix(parts[0], "[") && !strings.HasSuffix(parts[taken-1], "]") && taken < len(parts) {
			taken++
		}
		segment := strings.Join(parts[:taken], ".")
		// Only a key with a dot in it loses its brackets.
		if strings.HasPrefix(segment, "[") && !strings.HasSuffix(parts[0], "]") && !strings.Contains(segment, "=") {
			segment = strings.Trim(segment, "[]")
		}
		path = append(path, segment)
		parts = parts[taken:]
	}
	return path
}

// Split splits text at each separator that no backslash precedes.
func Split(text, separator string) Path {
	const placeholder = "\x00"
	path := strings.Split(strings.ReplaceAll(text, `\`+separator, placeholder), separator)
	for i := range path {
		path[i] = strings.ReplaceAll(path[i], placeholder, separator)
	}
	return path
}

// String writes p as Parse reads it.
func (p Path) String() string {
	parts := make([]string, len(p))
	for i, segment := range p {
		parts[i] = segment
		if strings.Contains(segment, ".") && !isSelector(segment) {
			parts[i] = "[" + segment + "]"
		}
	}
	return strings.Join(parts, ".")
}

func isSelector(segment string) bool {
	return strings.HasPrefix(segment, "[") && strings.HasSuffix(segment, "]")
}

func parseSelector(segment string) (key, value string, err error) {
	key, value, ok := strings.Cut(segment[1:len(segment)-1], "=")
	if !ok {
		return "", "", diag.Errorf(source.Pos{}, "expected [key=value], found %s", segment).
			Hint("brackets go only around a selector, or a key that has a dot in it")
	}
	return key, value, nil
}

// Index returns the number that a segment is, if it is one.
func Index(segment string) (int, bool) {
	if segment == "" || segment[0] > '9' {
		return 0, false
	}
	index, err := strconv.Atoi(segment)
	return index, err == nil
}

// withDotBeforeBracket respells a segment in JSONPath's manner, such as
// containers[0] or env[name=A]. For any other it returns "".
func withDotBeforeBracket(segment string) string {
	key, inside, found := strings.Cut(segment, "[")
	inside, closed := strings.CutSuffix(inside, "]")
	_, isIndex := Index(inside)
	switch {
	case !found || !closed || key == "":
		return ""
	case isIndex || inside == "*":
		return key + "." + inside
	case strings.Contains(inside, "="):
		return key + ".[" + inside + "]"
	}
	return ""
}

func mismatch(segment, expected string, found *yaml.Node) error {
	return fmt.Errorf("expected %s where the path says %s, found %s", expected, segment, node.Describe(found))
}
