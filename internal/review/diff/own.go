package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/node"
)

// This file finds the changes that differ between builds only by what each build
// calls its own. Only what a change leaves alone counts as that: a new label value
// or prefix is news, and has to be said for each build.

// word is a text that stands for the same thing in each build, under a name for that thing.
type word struct{ role, text string }

const (
	namespaceRole = "namespace"
	// labelRole comes before the label's key.
	labelRole = "label "
)

// alias is what an object's name is without its hash, and as it is written.
type alias struct{ unhashed, written string }

// affixes returns what a build has put around the name of an object.
func (c *comparison) affixes(o *object) (prefix, suffix string) {
	ref, written := c.names(o)
	prefix, suffix, _ = strings.Cut(o.withoutHash(ref.Name), written)
	return prefix, suffix
}

// sides returns one object twice if it is added or removed.
func (p pair) sides() (before, after *object) {
	return cmp.Or(p.before, p.after), cmp.Or(p.after, p.before)
}

// aliasesOf returns the aliases of the names on both sides.
func (c *comparison) aliasesOf(pairs []pair) map[string]alias {
	aliases := map[string]alias{}
	for _, p := range pairs {
		before, after := p.sides()
		oldPrefix, oldSuffix := c.affixes(before)
		prefix, suffix := c.affixes(after)
		for _, o := range []*object{before, after} {
			ref, written := c.names(o)
			unhashed := o.withoutHash(ref.Name)
			if prefix != oldPrefix || suffix != oldSuffix {
				written = unhashed
			}
			aliases[ref.Name] = alias{unhashed, written}
		}
	}
	return aliases
}

// wordsOf returns the namespace, affixes and labels that an object keeps. It takes the data of its two sides.
func (c *comparison) wordsOf(p pair, oldData, newData apiobject.Map) []word {
	all := func(o *object, data apiobject.Map) []word {
		prefix, suffix := c.affixes(o)
		words := []word{{namespaceRole, apiobject.Text(data, "metadata", "namespace")}, {"prefix", strings.Trim(prefix, "-.")}, {"suffix", strings.Trim(suffix, "-.")}}
		for _, key := range slices.Sorted(maps.Keys(labelsOf(data))) {
			words = append(words, word{labelRole + key, apiobject.Text(labelsOf(data), key)})
		}
		return words
	}
	before, after := p.sides()
	old := all(before, oldData)
	return slices.DeleteFunc(all(after, newData), func(w word) bool { return w.text == "" || !slices.Contains(old, w) })
}

// wordsOfAdded is wordsOf for an object that has kept nothing. Its namespace counts if a
// kustomization has put it there, and a label if some object had it before.
func (c *comparison) wordsOfAdded(p pair, data apiobject.Map) []word {
	if c.oldLabels == nil {
		c.oldLabels = map[word]bool{}
		for _, r := range c.before.Objects {
			for key, value := range node.Entries(node.Get(r.Outline(), "metadata", "labels")) {
				c.oldLabels[word{labelRole + key.Value, value.Value}] = true
			}
		}
	}
	original, _ := p.after.OriginalId()
	return slices.DeleteFunc(c.wordsOf(p, data, data), func(w word) bool {
		return w.role == namespaceRole && w.text == original.Namespace || strings.HasPrefix(w.role, labelRole) && !c.oldLabels[w]
	})
}

// has reports whether an object has a word in a role.
func (o *Object) has(role string) bool {
	return slices.ContainsFunc(o.words, func(w word) bool { return w.role == role })
}

// writtenAs is what an object is known by across builds.
type writtenAs struct{ kind, name string }

// untouched returns the namespace of an unchanged object for each name that one is written with.
func (c *comparison) untouched(pairs []pair) map[writtenAs]string {
	namespaces := map[writtenAs]string{}
	for _, p := range pairs {
		if p.isUnchanged() {
			ref, written := c.names(p.after)
			namespaces[writtenAs{ref.Kind, written}] = ref.Namespace
		}
	}
	return namespaces
}

// HasNamesake reports whether an object that does not change is written with the same kind and name.
func HasNamesake(o Object) bool { return o.place != "" }

