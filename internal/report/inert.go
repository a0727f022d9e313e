package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// OneLine makes users' text safe to print: it cannot start a line of its own,
// steer a terminal, or give a command to a CI system that reads the log.
func OneLine(text string) string {
	text = strings.ReplaceAll(withoutControls(text), "\n", `\n`)
	// GitHub obeys ::name at the start of a line, even after blanks, and ##[name] anywhere. Azure has ##vso[name].
	rest := strings.TrimLeftFunc(text, unicode.IsSpace)
	if name, ok := strings.CutPrefix(rest, "::"); ok && strings.IndexFunc(strings.TrimSpace(name), unicode.IsLetter) == 0 {
		text = text[:len(text)-len(rest)] + `\` + rest
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", `##\[`), "##vso[", `##vso\[`)
}

// onLines is OneLine for each line of a text that may have several.
func onLines(text, separator string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = OneLine(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, separator)
}

func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// isControl also counts what breaks or reorders a line in a browser.
func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\t' && r != '\n' ||
		r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// inertJSON respells encoded JSON, with the same meaning, so that it is as safe to print as OneLine's text.
func inertJSON(encoded string) string {
	var out strings.Builder
	for _, r := range encoded {
		if isControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return strings.NewReplacer("##[", `##\u005b`, "##vso[", `##vso\u005b`).Replace(out.String())
}

// ProgramLog passes on what other programs write, which may repeat users' text.
type ProgramLog struct{ io.Writer }

func (l ProgramLog) Write(text []byte) (int, error) {
	_, err := io.WriteString(l.Writer, onLines(string(text), "\n"))
	return len(text), err
}
