package flux

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// These are helm's own limits.
const (
	maxListIndex = 65536
	maxPathDepth = 30
)

// setting is a targetPath with its text. Flux joins the two with "=" and reads
// that as helm reads --set, so a comma in the text starts another assignment.
// Its errors quote nothing.
type setting struct {
	path, text string
	// literal takes the text as it is.
	literal bool
	// wrap is applied to each scalar that is set.
	wrap func(any) any
}

// step is a key of a map, or if that is empty, an index of a list.
type step struct {
	key   string
	index int
}

// into edits v in place.
func (s setting) into(v values) error {
	r := &setReader{rest: s.path + "="}
	if n := len(s.text); !s.literal {
		if r.strings = n > 0 && s.text[0] == s.text[n-1] && (s.text[0] == '"' || s.text[0] == '\''); r.strings {
			s.text = strings.Trim(s.text, `"'`)
		}
		r.rest += s.text
	}
	for r.rest != "" {
		steps, err := r.path()
		var value any = s.text
		if err == nil && !s.literal {
			value, err = r.value()
		}
		if err == nil {
			_, err = put(map[string]any(v), true, steps, mapScalars(value, s.wrap))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type setReader struct {
	rest string
	// strings tells that no text is a number, a boolean or null.
	strings bool
	items   int
}

// until reads up to and past the first of the stops that has no backslash before it. At the end, stop is 0.
func (r *setReader) until(stops string) (text string, stop byte) {
	var read []byte
	for i := 0; i < len(r.rest); i++ {
		if c := r.rest[i]; strings.IndexByte(stops, c) >= 0 {
			r.rest = r.rest[i+1:]
			return string(read), c
		} else if c == '\\' {
			i++
		}
		read = append(read, r.rest[min(i, len(r.rest)):min(i+1, len(r.rest))]...)
	}
	r.rest = ""
	return string(read), 0
}

func (r *setReader) path() (steps []step, err error) {
	for len(steps) <= maxPathDepth {
		key, stop := r.until("=.[,")
		if key == "" {
			return nil, errors.New("a key is empty")
		}
		for steps = append(steps, step{key: key}); stop == '['; {
			digits, _ := r.until("]")
			index, err := strconv.Atoi(digits)
			if key, stop = r.until("=.["); err != nil || index < 0 || key != "" {
				return nil, errors.New("expected the index of a list in brackets")
			}
			// Each index may make a list of that length.
			if r.items += min(index, maxListIndex+1); r.items > maxListIndex || len(steps) > maxPathDepth {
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

func (r *setReader) value() (any, error) {
	var isList bool
	if r.rest, isList = strings.CutPrefix(r.rest, "{"); !isList {
		text, _ := r.until(",")
		return r.typed(text), nil
	}
	for items := []any{}; ; {
		text, stop := r.until(",}")
		switch items = append(items, r.typed(text)); stop {
		case '}':
			r.rest = strings.TrimPrefix(r.rest, ",")
			return items, nil
		case 0:
			return nil, errors.New("the value starts a list with {, and does not end it")
		}
	}
}

func (r *setReader) typed(text string) any {
	if r.strings {
		return text
	}
	switch lower := strings.ToLower(text); lower {
	case "true", "false":
		return lower == "true"
	case "null":
		return nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && (text == "0" || text[0] != '0') {
		return number
	}
	return text
}

// put returns old, edited in place as far as it can be, with a value at a path. What is
// not there is made, but nothing on the way is replaced.
func put(old any, exists bool, steps []step, value any) (edited any, err error) {
	if len(steps) == 0 {
		return value, nil
	}
	first := steps[0]
	if first.key == "" {
		list, ok := old.([]any)
		if exists && !ok {
			return nil, errors.New("a value on the way is no list")
		}
		if missing := first.index + 1 - len(list); missing > 0 {
			list = slices.Concat(list, make([]any, missing))
		}
		list[first.index], err = put(list[first.index], list[first.index] != nil, steps[1:], value)
		return list, err
	}
	m, ok := old.(map[string]any)
	if exists && !ok {
		return nil, errors.New("a value on the way is no map")
	}
	if m == nil {
		m = map[string]any{}
	}
	inner, has := m[first.key]
	m[first.key], err = put(inner, has, steps[1:], value)
	return m, err
}

// integersIn spells as arguments of --set the integers that a targetPath has
// set. From a file helm would read them as floats, and print a large one as 1e+06.
func integersIn(value any, path string) (sets []string) {
	switch value := value.(type) {
	case int64:
		return []string{path[1:] + "=" + strconv.FormatInt(value, 10)}
	case []any:
		for i, item := range value {
			sets = append(sets, integersIn(item, path+"["+strconv.Itoa(i)+"]")...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			sets = append(sets, integersIn(value[key], path+"."+escapedKey(key))...)
		}
	}
	return sets
}

func escapedKey(key string) string {
	var escaped strings.Builder
	for _, r := range key {
		if strings.ContainsRune(`\.[=,`, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