// placeOf tells an object from a namesake that the change leaves alone, if it has one.
func placeOf(entry *Object, p pair, untouched map[writtenAs]string) string {
	namespace, found := untouched[writtenAs{entry.Ref.Kind, entry.written}]
	if !found {
		return ""
	}
	if namespace != entry.Ref.Namespace {
		return "in " + entry.Ref.Namespace
	}
	_, o := p.sides()
	return o.withoutHash(entry.Ref.Name)
}

// ownNames returns for each build the part of its name that the fewest others have.
func ownNames(builds []Build) []string {
	split := func(b Build) []string { return partsOfName(strings.ReplaceAll(b.Dir, ":", "/")) }
	counts := map[string]int{}
	for _, b := range builds {
		for _, part := range split(b) {
			counts[part]++
		}
	}
	names := make([]string, len(builds))
	for i, b := range builds {
		names[i] = slices.MinFunc(split(b), func(a, b string) int { return counts[a] - counts[b] })
	}
	return names
}

// A leniency returns what is left of the likeness of a change, once some differences are overlooked.
type leniency func(o occurrence, ownName string) likeness

// overReferences lets a name follow its object, if one line of a base writes it.
func overReferences(o occurrence, _ string) likeness {
	written := func(text string) string { return cmp.Or(o.object.aliases[text].written, text) }
	return likeness{mapTexts(o.likeness.value, written), o.likeness.sources, true}
}

// overWords lets hashes, the name of a build and the words of an object differ.
func overWords(o occurrence, ownName string) likeness {
	words := append([]word{{"name", ownName}}, o.object.words...)
	slices.SortStableFunc(words, func(a, b word) int { return len(b.text) - len(a.text) })
	blurred := func(text string) string { return withRoles(cmp.Or(o.object.aliases[text].unhashed, text), words) }
	return likeness{mapTexts(o.likeness.value, blurred), o.likeness.sources, o.likeness.bySource}
}

// withRoles replaces each word by its role, unless it is part of a longer one.
func withRoles(text string, words []word) string {
	isEdge := func(i int) bool {
		return i < 0 || i >= len(text) || !unicode.IsLetter(rune(text[i])) && !unicode.IsDigit(rune(text[i]))
	}
	var out strings.Builder
	for i := 0; i < len(text); {
		found := slices.IndexFunc(words, func(w word) bool {
			return w.text != "" && strings.HasPrefix(text[i:], w.text) && isEdge(i-1) && isEdge(i+len(w.text))
		})
		if found < 0 {
			out.WriteByte(text[i])
			i++
		} else {
			out.WriteString("\x00" + words[found].role + "\x00")
			i += len(words[found].text)
		}
	}
	return out.String()
}

func mapTexts(value any, f func(string) string) any {
	switch value := value.(type) {
	case string:
		return f(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapTexts(item, f)
		}
		return items
	case apiobject.Map:
		entries := make(apiobject.Map, len(value))
		for key, entry := range value {
			entries[key] = mapTexts(entry, f)
		}
		return entries
	}
	return value
}

// joinAlike joins the parts that are alike under a leniency, where that spares a reviewer a long list
// and there are at least so many of them.
func joinAlike(parts []*part, overlook leniency, fewest int, names []string) []*part {
	keys, alike := partKeys{}, map[partKey][]*part{}
	for _, p := range parts {
		// What is in every build has nothing to join.
		if len(p.occurrences) == len(names) {
			continue
		}
		found := map[partKey]bool{}
		for _, o := range p.occurrences {
			o.likeness = overlook(o, names[o.build])
			found[keys.next(o)] = true
		}
		if len(found) == 1 {
			for key := range found {
				alike[key] = append(alike[key], p)
			}
		}
	}
	for _, all := range alike {
		var joined []occurrence
		for _, p := range all {
			joined = append(joined, p.occurrences...)
		}
		if len(all) < fewest || len(joined) < SmallestSet {
			continue
		}
		for _, p := range all {
			p.occurrences = nil
		}
		slices.SortFunc(joined, func(a, b occurrence) int { return a.build - b.build })
		all[0].occurrences, all[0].varies = joined, true
	}
	return slices.DeleteFunc(parts, func(p *part) bool { return p.occurrences == nil })
}
