package report

import (
	"io"
	"strings"
	"testing"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// writer is any result.
type writer interface {
	Write(io.Writer, Format) error
}

func written(t *testing.T, result writer, format Format) string {
	t.Helper()
	var text strings.Builder
	if err := result.Write(&text, format); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestRanges(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, c := range []struct {
		name, line     string
		column, end    int
		format         Format
		want, unwanted string
	}{
		{"carets", "é: harbuor # port", 4, 11, Text, "| é: harbuor # port\n    |    ^^^^^^^\n", ""},
		{"an unknown end", "é: harbuor", 4, 0, Text, "|    ^\n", ""},
		{"a line that is cut", "a: " + long, 4, 204, Text, "x...\n    |    " + strings.Repeat("^", 80) + "\n", ""},
		{"the last column", "é: harbuor", 4, 11, GitHub, ",line=9,col=4,endColumn=10::", ""},
		{"no last column", "", 4, 0, GitHub, ",line=9,col=4::", "endColumn"},
		{"the column past the end", "é: harbuor", 4, 11, SARIF, `"endColumn": 11`, ""},
		{"no column past the end", "", 4, 0, SARIF, `"startColumn": 4`, "endColumn"},
	} {
		at := source.Location{File: "a.yaml", Line: 9, Column: c.column}
		got := written(t, Diagnostics{{Severity: diag.SeverityError, Location: at, EndColumn: c.end, Source: c.line, Message: "wrong"}}, c.format)
		if !strings.Contains(got, c.want) || c.unwanted != "" && strings.Contains(got, c.unwanted) {
			t.Errorf("%s: got\n%s", c.name, got)
		}
	}
}
