package vendoring

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// changes returns a line for each pin that the plan adds, moves, restores or removes.
func (p *plan) changes() (lines []string) {
	for _, pin := range p.next.Remotes {
		_, isUsed := p.contents[pin]
		switch old := p.store.Find(pin.Identity); {
		case old == nil && pin.Resolved() == "":
			lines = append(lines, "added "+pin.String())
		case old == nil:
			lines = append(lines, "added "+pin.String()+" at "+pin.Resolved())
		case old.Resolved() != pin.Resolved():
			lines = append(lines, "moved "+pin.String()+" from "+old.Resolved()+" to "+pin.Resolved())
		case !maps.Equal(old.Files, pin.Files) || !maps.Equal(old.Links, pin.Links) || !slices.Equal(old.Paths, pin.Paths):
			lines = append(lines, "changed the files of "+pin.String())
		case isUsed && p.store.Verify(old) != nil:
			lines = append(lines, "restored "+pin.String())
		}
	}
	for _, old := range p.store.Remotes {
		if p.next.Find(old.Identity) == nil {
			lines = append(lines, "removed "+old.String())
		}
	}
	slices.Sort(lines)
	return lines
}

// checkDone fails if the plan would change or remove anything.
func (p *plan) checkDone(changes []string) error {
	var problems []error
	fail := func(format string, args ...any) {
		problems = append(problems, diag.Errorf(source.Pos{}, format, args...).Hint("run `kply vendor`"))
	}
	for _, change := range changes {
		fail("%s is out of date: vendoring would have %s", p.name(lock.FileName), change)
	}
	for _, name := range p.unused {
		// A folder that the lock lists has been reported above, as a change to its pin.
		if p.store.InFolder(name) == nil {
			fail("%s is not in %s", p.name(filepath.Join(lock.VendorName, name)), lock.FileName)
		}
	}
	return errors.Join(problems...)
}
