package apiserver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// resolve follows a field as the field manager prints it, such as
// .spec.ports[port=53,protocol="UDP"].name, as far as it leads in value. The
// notation escapes nothing, so it is matched against the data and not parsed.
func resolve(value any, field string) yamlpath.Path {
	var path yamlpath.Path
	for field != "" {
		if m, isMap := value.(apiobject.Map); isMap {
			key, found := longestKey(m, field)
			if !found {
				break
			}
			path = path.Key(key)
			value = m[key]
			field = field[1+len(key):]
			continue
		}
		selector, rest, _ := strings.Cut(strings.TrimPrefix(field, "["), "]")
		i := lastMatch(apiobject.ListAt(value), selector)
		if i < 0 {
			break
		}
		path = path.Item(i)
		value = apiobject.ListAt(value)[i]
		field = rest
	}
	return path
}

func longestKey(m apiobject.Map, field string) (longest string, found bool) {
	for key := range m {
		rest, ok := strings.CutPrefix(field, "."+key)
		if ok && (rest == "" || rest[0] == '.' || rest[0] == '[') && len(key) >= len(longest) {
			longest = key
			found = true
		}
	}
	return longest, found
}

// lastMatch prefers the later of two duplicates, which is the one at fault.
func lastMatch(items []any, selector string) int {
	for i, item := range slices.Backward(items) {
		differs := func(condition string) bool {
			key, want, _ := strings.Cut(condition, "=")
			got := item
			if key != "" {
				got = apiobject.Get(item, key)
			}
			return got != nil && fmt.Sprint(got) != strings.Trim(want, `"`)
		}
		if selector == fmt.Sprint(i) || strings.Contains(selector, "=") && !slices.ContainsFunc(strings.Split(selector, ","), differs) {
			return i
		}
	}
	return -1
}
