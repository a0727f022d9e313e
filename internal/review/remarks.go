package review

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
)

// remarks returns what is to be said of the cluster as a whole: its new warnings,
// and all that tells how far the comparison sees.
func (c *clusterChange) remarks() []diag.Diagnostic {
	conclude := func(s *state) []diag.Diagnostic {
		if s.Report == nil {
			return nil
		}
		return s.rename(Side{Warnings: s.Report.Diagnostics(s.Files, nil)}).Warnings
	}
	isLimit := func(d diag.Diagnostic) bool { return d.Code == diag.NotRendered }
	said := newWarnings(slices.DeleteFunc(conclude(c.before), isLimit), conclude(c.after))
	for _, u := range c.after.Units {
		if u.Err != nil && !c.affects(u.Id) {
			said = append(said, c.after.notRendered(u, fmt.Sprintf("%s%s, which the change does not reach", c.Prefix, u.Shown())))
		}
	}
	return said
}

// notRendered returns a note with the first error of a unit. It goes through the unit's Report, which knows what to withhold.
func (s *state) notRendered(u *gitops.Unit, subject string) diag.Diagnostic {
	_, err := u.Report.Conclude(s.Files, diag.Policy{}, u.Err)
	first := errorsOf(s.rename(Side{Err: err}).Err)[0]
	note := coded(diag.NotRendered, first.Location, subject+": "+first.Message)
	note.Hint = first.Hint
	return note
}

// missedBy returns a note for each revision in which a unit reads files that have changed in the working tree.
func (s *state) missedBy(u *gitops.Unit, paths []string) (notes []diag.Diagnostic) {
	for _, pin := range u.Pins {
		var changed []string
		for _, path := range paths {
			if name, inside := diskpath.NameIn(pin.Top, path); inside {
				changed = append(changed, filepath.Join(pin.Root, name))
			}
		}
		if reads.NewChanges(changed).Reach(u.Reads) {
			notes = append(notes, coded(diag.OtherRevision, s.Files.Locate(pin.At), "files that are read from it have changed in the working tree"))
		}
	}
	return notes
}
