package appset

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

// parameters are free-form. It is an alias since sprig and mergo know only the plain type.
type parameters = map[string]any

// row is the parameters of one Application, and the element, file or Secret that gives them.
type row struct {
	at         source.Pos
	parameters parameters
}

// rowOf reads a map as JSON gives it, with a float for every number. Null has no parameters.
func rowOf(n *yaml.Node) (row, error) {
	r := row{source.Of(n), parameters{}}
	if node.IsNull(n) {
		return r, nil
	}
	if !node.IsMap(n) {
		return r, diag.Errorf(r.at, "expected a map of parameters, found %s", node.Describe(n))
	}
	data, err := emit.JSON(nil, n)
	if err == nil {
		err = json.Unmarshal(data, &r.parameters)
	}
	return r, diag.At(r.at, err)
}

func rowsOf(items []*yaml.Node) (rows []row, err error) {
	rows = make([]row, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		rows[i], err = rowOf(items[i])
	}
	return rows, err
}

// parameterCost is the memory of one entry of a row, beside its text.
const parameterCost = 64

// flatten prints each scalar under a key such as db.port or zones.0. A long key is so repeated for all below it.
func flatten(r row, rep *diag.Reporter) (flat map[string]string, err error) {
	flat = map[string]string{}
	var add func(above, name string, value any)
	add = func(above, name string, value any) {
		if err == nil {
			err = rep.Spend(r.at, parameterCost+int64(len(above)+len(name)))
		}
		if err != nil {
			return
		}
		key := above + name
		prefix := key + "."
		switch value := value.(type) {
		case map[string]any:
			for name, below := range value {
				add(prefix, name, below)
			}
		case map[string]string:
			for name, below := range value {
				add(prefix, name, below)
			}
		case []any:
			for i, below := range value {
				add(prefix, strconv.Itoa(i), below)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range r.parameters {
		add("", key, value)
	}
	return flat, err
}

// normalize makes a name fit for an object.
func normalize(name string) string {
	const maxName = 253
	name = strings.Map(func(r rune) rune {
		if r == '.' || r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(name[:min(len(name), maxName)], "-.")
}
