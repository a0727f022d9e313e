package helm

// Which values could be unread, and what they could be meant for, by the text of the charts alone.

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/diag"
)

// wordsIn returns each word of some templates that follows a dot or stands between quotes, as keys do.
func wordsIn(templates []*template) map[string]bool {
	words := map[string]bool{}
	for _, t := range templates {
		for rest := t.file.Text; ; {
			_, rest, _ = strings.Cut(rest, "{{")
			if rest == "" {
				break
			}
			var action string
			action, rest, _ = strings.Cut(rest, "}}")
			addWords(words, action)
		}
	}
	return words
}

func addWords(words map[string]bool, action string) {
	if strings.HasPrefix(strings.TrimLeft(action, "- "), "/*") {
		return
	}
	for {
		start := strings.IndexAny(action, ".\"`")
		if start < 0 {
			return
		}
		action = action[start+1:]
		rest := strings.TrimLeftFunc(action, func(r rune) bool { return isWordCharacter(r) || r == '-' })
		if word := strings.TrimRight(action[:len(action)-len(rest)], "-"); word != "" {
			words[word] = true
		}
	}
}

// scope is a map among the values, as the charts know it.
type scope struct {
	path []string
	// member is the chart that it belongs to, and isTop tells that it is all of that chart's values.
	member *member
	isTop  bool
	// known holds the same map in the defaults of each chart that has it.
	known    []*values.Value
	isGlobal bool
}

// below returns the scope under a key.
func (s scope) below(key string) scope {
	inner := scope{path: append(slices.Clip(s.path), key), member: s.member, known: childOfEach(s.known, key), isGlobal: s.isGlobal}
	if !s.isTop {
		return inner
	}
	if key == globalKey {
		inner.isGlobal = true
		s.member.each(func(c *Chart) {
			inner.known = append(inner.known, childOfEach([]*values.Value{{Data: c.defaults}}, key)...)
		})
	}
	for _, each := range s.member.members {
		if each.name == key {
			inner.member = each
			inner.isTop = true
			inner.known = append(inner.known, &values.Value{Data: each.defaults})
		}
	}
	return inner
}

// readers returns the charts whose templates can read the scope: its own, those above it, and the libraries of all these.
func (s scope) readers() []*Chart {
	var charts []*Chart
	for m := s.member; m != nil; m = m.parent {
		m.each(func(c *Chart) {
			if c == m.Chart || c.metadata.isLibrary() || s.isGlobal {
				charts = append(charts, c)
			}
		})
	}
	return charts
}

func (s scope) knows(key string) bool {
	isReserved := s.isTop && (key == globalKey || key == "tags" || key == "exports" || s.hasDependency(key))
	if isReserved || childOfEach(s.known, key) != nil {
		return true
	}
	return slices.ContainsFunc(s.readers(), func(c *Chart) bool { return c.words()[key] })
}

// hasDependency also knows those that are off.
func (s scope) hasDependency(key string) bool {
	return s.member.hasMember(key) || slices.ContainsFunc(s.member.metadata.Dependencies, func(d *Dependency) bool {
		return d.Alias == key || d.Alias == "" && d.Name == key
	})
}

// A suspect is a value that the charts do not know. It may still be one that they print with all its neighbours.
type suspect struct {
	*values.Value
	path       []string
	isSupplied bool
	guesses    []guess
}

type guess struct {
	mistake Mistake
	path    []string
}

type suspectFinder struct {
	*Rendering
	isSupplied bool
	suspects   []suspect
}

func (f *suspectFinder) walk(data any, in scope) {
	if list, ok := data.(values.List); ok {
		for i, item := range list {
			f.walk(item.Data, in.below(strconv.Itoa(i)))
		}
	}
	m, _ := data.(values.Map)
	for _, key := range slices.Sorted(maps.Keys(m)) {
		inner := in.below(key)
		isOff := in.isTop && !inner.isTop && in.hasDependency(key)
		// Of a chart's own defaults, only what is at the top or under a dependency can have missed one.
		isOwn := !f.isSupplied && in.member == f.root
		isBlank := m[key].Data == nil || m[key].Data == ""
		if (!isOwn || !isBlank) && !in.knows(key) {
			f.consider(m, key, in, isOwn)
		}
		if !isOff && (!isOwn || inner.isTop) {
			f.walk(m[key].Data, inner)
		}
	}
}

func (f *suspectFinder) consider(m values.Map, key string, in scope, isOwn bool) {
	s := suspect{Value: m[key], path: append(slices.Clip(in.path), key), isSupplied: f.isSupplied}
	add := func(mistake Mistake, keys ...string) {
		s.guesses = append(s.guesses, guess{mistake, slices.Concat(in.path, keys)})
	}
	if in.isTop {
		for _, each := range in.member.members {
			// One that the dependency is given as well is mostly an anchor.
			isGiven := m[each.name].Child(key) != nil
			if !isGiven && (each.defaults[key] != nil || each.words()[key]) && !each.metadata.isLibrary() {
				add(NotUnderDependency, each.name, key)
			}
			if each.metadata.Name == key {
				add(Misspelt, each.name)
			}
		}
	}
	if first, _, isDotted := strings.Cut(key, "."); isDotted && in.knows(first) {
		add(Dotted, strings.Split(key, ".")...)
	}
	if nearest := nearMiss(key, in.keys()); nearest != "" && !isOwn {
		add(Misspelt, nearest)
	}
	// With no better sign, one whose key or text is printed counts as read. That spares a probe for each label and variable.
	if s.guesses == nil && (isOwn || f.isPrinted(key, s.Value)) {
		return
	}
	if s.guesses == nil {
		for _, c := range in.readers() {
			if nearest := nearMiss(key, slices.Collect(maps.Keys(c.words()))); nearest != "" {
				add(Misspelt, nearest)
			}
		}
	}
	f.suspects = append(f.suspects, s)
}

// nearMiss returns the candidate that a key is a typo of, or "". Keys such as minAvailable and maxUnavailable are alike, but no typos.
func nearMiss(key string, candidates []string) string {
	nearest := diag.Nearest(key, candidates)
	plain := func(text string) string { return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(text)) }
	if nearest == "" || levenshtein.ComputeDistance(plain(key), plain(nearest)) > 2 {
		return ""
	}
	return nearest
}

// keys returns those that the defaults have in the scope, and the names of the dependencies.
func (s scope) keys() []string {
	var keys []string
	for _, known := range s.known {
		m, _ := known.Data.(values.Map)
		keys = slices.AppendSeq(keys, maps.Keys(m))
	}
	if s.isTop {
		for _, each := range s.member.members {
			keys = append(keys, each.name)
		}
	}
	return keys
}

func (f *suspectFinder) isPrinted(key string, v *values.Value) bool {
	const telling = 8 // A shorter text is there by chance too often.
	text, _ := v.Data.(string)
	return slices.ContainsFunc(f.outputs, func(o *output) bool {
		return containsWord(o.text, key) || len(text) >= telling && strings.Contains(o.text, text)
	})
}

func containsWord(text, word string) bool {
	for word != "" {
		before, after, found := strings.Cut(text, word)
		if !found {
			break
		}
		startsWord := before == "" || !isWordCharacter(rune(before[len(before)-1]))
		if startsWord && (after == "" || !isWordCharacter(rune(after[0]))) {
			return true
		}
		text = after
	}
	return false
}
