package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/kply/kply"
)

// colored gives text its colours as --color says. Left to itself it colours for a terminal only, and honours NO_COLOR.
func (a *app) colored(format kply.Format, w io.Writer) kply.Format {
	suitsColor := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(w)
	if format == kply.FormatText && (a.color == "always" || a.color == "auto" && suitsColor) {
		return kply.FormatColor
	}
	return format
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
