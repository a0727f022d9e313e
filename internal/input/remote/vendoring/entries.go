package vendoring

import (
	"cmp"
	"context"
	"slices"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Entry is where one cluster of Flux or Argo CD starts.
type Entry struct {
	// If it is Supplied, Walk has more to go by than the Paths. A run
	// that does not name such an Entry has no Walk for it, and keeps the pins that it used last.
	lock.Entry
	Walk EntryWalk
}

// EntryWalk renders a cluster, asking r for each remote. It fails only if no unit could be tried.
type EntryWalk func(ctx context.Context, paths []string, r *remote.Resolver) (Walked, error)

// Walked is what came of an EntryWalk.
type Walked struct {
	// Read holds the absolute paths that were read or looked for, and the folders that were listed.
	Read []string
	// Unfinished names the units that could not be followed to their end, and Notes those that are forgiven.
	Unfinished error
	Notes      []string
	// Broken means that some unit failed early, so that a pin which looks unused may still be needed.
	Broken bool
	// FetchFailed means that one of the Unfinished units could not fetch a remote.
	FetchFailed bool
}

func (p *plan) walkEntry(ctx context.Context, entry Entry, m mode) error {
	var paths []string
	for _, path := range entry.Paths {
		paths = append(paths, p.name(path))
	}
	if entry.Supplied {
		m.keptFor = entry.Name()
	}
	resolver := p.walks.takeOver(p.walks.session.EntryResolver(paths[0]), m)
	if entry.Walk == nil {
		p.hold(entry, resolver, m)
		return nil
	}

	servedBefore := p.walks.served
	walked, err := entry.Walk(ctx, paths, resolver)
	if ctx.Err() != nil || err != nil && m.named {
		return cmp.Or(ctx.Err(), err)
	}
	if walked.Unfinished != nil && (m.named || walked.FetchFailed) {
		p.unfinished = append(p.unfinished, walked.Unfinished)
	}
	if walked.FetchFailed {
		return p.errFetchFailed()
	}
	p.walks.keep(walked.Read)
	if p.walks.served > servedBefore {
		p.entriesUseRemotes = true
	}
	if walked.Broken || err != nil {
		p.hasBrokenEntry = true
		p.note("removed nothing, because not all of %s is rendered", paths[0])
	}
	if m.named {
		p.notes = append(p.notes, walked.Notes...)
	}
	return nil
}

// hold keeps the pins of an entry that cannot be walked. Its files can still be verified.
func (p *plan) hold(entry Entry, r *remote.Resolver, m mode) {
	p.held = append(p.held, entry.Name())
	if !m.named {
		return
	}
	again := "run `" + r.VendorCommand() + "` with the flags that it was vendored with"
	p.note("did not look at what %s needs now: to do so, %s", r.Tree(), again)
	for _, old := range p.store.Remotes {
		if !slices.Contains(old.KeptFor, entry.Name()) || p.walks.uses[old.Identity] != nil {
			continue
		}
		if err := p.store.Verify(old); err != nil {
			p.unfinished = append(p.unfinished, diag.Errorf(source.Pos{}, "%w", err).Hint("restore it from git, or "+again))
		}
	}
}

// listEntries puts the entries into the next lock, unless none needs it, and version 1 will do.
func (p *plan) listEntries() {
	mayNeedOldPins := p.hasBrokenEntry && p.store.Entries != nil
	if !p.entriesUseRemotes && !mayNeedOldPins && p.next.OldestVersion() == 1 {
		return
	}
	for _, entry := range p.named.and(p.others).entries {
		isListed := slices.ContainsFunc(p.next.Entries, func(e lock.Entry) bool { return slices.Equal(e.Paths, entry.Paths) })
		if !isListed {
			p.next.Entries = append(p.next.Entries, entry.Entry)
		}
	}
}
