package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// palette colours text, or leaves it alone.
type palette struct{ enabled bool }

// paletteFor follows --color. Left to itself it colours for a terminal only, and honours NO_COLOR.
func (a *app) paletteFor(w io.Writer) palette {
	return palette{a.color == "always" || a.color != "never" && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(w)}
}

func (p palette) paint(text string, attributes ...color.Attribute) string {
	if !p.enabled {
		return text
	}
	c := color.New(attributes...)
	c.EnableColor()
	return c.Sprint(text)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// onOneLine makes users' text safe to print: it cannot start a line of its own,
// steer a terminal, or give a command to a CI system that reads the log.
func onOneLine(text string) string {
	text = strings.ReplaceAll(withoutControls(text), "\n", `\n`)
	// GitHub obeys ::name at the start of a line, even after blanks, and ##[name] anywhere. Azure has ##vso[name].
	rest := strings.TrimLeftFunc(text, unicode.IsSpace)
	if name, ok := strings.CutPrefix(rest, "::"); ok && strings.IndexFunc(strings.TrimSpace(name), unicode.IsLetter) == 0 {
		text = text[:len(text)-len(rest)] + `\` + rest
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", `##\[`), "##vso[", `##vso\[`)
}

// onLines is onOneLine for each line of a text that may have several.
func onLines(text, separator string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = onOneLine(strings.TrimSuffix(line, "\r"))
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
	return unicode.IsControl(r) && r != '\t' && r != '\n' || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// inertJSON respells encoded JSON, with the same meaning, so that it is as safe to print as onOneLine's text.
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

// programLog passes on what other programs write, which may repeat users' text.
type programLog struct{ io.Writer }

func (l programLog) Write(text []byte) (int, error) {
	_, err := io.WriteString(l.Writer, onLines(string(text), "\n"))
	return len(text), err
}

func oneALine(paths []string) string {
	var out strings.Builder
	for _, path := range paths {
		out.WriteString(onOneLine(path) + "\n")
	}
	return out.String()
}
