// Package report writes results for people and for other programs: as text, Markdown, JSON,
// SARIF, annotations for GitHub, trees and graphs.
//
// Each result is a type with a method Write, which takes a Format. Users' text stays text in
// all of them: it goes through OneLine, a code span or an escape of the format's own.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Format is a way to write a result. Its value is the word that the command takes for it.
type Format string

// Color is Text with the escape codes of a terminal.
const (
	Text     Format = "text"
	Color    Format = "color"
	Markdown Format = "markdown"
	JSON     Format = "json"
	GitHub   Format = "github"
	SARIF    Format = "sarif"
	Tree     Format = "tree"
	DOT      Format = "dot"
	Mermaid  Format = "mermaid"
)

// IsForPrograms reports whether a line for people would spoil a Format.
func IsForPrograms(format Format) bool { return format == JSON || format == SARIF }

func unsupported(what string, format Format) error {
	return fmt.Errorf("%s cannot be written as %q", what, format)
}

// write leaves w alone if there is no text.
func write(w io.Writer, text string) error {
	if text == "" {
		return nil
	}
	_, err := io.WriteString(w, text)
	return err
}

// WriteJSON writes one indented document.
func WriteJSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return write(w, inertJSON(text.String()))
}

// WriteJSONLines writes each value on a line of its own.
func WriteJSONLines[T any](w io.Writer, values []T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return write(w, inertJSON(text.String()))
}
