package snapshot

import (
	"maps"
	"slices"
)

// unsavedLayer is the texts that an editor holds, over the files that it has opened.
type unsavedLayer struct {
	*layer
	texts map[string]string
}

// Edited returns s with unsaved texts in place of the files at their absolute paths.
// They replace any that s has. touched names what has changed on disk since s was made.
func (s *Snapshot) Edited(unsaved map[string]string, touched ...string) *Snapshot {
	below := s.store
	var before map[string]string
	if earlier, ok := below.(unsavedLayer); ok {
		below = earlier.below
		before = earlier.texts
	}

	edited := unsavedLayer{newLayer(below), maps.Clone(unsaved)}
	changed := slices.Clone(touched)
	for path, text := range unsaved {
		edited.put(path, textFile(text, 0o644))
		if old, had := before[path]; !had || old != text {
			changed = append(changed, path)
		}
	}
	for path := range before {
		if _, kept := unsaved[path]; !kept {
			changed = append(changed, path)
		}
	}
	slices.Sort(changed)
	return s.derive(edited, changed)
}
