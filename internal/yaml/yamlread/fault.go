package yamlread

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A fault is a syntax error as the library's parser saw it.
type fault struct {
	// problem is the library's wording.
	problem string
	// at is where the parser gave up, and opened where the construct began that
	// it was reading.
	at, opened mark
}

// A mark is a line and a column, counted from 1. The zero mark is unknown.
type mark struct{ line, column int }

// faultOf says why and where a decoder failed.
//
// The library's message has no column, and its line is often that of the
// enclosing map, counted from 0. The true marks are in unexported fields, which
// reflection may read. Should they move, errors point at the document as a
// whole, and this package's tests fail.
func faultOf(decoder *yaml.Decoder, err error) fault {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	state := field(reflect.ValueOf(decoder), "parser")
	if strings.HasPrefix(problem, "unknown anchor") {
		return fault{problem: "unknown anchor", at: markIn(field(state, "event", "start_mark"))}
	}
	return fault{
		problem: problem,
		at:      markIn(field(state, "parser", "problem_mark")),
		opened:  markIn(field(state, "parser", "context_mark")),
	}
}

func markIn(v reflect.Value) mark {
	line, column := field(v, "line"), field(v, "column")
	if !line.CanInt() || !column.CanInt() {
		return mark{line: 1}
	}
	return mark{int(line.Int()) + 1, int(column.Int()) + 1}
}

// field follows names down from v. It returns the zero Value if one is missing.
func field(v reflect.Value, names ...string) reflect.Value {
	for _, name := range names {
		v = reflect.Indirect(v)
		if v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(name)
	}
	return v
}
