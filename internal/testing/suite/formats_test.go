package suite

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kply/kply"
)

// TestResultsTakeTheFormatsOfTheManual holds the table of reports on the library's page, both ways.
func TestResultsTakeTheFormatsOfTheManual(t *testing.T) {
	page, err := os.ReadFile(top + "/docs/reference/library.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "## Reports")
	formats := map[string]kply.Format{
		"Text": kply.FormatText, "Color": kply.FormatColor, "Markdown": kply.FormatMarkdown, "JSON": kply.FormatJSON,
		"GitHub": kply.FormatGitHub, "SARIF": kply.FormatSARIF, "Tree": kply.FormatTree, "DOT": kply.FormatDOT, "Mermaid": kply.FormatMermaid,
	}
	for call, writeAs := range map[string]func(io.Writer, kply.Format) error{
		"Check":        new(kply.CheckResult).WriteAs,
		"Diff":         (&kply.DiffResult{NotCompared: []kply.NotCompared{{Dir: "web"}}}).WriteAs,
		"Render":       (&kply.Rendering{Units: []*kply.Unit{{Name: "web", State: kply.UnitRendered}}}).WriteAs,
		"Deps":         (&kply.Dependencies{Dir: "web", Files: []string{"web/a.yaml"}}).WriteAs,
		"Explain":      (&kply.Explanation{Steps: []kply.FieldStep{{Action: "resources"}}}).WriteAs,
		"FindAffected": (&kply.AffectedResult{Folders: []string{"web"}}).WriteAs,
		"Plan":         new(kply.PlanResult).WriteAs,
	} {
		row := regexp.MustCompile("(?m)^\\|.*`" + call + "`.*").FindString(table)
		row = strings.Replace(row, "`FormatText`", "`FormatText`, `FormatColor`", 1)
		for name, format := range formats {
			var text strings.Builder
			err := writeAs(&text, format)
			_, isRefused := errors.AsType[*kply.Error](err)
			if isListed := strings.Contains(row, "`Format"+name+"`"); isListed == isRefused || isRefused && text.Len() > 0 {
				t.Errorf("%s as %s: listed: %t, but it wrote %q and ended with %v", call, name, isListed, &text, err)
			}
		}
	}
}
