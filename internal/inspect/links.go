package inspect

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/check/needs"
	"github.com/kply/kply/internal/support/source"
)

// Span is a piece of one line.
type Span = needs.Span

// extent is a Span, or if it has a lastLine the lines from that of the Span on.
type extent struct {
	Span
	lastLine int
}

func linesFrom(first source.Location, lastLine int) extent {
	return extent{Span: Span{Location: first}, lastLine: lastLine}
}

func (e extent) holds(at source.Location) bool {
	if e.lastLine == 0 {
		return e.Holds(at)
	}
	return e.File == at.File && e.Line <= at.Line && at.Line <= e.lastLine
}

// link leads from a use to what it means: to go to a definition follows it, and to find references goes back.
type link struct {
	use, declaration extent
	// isOneWay is set on a second link between the same things.
	isOneWay bool
}

// Definitions returns what the path, the variable, the name or the patch at a place stands for.
func (in *Inspector) Definitions(at source.Location) []Span {
	at, isSameLine := in.sound(at)
	if !isSameLine {
		return nil
	}
	users := in.usersOf(at.File)
	// The narrowest comes first, since a patch may hold any of the others.
	for _, find := range []func() []link{
		func() []link { return in.pathLinks(at.File, users) },
		func() []link { return in.variableLinks(users) },
		func() []link { return nameLinks(users, func(g *needs.Graph) []needs.Link { return g.LinksFrom(at) }) },
		func() []link { return in.patchLinks(users) },
	} {
		var found []Span
		for _, l := range find() {
			if l.use.holds(at) {
				found = append(found, l.declaration.Span)
			}
		}
		if found != nil {
			return in.tidied(found)
		}
	}
	return nil
}

// References returns the uses of what is declared at a place, or failing that those of its file.
func (in *Inspector) References(at source.Location) []Span {
	at, isSameLine := in.sound(at)
	if !isSameLine {
		return nil
	}
	users := in.usersOf(at.File)
	names := nameLinks(users, func(g *needs.Graph) []needs.Link { return g.LinksTo(at) })
	found := usesOf(at, slices.Concat(names, in.variableLinks(users), in.patchLinks(users)))
	if found == nil {
		found = usesOf(at, in.pathLinks(at.File, users))
	}
	return in.tidied(found)
}

func usesOf(at source.Location, links []link) (uses []Span) {
	for _, l := range links {
		if !l.isOneWay && l.declaration.holds(at) {
			uses = append(uses, l.use.Span)
		}
	}
	return uses
}

// nameLinks asks the graph of each cluster or folder that has one of some Targets.
func nameLinks(users []user, ask func(*needs.Graph) []needs.Link) (links []link) {
	asked := map[*check.View]bool{}
	for _, u := range users {
		if asked[u.view] || u.view.IsBroken() {
			continue
		}
		asked[u.view] = true
		for _, l := range ask(u.view.Needs()) {
			links = append(links, link{use: extent{Span: l.From}, declaration: extent{Span: l.To}})
		}
	}
	return links
}

// tidied returns places as they are typed, sorted, and each once.
func (in *Inspector) tidied(spans []Span) []Span {
	for i := range spans {
		spans[i].Location = in.asTyped(spans[i].Location)
	}
	slices.SortFunc(spans, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, b.Length-a.Length)
	})
	return slices.CompactFunc(spans, func(a, b Span) bool { return a.Location == b.Location })
}
