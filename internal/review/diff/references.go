package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
)

// A reference to an object has another value in each build that puts its own
// prefix, suffix or hash on the name. A change of it is still one change.

// affixes returns what a build has put around the name of an object.
func (c *comparison) affixes(o *object) [2]string {
	ref, written := c.names(o)
	prefix, suffix, _ := strings.Cut(o.withoutHash(ref.Name), written)
	return [2]string{prefix, suffix}
}

// writtenNames returns the name that each object is written with, by its final
// names on both sides. A new prefix or suffix is news, so it stays in the name.
func (c *comparison) writtenNames(pairs []pair) map[string]string {
	names := map[string]string{}
	for _, p := range pairs {
		before, after := cmp.Or(p.before, p.after), cmp.Or(p.after, p.before)
		keepsAffixes := c.affixes(before) == c.affixes(after)
		for _, o := range []*object{before, after} {
			ref, written := c.names(o)
			if !keepsAffixes {
				written = o.withoutHash(ref.Name)
			}
			names[ref.Name] = written
		}
	}
	return names
}

// asWritten returns an occurrence whose value names objects as they are written.
func asWritten(o occurrence) occurrence {
	o.groupingKey.value = mapTexts(o.groupingKey.value, func(text string) string {
		if written, isName := o.object.writtenNames[text]; isName {
			// The mark keeps it apart from a reference that has not followed its object.
			return "\x00" + written
		}
		return text
	})
	return o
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

// joinReferences joins the parts that are the same as written, where that spares a reviewer a long list.
func joinReferences(parts []*part, builds int) []*part {
	keys := partKeys{}
	alike := map[partKey][]*part{}
	for _, p := range parts {
		// What is in every build has nothing to join.
		if len(p.occurrences) == builds {
			continue
		}
		found := map[partKey]bool{}
		for _, o := range p.occurrences {
			found[keys.next(asWritten(o))] = true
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
		if len(all) == 1 || len(joined) < SmallestSet {
			continue
		}
		for _, p := range all {
			p.occurrences = nil
		}
		slices.SortFunc(joined, func(a, b occurrence) int { return a.build - b.build })
		all[0].occurrences = joined
		all[0].varies = true
	}
	return slices.DeleteFunc(parts, func(p *part) bool { return p.occurrences == nil })
}
