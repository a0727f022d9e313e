package resource

import (
	"iter"
	"slices"
)

// history is one earlier id, and through before all the others. Being a list
// that grows at its head, it is shared by every overlay of a base.
type history struct {
	kind, name, namespace string
	// prefix and suffix are what the name was given when it left this id.
	prefix, suffix string
	before, first  *history
}

// Remembered returns r with its current id added to its previous ones, and with
// the prefix or suffix, if any, that its name is about to get. The namespace is
// the effective one, which depends on a schema that r does not know.
func (r *Resource) Remembered(namespace, prefix, suffix string) *Resource {
	edited := *r
	edited.history = r.history.push(history{kind: r.id.Kind, name: r.id.Name, namespace: namespace, prefix: prefix, suffix: suffix})
	edited.keepAnnotationsMap()
	return &edited
}

func (h *history) push(entry history) *history {
	entry.before = h
	entry.first = &entry
	if h != nil {
		entry.first = h.first
	}
	return &entry
}

// PreviousIds yields the ids that r has had, newest first. Their namespaces are
// effective ones, and their API version is the current one.
func (r *Resource) PreviousIds() iter.Seq[ResId] {
	return func(yield func(ResId) bool) {
		for h := r.history; h != nil && yield(r.idAt(h)); {
			h = h.before
		}
	}
}

// HasHad reports whether match accepts the current id or a previous one.
func (r *Resource) HasHad(match func(ResId) bool) bool {
	for h := r.history; h != nil; h = h.before {
		if match(r.idAt(h)) {
			return true
		}
	}
	return match(r.id)
}

// OriginalId returns the oldest of the previous ids, or false and the current id.
func (r *Resource) OriginalId() (id ResId, previous bool) {
	if r.history == nil {
		return r.id, false
	}
	return r.idAt(r.history.first), true
}

func (r *Resource) idAt(h *history) ResId {
	return ResId{APIVersion: r.id.APIVersion, Kind: h.kind, Name: h.name, Namespace: h.namespace}
}

// Affixes returns the prefixes and the suffixes that r's name was given, outermost first.
func (r *Resource) Affixes() (prefixes, suffixes []string) {
	return r.history.collect(func(h *history) string { return h.prefix }),
		r.history.collect(func(h *history) string { return h.suffix })
}

// collect returns one part of every entry that has it, newest first.
func (h *history) collect(part func(*history) string) []string {
	var parts []string
	for ; h != nil; h = h.before {
		if text := part(h); text != "" {
			parts = append(parts, text)
		}
	}
	return slices.Clip(parts)
}
