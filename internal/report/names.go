package report

import (
	"io"
	"strings"
)

// Names is a list of files, folders or units.
type Names []string

// Write takes Text and Color, which give each a line.
func (names Names) Write(w io.Writer, format Format) error {
	if format != Text && format != Color {
		return unsupported("a list of names", format)
	}
	var text strings.Builder
	for _, name := range names {
		text.WriteString(OneLine(name) + "\n")
	}
	return write(w, text.String())
}
