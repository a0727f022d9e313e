package settings

import (
	"reflect"
	"strings"

	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/version"
)

// layout holds the keys of a struct, those of embedded structs included.
type layout struct {
	fields []field
	// at is the index of the At field, if there is one.
	at []int
}

type field struct {
	key     string
	index   []int
	anyCase bool
	// since is the first release of kustomize that has it.
	since version.Kustomize
}

// layouts only remembers what reflection says, which every file would otherwise pay for again.
var layouts memo.Map[reflect.Type, layout]

func layoutOf(t reflect.Type) layout {
	return layouts.Get(t, func() (layout, bool) { return reflectLayout(t), true })
}

func reflectLayout(t reflect.Type) layout {
	var l layout
	for _, f := range reflect.VisibleFields(t) {
		key, option, _ := strings.Cut(f.Tag.Get("key"), ",")
		since, _ := version.ParseKustomize(f.Tag.Get("since")) // The tags are tested.
		switch {
		case f.Anonymous:
		case key == "-":
			l.at = f.Index
		case key == "":
			l.fields = append(l.fields, field{key: strings.ToLower(f.Name[:1]) + f.Name[1:], index: f.Index, since: since})
		default:
			l.fields = append(l.fields, field{key, f.Index, option == "anycase", since})
		}
	}
	return l
}

func (l layout) find(key string) (field, bool) {
	for _, f := range l.fields {
		if len(f.key) == len(key) && strings.EqualFold(f.key, key) {
			return f, true
		}
	}
	return field{}, false
}

// keys returns those that a release has.
func (l layout) keys(release version.Kustomize) (keys []string) {
	for _, f := range l.fields {
		if f.since <= release {
			keys = append(keys, f.key)
		}
	}
	return keys
}
