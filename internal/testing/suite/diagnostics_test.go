package suite

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
)

// TestEveryCodeIsInTheManual wants a section for each code but those of advice, and builds its example.
func TestEveryCodeIsInTheManual(t *testing.T) {
	rules := slices.DeleteFunc(diag.Rules(), func(rule diag.Rule) bool { return rule.Advice })
	sections := codeSections(t)
	// These need another program or command, and have scripts in internal/cli.
	inWords := []kply.Code{diag.SkippedFunction, diag.DroppedAlias, diag.DroppedNull, diag.ChartNamespace, diag.DroppedVariable,
		diag.AnnotationTooLarge, diag.ImmutableField, diag.NotCompared, diag.IgnoredInput, diag.NoSchema, diag.NotChecked,
		diag.UnknownAPI, diag.OtherRelease,
		diag.PodSecurity, diag.DeniedByPolicy, diag.MayBeRefused, diag.PolicyWarning, diag.PolicyNotEvaluated, diag.NameTooLong,
		diag.UnchangedVersion, diag.UncheckedValues, diag.OtherHelm, diag.StaleDependency, diag.UnreadValue,
		diag.MissingObject, diag.MissingKey, diag.MissingPort, diag.UnmatchedSelector, diag.RefusedReference, diag.LateObject,
		diag.DependencyCycle, diag.ExternalObject,
		diag.NoNamespace, diag.RepeatedItem, diag.NotDecrypted, diag.UnfilledPlaceholder, diag.FailingSync, diag.EmptiedClaim,
		diag.ForbiddenByProject, diag.TooLargeToApply,
		diag.UnsetVariable, diag.SharedObject, diag.DroppedObject, diag.UnknownVariable, diag.NotRendered, diag.NoEntry, diag.OtherRevision,
		diag.UnknownData, diag.MisspeltUnit, diag.NoCluster, diag.NarrowedScope, diag.BuildFailed, diag.MissingInput, diag.InvalidObject}
	for _, rule := range rules {
		t.Run(string(rule.Code), func(t *testing.T) {
			text := sections[rule.Code]
			if text == "" || strings.Contains(text, "**Corrected**") != rule.Corrected {
				t.Fatal("the section is missing, or wrong about --corrected")
			}
			mend := fmt.Sprintf("**Mended** in kustomize %s, for %s.", rule.Mended.In, rule.Mended.Cases)
			if strings.Contains(text, mend) != (rule.Mended.Cases != "") {
				t.Errorf("the section is wrong about this: %s", mend)
			}
			if !slices.Contains(inWords, rule.Code) {
				checkExample(t, rule, exampleTree(t, rule.Code))
			}
		})
	}
}

// codeSections returns the sections of the manual's page of codes, which has one for each code and no other.
func codeSections(t *testing.T) map[kply.Code]string {
	page, err := os.ReadFile(top + "/docs/reference/codes.md")
	if err != nil {
		t.Fatal(err)
	}
	sections := map[kply.Code]string{}
	for _, section := range strings.Split(string(page), "\n### ")[1:] {
		code, text, _ := strings.Cut(section, "\n")
		sections[kply.Code(code)] = text
	}
	if codes := len(diag.Rules()); len(sections) != codes {
		t.Errorf("%d sections for %d codes", len(sections), codes)
	}
	return sections
}

// exampleTree returns the example of a code, beside the base of examples/shop.
func exampleTree(t *testing.T, code kply.Code) fs.FS {
	examples, err := txtar.ParseFile("testdata/codes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range examples.Files {
		if name, ok := strings.CutPrefix(file.Name, string(code)+"/"); ok {
			files[name] = string(file.Data)
		}
	}
	if len(files) == 0 {
		t.Fatal("there is no example")
	}
	if files["kustomization.yaml"] == "" {
		files["kustomization.yaml"] = "resources: [a.yaml]\n"
	}
	base, _ := fs.Glob(os.DirFS(top+"/examples/shop"), "base/*")
	for _, name := range base {
		text, err := os.ReadFile(top + "/examples/shop/" + name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(text)
	}
	return tree(files)
}

func checkExample(t *testing.T, rule diag.Rule, files fs.FS) {
	hasCode := func(d kply.Diagnostic) bool { return d.Code == rule.Code && d.Line > 0 }
	output, diagnostics := buildOutcome(t, kply.Options{FS: files})
	if len(diagnostics) != 1 || !hasCode(diagnostics[0]) {
		t.Fatalf("the example gives:\n%s", describeDiagnostics(diagnostics))
	}
	if _, err := kply.Build(t.Context(), ".", kply.Options{FS: files, Strict: true}); (err == nil) != rule.Note {
		t.Errorf("under Strict: %v", err)
	}
	if _, left := buildOutcome(t, kply.Options{FS: files, Strict: true, IgnoreWarnings: []kply.Code{rule.Code}}); len(left) > 0 {
		t.Errorf("ignored, it gives:\n%s", describeDiagnostics(left))
	}
	corrected, left := buildOutcome(t, kply.Options{FS: files, Corrected: true})
	if rule.Corrected == (corrected == output) || rule.Corrected == slices.ContainsFunc(left, hasCode) {
		t.Errorf("corrected, it gives:\n%s%s", describeDiagnostics(left), corrected)
	}
}
