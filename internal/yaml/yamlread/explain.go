package yamlread

import (
	"strings"
	"unicode"

	"github.com/kply/kply/internal/support/diag"
)

const (
	quoteHint  = "put the value in quotes"
	indentHint = "indent the keys of a map, and the dashes of a list, alike"
)

// explain words a fault for the person who wrote s. It never quotes the text.
func (f fault) explain(s span) *diag.Problem {
	if f.problem == "control characters are not allowed" {
		line, column := lineAndColumn(s.text, max(0, strings.IndexFunc(s.text, isForbidden)))
		return diag.Errorf(s.pos(line, column), "control characters are not allowed in YAML").
			Hint(`save the file as UTF-8, and write such a character as an escape in double quotes, like "\e"`)
	}
	at := f.culprit(s.text)
	line := lineOf(s.text, at.line)
	if tab := strings.IndexByte(line, '\t'); tab >= 0 && strings.Trim(line[:tab], " -") == "" && !f.inFlow() && at.column <= tab+2 {
		return diag.Errorf(s.pos(at.line, tab+1), "tabs cannot be used for indentation").Hint("indent with spaces")
	}
	message, hint := f.wording(line, at)
	if hasTemplate(line) || f.inFlow() && hasTemplate(lineOf(s.text, f.opened.line)) {
		message = "{{ }} is a template, not YAML"
		hint = "render a Helm chart first, or list it under helmCharts; if the braces are text, " + quoteHint
	}
	p := diag.Errorf(s.pos(at.line, at.column), "%s", message).Hint(hint)
	if f.inFlow() && f.opened.line != at.line {
		p = p.Also(s.pos(f.opened.line, f.opened.column), "the bracket opens here")
	}
	return p
}

func (f fault) inFlow() bool { return strings.HasPrefix(f.problem, "did not find expected ','") }

// culprit is the place to mend, which for something left open is its start.
func (f fault) culprit(text string) mark {
	switch f.problem {
	case "could not find expected ':'", "found unexpected end of stream", "found unexpected document indicator":
		return f.opened
	}
	if f.problem == "did not find expected <document start>" {
		line, _ := lineAndColumn(text, max(0, strings.Index("\n"+text, "\n%")))
		return mark{line, 1}
	}
	if afterLines(text, f.at.line-1) != "" {
		return f.at
	}
	if f.inFlow() {
		return f.opened
	}
	line, column := lineAndColumn(text, len(strings.TrimRight(text, " \n")))
	return mark{line, column}
}

// wording returns the message and hint for a fault at a mark of line.
func (f fault) wording(line string, at mark) (message, hint string) {
	indent := len(line) - len(strings.TrimLeft(line, " "))
	switch f.problem {
	case "mapping values are not allowed in this context":
		if before, _, _ := strings.Cut(line+" ", ": "); len([]rune(before)) == at.column-1 {
			return "key is indented under a line that already has a value",
				"line it up with the keys above, or see whether the line above lacks its colon"
		}
		return `an unquoted value cannot hold ": " or end in ":"`, quoteHint
	case "block sequence entries are not allowed in this context":
		return "a list cannot start on the line of its key", "start it on the next line, or " + quoteHint
	case "could not find expected ':'":
		return `expected "key: value"`, "add the colon and a space after it, or indent the line if it continues a value"
	case "did not find expected key", "did not find expected '-' indicator":
		if at.column > indent+1 {
			return "unexpected text after a complete value", "put the whole value in quotes"
		}
		if f.problem == "did not find expected key" {
			return "line does not fit the indentation of the map above it", indentHint
		}
		return "line does not fit the indentation of the list above it", indentHint
	case "did not find expected ',' or ']'":
		return `expected "," or "]"`, "separate the items with commas and close the list, or " + quoteHint
	case "did not find expected ',' or '}'":
		return `expected "," or "}"`, "separate the entries with commas and close the map, or " + quoteHint
	case "did not find expected node content":
		if isMarker(line, "...") {
			return "... ends a document that has not begun", "remove this line"
		}
		return "expected a value", "look for a stray comma or an open bracket, or " + quoteHint
	case "found unexpected end of stream", "found unexpected document indicator":
		return "quoted string is never closed", "add the closing quote"
	case "found unknown escape character", "did not find expected hexdecimal number", "found invalid Unicode character escape code":
		return "invalid escape in a double-quoted string", `write a backslash as \\, or use single quotes`
	case "found character that cannot start any token":
		return "a value cannot start with this character", quoteHint
	case "did not find expected alphabetic or numeric character":
		return "expected the name of an anchor after * or &", "if it is text, " + quoteHint
	case "unknown anchor":
		return "alias names no anchor above it in this document", "define the anchor with &, or if it is text, " + quoteHint
	case "did not find expected comment or line break":
		return "only a comment may follow | or > on its line", "start the text on the next line, or " + quoteHint
	case "did not find expected <document start>":
		return "% directives are not supported", "remove the line that starts with %"
	}
	if strings.HasPrefix(f.problem, "exceeded max depth") {
		return tooDeep().Error(), ""
	}
	return "invalid YAML: " + f.problem, ""
}

// hasTemplate reports whether line has "{{" outside quotes and comments.
func hasTemplate(line string) bool {
	before, _, found := strings.Cut(line, "{{")
	return found && !strings.ContainsAny(before, `"'#`)
}

func lineOf(text string, number int) string {
	line, _, _ := strings.Cut(afterLines(text, number-1), "\n")
	return line
}

// isForbidden reports whether r may not appear in YAML text.
func isForbidden(r rune) bool {
	return unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\u0085", r) || r == 0xFFFE || r == 0xFFFF
}
