package diag

import (
	"slices"

	"github.com/kply/kply/internal/support/source"
)

// sameness is all that a diagnostic says. One line may have the same kind of
// fault in two builds and name other objects in each.
type sameness struct {
	at       source.Location
	severity Severity
	code     Code
	message  string
}

func (d Diagnostic) sameness() sameness { return sameness{d.Location, d.Severity, d.Code, d.Message} }

// Distinct keeps the first of each diagnostic that several builds share. It reuses the slice.
func Distinct(diagnostics []Diagnostic) []Diagnostic {
	seen := map[sameness]bool{}
	return slices.DeleteFunc(diagnostics, func(d Diagnostic) bool {
		repeated := seen[d.sameness()]
		seen[d.sameness()] = true
		return repeated
	})
}
