package review

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

func TestNewWarnings(t *testing.T) {
	warning := func(file string, line int, message, text string) diag.Diagnostic {
		return diag.Diagnostic{Code: diag.DuplicateKey, Location: source.Location{File: file, Line: line}, Message: message, Source: text}
	}
	type all = []diag.Diagnostic
	old := warning("a/web.yaml", 3, "x of web", "x: 1")
	for name, c := range map[string]struct{ after, want all }{
		"another line":   {after: all{warning("a/web.yaml", 9, "x of web", "x: 1")}},
		"another folder": {after: all{warning("b/web.yaml", 3, "x of web", "x: 2")}},
		"another name":   {after: all{warning("a/web.yaml", 3, "x of prod-web", "x: 1")}},
		"another fault":  {all{warning("a/web.yaml", 3, "y of web", "y: 1")}, all{warning("a/web.yaml", 3, "y of web", "y: 1")}},
		"a second":       {all{warning("a/web.yaml", 1, "x of web", "x: 2"), old}, all{warning("a/web.yaml", 1, "x of web", "x: 2")}},
	} {
		if diff := cmp.Diff(c.want, newWarnings(all{old}, c.after)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}
