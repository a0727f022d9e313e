package diff

import "cmp"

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
	return cmp.Or(p.after, p.before).withoutHash(entry.Ref.Name)
}
