package appset

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// functions returns what Argo CD offers a template. None reaches the host, and each gives the same answer every time.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, template.FuncMap{
		"normalize": normalize, "slugify": slugify, "toYaml": toYAML, "fromYaml": fromYAML, "fromYamlArray": fromYAMLArray,
		// sprig's have no order.
		"keys": sortedKeys, "values": valuesByKey,
		// These are Go's own, named here to be bounded like the rest.
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
	})
	for name, function := range all {
		all[name] = bounded(name, function)
	}
	for name := range strings.FieldsSeq(unrepeatable) {
		all[name] = func(...any) (any, error) {
			return nil, gitops.Lackf(source.Pos{}, "what %s gives depends on chance or on the clock", name).
				Hint("write the value out: Argo CD too would change the Application again and again")
		}
	}
	return all
})

const unrepeatable = `now ago date dateInZone date_in_zone htmlDate htmlDateInZone durationRound
	randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd encryptAES
	genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`

// bounded makes a function fail rather than give a value that is too large, or that holds itself.
// text/template turns a panic into the error of the call.
func bounded(name string, function any) any {
	f := reflect.ValueOf(function)
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value {
		if foreseenSize(name, args) > maxText {
			panic(tooLarge())
		}
		results := call(args)
		if room := maxText; !fits(results[0], &room, 0) {
			panic(tooLarge())
		}
		return results
	}).Interface()
}

// foreseenSize tells about how much one of the functions that multiply would make, and 0 for any other.
func foreseenSize(name string, args []reflect.Value) float64 {
	span := func(from, to, step reflect.Value) float64 {
		return math.Abs(float64(to.Int())-float64(from.Int())) / max(math.Abs(float64(step.Int())), 1) * valueCost
	}
	switch zero := reflect.ValueOf(0); name {
	case "repeat":
		return float64(args[0].Int()) * float64(args[1].Len())
	case "indent", "nindent":
		return float64(args[0].Int()) * float64(1+strings.Count(args[1].String(), "\n"))
	case "replace":
		return float64(args[1].Len()) * float64(strings.Count(args[2].String(), args[0].String()))
	case "until":
		return span(zero, args[0], zero)
	case "untilStep":
		return span(args[0], args[1], args[2])
	case "seq":
		switch bounds := args[0]; bounds.Len() {
		case 1:
			return span(zero, bounds.Index(0), zero)
		case 2:
			return span(bounds.Index(0), bounds.Index(1), zero)
		case 3:
			return span(bounds.Index(0), bounds.Index(2), bounds.Index(1))
		}
	}
	return 0
}

// valueCost is what a value counts for, beside its text.
const valueCost = 8

// fits takes the size of v, were it printed, out of room.
func fits(v reflect.Value, room *int, depth int) bool {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if *room -= valueCost; depth > yamlread.MaxDepth {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		*room -= v.Len()
	case reflect.Slice:
		for i := range v.Len() {
			if !fits(v.Index(i), room, depth+1) {
				return false
			}
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			if !fits(key, room, depth+1) || !fits(value, room, depth+1) {
				return false
			}
		}
	}
	return *room >= 0
}

// slugify takes a name, after an optional length and whether to cut only at a dash.
func slugify(args ...any) (string, error) {
	name, length, atDash, ok := "", 50, true, true
	for i := 0; i < len(args) && ok; i++ {
		switch i {
		case len(args) - 1:
			name, ok = args[i].(string)
		case 0:
			length, ok = args[i].(int)
		case 1:
			atDash, ok = args[i].(bool)
		}
	}
	if !ok || length < 0 {
		return "", errors.New("expected [LENGTH [BOOLEAN]] NAME")
	}
	if name = normalize(name); !atDash {
		name = name[:min(length, len(name))]
	}
	slug := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' }), "-")
	if length == 0 || len(slug) <= length {
		return slug, nil
	}
	if dash := strings.LastIndexByte(slug[:length+1], '-'); dash >= 0 {
		length = dash
	}
	return slug[:length], nil
}

func toYAML(value any) (string, error) {
	data, err := sigsyaml.Marshal(value)
	return strings.TrimSuffix(string(data), "\n"), err
}

func fromYAML(text string) (map[string]any, error) {
	var read map[string]any
	err := sigsyaml.Unmarshal([]byte(text), &read)
	if read == nil {
		read = map[string]any{}
	}
	return read, err
}

func fromYAMLArray(text string) ([]any, error) {
	var read []any
	err := sigsyaml.Unmarshal([]byte(text), &read)
	return append([]any{}, read...), err
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
