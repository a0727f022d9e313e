package vendoring

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/remote/lock"
)

// plan is what a run would do to its lock.
type plan struct {
	*run
	walks *recorder

	// trees are those of the next lock, and unwalked names the ones that could not be walked.
	trees, unwalked []string
	// held names the entries that keep their pins without a walk.
	held []string
	// hasBrokenEntry means that a unit failed early, so that a pin which looks unused may still be needed.
	hasBrokenEntry bool
	// entriesUseRemotes means that some entry has been served a remote.
	entriesUseRemotes bool
	unfinished        []error

	next *lock.Lock
	// contents holds that of each pin of next that a walk has used.
	contents map[*lock.Pin]lock.Content
	// unused holds the entries of the vendor folder that are to go.
	unused []string
	notes  []string
}

// settledPlan plans again for as long as the walks find that a vendored source must be fetched after all.
// The plan is never nil.
func (r *run) settledPlan(ctx context.Context, from *supply) (*plan, error) {
	for {
		before := len(from.incomplete)
		p := &plan{run: r, walks: newRecorder(from)}
		err := p.make(ctx)
		if len(from.incomplete) == before || ctx.Err() != nil {
			return p, err
		}
	}
}

func (p *plan) make(ctx context.Context) error {
	if err := p.walk(ctx, p.named, mode{online: !p.Check, update: p.Update, named: true}); err != nil {
		return err
	}
	// The others keep their pins, unless they share one that has moved.
	rest := mode{online: p.Update}
	if err := p.walk(ctx, p.others, rest); err != nil {
		return err
	}
	if err := p.pack(); err != nil {
		return err
	}
	// Searching all folders is slow, and only a change to what is there can break a tree.
	if slices.ContainsFunc(p.store.Remotes, p.alters) {
		if err := p.walkTrees(ctx, p.newTrees(ctx), rest); err != nil {
			return err
		}
		if err := p.pack(); err != nil {
			return err
		}
	}
	p.listEntries()
	p.notes = append(p.notes, p.walks.notes...)
	return p.findUnused()
}

func (p *plan) walk(ctx context.Context, from roots, m mode) error {
	if err := p.walkTrees(ctx, from.trees, m); err != nil {
		return err
	}
	for _, entry := range from.entries {
		if err := p.walkEntry(ctx, entry, m); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// pack makes the lock that the walks so far call for.
func (p *plan) pack() error {
	p.next = &lock.Lock{Trees: sortedSet(p.trees)}
	p.contents = map[*lock.Pin]lock.Content{}
	for _, old := range p.store.Remotes {
		p.carryOver(old)
	}
	for _, u := range p.walks.uses {
		pin, content, err := u.pack()
		if err != nil {
			return err
		}
		p.next.Remotes = append(p.next.Remotes, pin)
		p.contents[pin] = content
	}
	return nil
}

// carryOver keeps all of an old pin, if something that was not walked may need it.
func (p *plan) carryOver(old *lock.Pin) {
	keptFor := old.KeptFor
	if !p.removesNothing() {
		keptFor = slices.DeleteFunc(slices.Clone(keptFor), func(entry string) bool { return !slices.Contains(p.held, entry) })
		if len(keptFor) == 0 {
			return
		}
	}
	if u := p.walks.uses[old.Identity]; u != nil {
		u.include(old, keptFor)
		return
	}
	kept := *old
	kept.KeptFor = keptFor
	p.next.Remotes = append(p.next.Remotes, &kept)
}

func (p *plan) removesNothing() bool { return p.hasBrokenEntry || len(p.unwalked) > 0 }

// alters reports whether the next lock no longer serves all that an old pin did, unchanged.
func (p *plan) alters(old *lock.Pin) bool {
	pin := p.next.Find(old.Identity)
	return pin == nil || pin.Folder != old.Folder || !slices.Equal(pin.Paths, old.Paths)
}

func (p *plan) findUnused() error {
	ours, foreign, err := strays(p.store, p.next)
	for _, name := range ours {
		if p.walks.readByPath[name] {
			p.note("left %s, which a tree names by its path", p.name(filepath.Join(lock.VendorName, name)))
		} else {
			p.unused = append(p.unused, name)
		}
	}
	for _, name := range foreign {
		p.note("left %s, which kply did not write", p.name(filepath.Join(lock.VendorName, name)))
	}
	return err
}
