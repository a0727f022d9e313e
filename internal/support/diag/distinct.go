package diag

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/support/source"
)

// Distinct keeps the first of each diagnostic that several builds share. It reuses the slice.
func Distinct(diagnostics []Diagnostic) []Diagnostic {
	type said struct {
		at   source.Location
		what string
	}
	seen := map[said]bool{}
	return slices.DeleteFunc(diagnostics, func(d Diagnostic) bool {
		key := said{d.Location, cmp.Or(string(d.Code), d.Message)}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
