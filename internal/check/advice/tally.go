package advice

import (
	"slices"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// verdict is what one build says of something that was written, such as a patch.
type verdict struct {
	// at and part identify it: an entry, and the document if it has several.
	at, part source.Pos
	// dir is the folder of its kustomization.
	dir string
	// warn is nil if the build has a use for it.
	warn func(*diag.Reporter)
	// rank picks the warning where builds have different ones. That of the build in which it got furthest is the highest.
	rank int
	// isSettled means that no kustomization above could have a use for it.
	isSettled bool
	// restated holds the values that a patch sets to what they are. If others patch one
	// of them, that is a setting of each overlay, and this one rightly states its own.
	restated []source.Pos
}

// Usage says which patches and targets one build has a use for.
type Usage struct {
	verdicts []verdict
	// patched holds the places of the values that patches have changed.
	patched []source.Pos
	files   *source.Set
	report  *diag.Reporter
}

// Tally finds what no build has a use for. The zero Tally is empty.
type Tally struct {
	entries []*tallied
	// byPlace goes by file and line, since a file may be parsed in several ways.
	byPlace map[[2]source.Location]*tallied
	patched map[source.Location]bool
	// unsure holds the folders that a failed build includes, and isBlind tells that it may include any.
	unsure  map[string]bool
	isBlind bool
}

type tallied struct {
	verdict
	from   Usage
	isUsed bool
	builds []string
}

// Add counts a build that has succeeded.
func (t *Tally) Add(build string, u Usage) {
	if t.byPlace == nil {
		t.byPlace = map[[2]source.Location]*tallied{}
		t.patched = map[source.Location]bool{}
	}
	for _, at := range u.patched {
		t.patched[u.files.Locate(at)] = true
	}
	for _, v := range u.verdicts {
		place := [2]source.Location{u.files.Locate(v.at), u.files.Locate(v.part)}
		entry := t.byPlace[place]
		if entry == nil {
			entry = &tallied{verdict: v, from: u}
			t.byPlace[place] = entry
			t.entries = append(t.entries, entry)
		}
		entry.isUsed = entry.isUsed || v.warn == nil
		if entry.isUsed {
			continue
		}
		isSettled := entry.isSettled && v.isSettled
		if v.rank > entry.rank {
			entry.verdict, entry.from = v, u
		}
		entry.isSettled = isSettled
		entry.builds = append(entry.builds, build)
	}
}

// AddFailed counts a build that might have had a use for anything that it includes.
func (t *Tally) AddFailed(log *reads.Log) {
	if log == nil {
		return
	}
	if t.unsure == nil {
		t.unsure = map[string]bool{}
	}
	for each := range log.All() {
		// A kustomization that cannot be read consults its whole folder.
		t.unsure[each.Dir] = true
		t.isBlind = t.isBlind || slices.Contains(each.Paths, each.Dir)
	}
}

// Findings returns the warnings, each with its builds. isChecked tells whether a
// folder is in the part of the repository that was searched for builds.
func (t *Tally) Findings(isChecked func(dir string) bool) []diag.Diagnostic {
	var findings []diag.Diagnostic
	for _, entry := range t.entries {
		isPin := slices.ContainsFunc(entry.restated, func(at source.Pos) bool { return t.patched[entry.from.files.Locate(at)] })
		if entry.isUsed || isPin {
			continue
		}
		// A build that has failed, or that was not searched for, might have had a use for it.
		if !entry.isSettled && (t.isBlind || t.unsure[entry.dir] || !isChecked(entry.dir)) {
			continue
		}
		rep := new(diag.Reporter)
		rep.WithholdLike(entry.from.report)
		entry.warn(rep)
		for _, warning := range rep.Diagnostics(entry.from.files, nil) {
			warning.Builds = slices.Compact(entry.builds)
			findings = append(findings, warning)
		}
	}
	return findings
}
