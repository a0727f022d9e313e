package settings

import (
	"reflect"
	"strings"

	"github.com/kply/kply/internal/support/memo"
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
		switch {
		case f.Anonymous:
		case key == "-":
			l.at = f.Index
		case key == "":
			l.fields = append(l.fields, field{key: strings.ToLower(f.Name[:1]) + f.Name[1:], index: f.Index})
		default:
			l.fields = append(l.fields, field{key, f.Index, option == "anycase"})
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

func (l layout) keys() []string {
	keys := make([]string, len(l.fields))
	for i, f := range l.fields {
		keys[i] = f.key
	}
	return keys
}
