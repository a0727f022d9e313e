package suite

import (
	"os"
	"slices"
	"testing"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
)

// TestEveryAdviceIsInTheManual wants a section for each code of advice.
// Its example must get that one warning from Check, and none from Build.
func TestEveryAdviceIsInTheManual(t *testing.T) {
	rules := slices.DeleteFunc(diag.Rules(), func(rule diag.Rule) bool { return !rule.Advice })
	sections := codeSections(t)
	for _, rule := range rules {
		t.Run(string(rule.Code), func(t *testing.T) {
			if sections[rule.Code] == "" {
				t.Fatal("there is no section")
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, exampleTree(t, rule.Code)); err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			if _, err := kply.Build(t.Context(), ".", kply.Options{Strict: true}); err != nil {
				t.Fatal(err)
			}
			result, err := kply.Check(t.Context(), kply.CheckOptions{Roots: []string{"."}})
			if err != nil {
				t.Fatal(err)
			}
			warnings := slices.DeleteFunc(slices.Clone(result.Findings), func(d kply.Diagnostic) bool {
				return d.Severity != diag.SeverityWarning && d.Code != rule.Code
			})
			if len(warnings) != 1 || warnings[0].Code != rule.Code || warnings[0].Line == 0 || warnings[0].Hint == "" {
				t.Errorf("the example gives:\n%s", describeDiagnostics(result.Findings))
			}
		})
	}
}
