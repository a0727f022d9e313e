package values

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/support/source"
)

// These are Helm's own limits.
const (
	maxListIndex = 65536
	maxPathDepth = 30
)

// Syntax is a way to read the text of a Setting.
type Syntax int

const (
	// Typed is that of --set: a text may be a number, a boolean, null or a {list}, and a comma starts another assignment.
	Typed Syntax = iota
	// Strings is that of --set-string: the same, but every scalar is a string.
	Strings
	// Literal takes the text as it is, like the content for --set-file.
	Literal
)

// A Setting is Path=Text on Helm's command line, such as servers[0].port=80.
type Setting struct {
	Path, Text string
	Syntax     Syntax
	// At is the place of Text, with the mark of a Secret if it is one's. KeyAt is that of Path.
	At, KeyAt source.Pos
}

// Set makes an assignment. It writes to m and to what m holds, which may be shared with
// the Maps that it was merged from. Its errors quote nothing.
func (m Map) Set(s Setting) error {
	r := &setReader{Setting: s, rest: s.Path + "="}
	if s.Syntax != Literal {
		r.rest += s.Text
	}
	for r.rest != "" {
		steps, err := r.path()
		if err != nil {
			return err
		}
		value, err := r.value()
		if err != nil {
			return err
		}
		if _, err := r.put(&Value{Data: m}, steps, value); err != nil {
			return err
		}
		// Any further keys are part of the text.
		r.KeyAt = s.At
	}
	return nil
}

// step is a key of a map, or if that is empty, an index of a list.
type step struct {
	key   string
	index int
}

type setReader struct {
	Setting
	rest string
	// items is how many the indexes so far may have made.
	items int
}

// until reads up to and past the first of the stops that has no backslash before it. At the end, stop is 0.
func (r *setReader) until(stops string) (text string, stop byte) {
	var read []byte
	escaped := false
	for i := range len(r.rest) {
		c := r.rest[i]
		switch {
		case !escaped && strings.IndexByte(stops, c) >= 0:
			r.rest = r.rest[i+1:]
			return string(read), c
		case !escaped && c == '\\':
			escaped = true
		default:
			escaped = false
			read = append(read, c)
		}
	}
	r.rest = ""
	return string(read), 0
}

func (r *setReader) path() ([]step, error) {
	var steps []step
	for len(steps) <= maxPathDepth {
		key, stop := r.until("=.[,")
		if key == "" {
			return nil, errors.New("a key is empty")
		}
		steps = append(steps, step{key: key})
		for stop == '[' {
			digits, _ := r.until("]")
			index, err := strconv.Atoi(digits)
			key, stop = r.until("=.[")
			if err != nil || index < 0 || key != "" {
				return nil, errors.New("expected the index of a list in brackets")
			}
			r.items += min(index, maxListIndex+1)
			if r.items > maxListIndex || len(steps) > maxPathDepth {
				return nil, errors.New("the lists are too long")
			}
			steps = append(steps, step{index: index})
		}
		switch stop {
		case '=':
			return steps, nil
		case ',', 0:
			return nil, errors.New(`the value is read as helm reads --set, where a comma needs a \ before it`)
		}
	}
	return nil, errors.New("the path is too long")
}

func (r *setReader) value() (*Value, error) {
	if r.Syntax == Literal {
		return r.placed(r.Text), nil
	}
	if !strings.HasPrefix(r.rest, "{") {
		text, _ := r.until(",")
		return r.placed(r.typed(text)), nil
	}
	r.rest = r.rest[1:]
	var items List
	for {
		text, stop := r.until(",}")
		items = append(items, r.placed(r.typed(text)))
		switch stop {
		case '}':
			r.rest = strings.TrimPrefix(r.rest, ",")
			return r.placed(items), nil
		case 0:
			return nil, errors.New("the value starts a list with {, and does not end it")
		}
	}
}

func (r *setReader) placed(data any) *Value { return &Value{data, r.At, r.KeyAt} }

func (r *setReader) typed(text string) any {
	if r.Syntax == Strings {
		return text
	}
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err == nil && (text == "0" || text[0] != '0') {
		return number
	}
	return text
}

// put returns old, which may be nil, edited in place to have a value at a path. What is
// not there is made, but nothing on the way is replaced.
func (r *setReader) put(old *Value, steps []step, value *Value) (*Value, error) {
	if len(steps) == 0 {
		return value, nil
	}
	if steps[0].key == "" {
		return r.putItem(old, steps, value)
	}
	if old == nil {
		old = r.placed(Map{})
	}
	m, ok := old.Data.(Map)
	if !ok {
		return nil, errors.New("a value on the way is no map")
	}
	inner, err := r.put(m[steps[0].key], steps[1:], value)
	if err == nil {
		m[steps[0].key] = inner
	}
	return old, err
}

func (r *setReader) putItem(old *Value, steps []step, value *Value) (*Value, error) {
	if old == nil {
		old = r.placed(List{})
	}
	list, ok := old.Data.(List)
	if !ok {
		return nil, errors.New("a value on the way is no list")
	}
	index := steps[0].index
	for list = slices.Clip(list); len(list) <= index; {
		list = append(list, r.placed(nil))
	}
	item := list[index]
	// In a list, Helm puts a map in place of whatever else it finds.
	if _, isMap := item.Data.(Map); item.Data == nil || !isMap && len(steps) > 1 && steps[1].key != "" {
		item = nil
	}
	item, err := r.put(item, steps[1:], value)
	if err != nil {
		return nil, err
	}
	list[index] = item
	return &Value{list, old.At, old.KeyAt}, nil
}
