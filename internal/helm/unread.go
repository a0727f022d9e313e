package helm

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// maxUnreadProbes bounds the search in one release. Sound values mostly take none.
const maxUnreadProbes = 40

// An UnreadValue is one that the chart does not know, and that changes nothing in this release.
type UnreadValue struct {
	Path yamlpath.Path
	// At is the place of its key. If that has the mark of a Secret, the Path may be no text to show.
	At source.Pos
	// IsSupplied is false for one in the top chart's own values.yaml, which is looked at only for what is meant for a dependency.
	IsSupplied bool

	Mistake Mistake
	// Meant is the path nearby at which the value does change the objects.
	Meant yamlpath.Path
}

// Mistake is how a value has missed its place.
type Mistake int

const (
	// Misspelt is replicacount for replicaCount, or a dependency's name for its alias.
	Misspelt Mistake = iota + 1
	// Dotted is db.size as one key.
	Dotted
	// NotUnderDependency is size for db.size, where db is a dependency.
	NotUnderDependency
)

// Unread returns the outermost values that nothing reads, and that have a near miss.
// A key that the chart's defaults have, or that its templates name, is never among them. It fails only if ctx is done.
func (r *Rendering) Unread(ctx context.Context) ([]UnreadValue, error) {
	finder := suspectFinder{Rendering: r}
	top := scope{member: r.root, known: []*values.Value{{Data: r.chart.defaults}}, isTop: true}
	finder.isSupplied = true
	finder.walk(r.release.Values, top)
	finder.isSupplied = false
	top.known = nil
	finder.walk(r.chart.defaults, top)

	// With no near miss, the chart may well read a value under other settings. That is not worth a probe.
	suspects := slices.DeleteFunc(finder.suspects, func(s suspect) bool { return len(s.guesses) == 0 })
	j := judge{r, newAllowance(maxUnreadProbes)}
	var unread []UnreadValue
	for _, s := range suspects {
		isWithin := func(u UnreadValue) bool {
			return strings.HasPrefix(yamlpath.Of(s.path...).Pointer(), u.Path.Pointer()+"/")
		}
		if slices.ContainsFunc(unread, isWithin) {
			continue
		}
		found, isUnread, err := j.judge(ctx, s)
		if err != nil {
			return nil, err
		}
		if isUnread {
			unread = append(unread, found)
		}
	}
	return unread, nil
}

type judge struct {
	*Rendering
	left *allowance
}

// shows reports whether a change makes any difference. Once the probes have run out, the answer is the given one.
func (j judge) shows(ctx context.Context, c change, otherwise bool) (bool, error) {
	if j.left.isSpent() {
		return otherwise, nil
	}
	probed, err := j.probe(ctx, c)
	j.left.spend(probed)
	return !j.isSameAs(probed), err
}

func (j judge) judge(ctx context.Context, s suspect) (found UnreadValue, isUnread bool, err error) {
	var leaves []*values.Value
	values.Map{"": s.Value}.Walk(func(_ []string, v *values.Value) bool {
		if v.IsLeaf() {
			leaves = append(leaves, v)
		}
		return true
	})
	altered := replacing(leaves, nudged)
	for _, replaced := range []map[*values.Value]any{{s.Value: nil}, altered} {
		isRead, err := j.shows(ctx, change{replaced: replaced}, true)
		if isRead || err != nil {
			return found, false, err
		}
	}
	found = UnreadValue{Path: yamlpath.Of(s.path...), At: s.KeyAt.Or(s.At).AsSecretAs(s.At), IsSupplied: s.isSupplied}
	for _, g := range s.guesses {
		// It may be just what the default is, and show only if it is altered.
		for _, replaced := range []map[*values.Value]any{nil, altered} {
			move := func(given map[string]any) { putAt(given, g.path, s.Plain(replaced)) }
			matters, err := j.shows(ctx, change{edit: move}, false)
			if matters || err != nil {
				found.Mistake = g.mistake
				found.Meant = yamlpath.Of(g.path...)
				return found, true, err
			}
		}
	}
	return found, false, nil
}

// putAt returns some plain values with data merged in at a path, as far as it can be in place.
func putAt(into any, path []string, data any) any {
	if len(path) == 0 {
		old, wasMap := into.(map[string]any)
		if m, isMap := data.(map[string]any); isMap && wasMap {
			new(merger).fillIn(m, old, true)
		}
		return data
	}
	if list, isList := into.([]any); isList {
		if index, err := strconv.Atoi(path[0]); err == nil && 0 <= index && index < len(list) {
			list[index] = putAt(list[index], path[1:], data)
		}
		return list
	}
	m, isMap := into.(map[string]any)
	if !isMap {
		m = map[string]any{}
	}
	m[path[0]] = putAt(m[path[0]], path[1:], data)
	return m
}
