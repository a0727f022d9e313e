package yamltest

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/archives"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// Golden runs each testdata/*.txtar. Its file want holds what run returns, and
// its file corrected what run returns under --corrected, if that differs.
func Golden(t *testing.T, run func(t *testing.T, inputs map[string]string, corrected bool) string) {
	archives.Run(t, func(t *testing.T, path string, archive *txtar.Archive) {
		want := string(txtar.Format(archive))
		archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" || f.Name == "corrected" })
		inputs := map[string]string{}
		for _, f := range archive.Files {
			inputs[f.Name] = string(f.Data)
		}
		result := run(t, inputs, false)
		archive.Files = append(archive.Files, txtar.File{Name: "want", Data: []byte(result)})
		if corrected := run(t, inputs, true); corrected != result {
			archive.Files = append(archive.Files, txtar.File{Name: "corrected", Data: []byte(corrected)})
		}
		archives.Compare(t, path, want, archive, *update)
	})
}

// Messages returns what rep has recorded and what err holds, with places and hints.
func Messages(files *source.Set, rep *diag.Reporter, err error) string {
	all, err := rep.Conclude(files, diag.Policy{}, err)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		all = failure.Diagnostics
	}
	var out strings.Builder
	for _, d := range all {
		fmt.Fprintln(&out, d.String())
		for _, related := range d.Related {
			fmt.Fprintf(&out, "  %s: %s\n", related.Location, related.Message)
		}
		if d.Hint != "" {
			fmt.Fprintf(&out, "  %s\n", d.Hint)
		}
	}
	return out.String()
}
