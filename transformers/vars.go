package transformers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// BindVars marks the object that each var names. Its field is read later, by Vars.
func BindVars(vars []settings.Var) Transformer {
	return func(m *resmap.ResMap) error {
		for _, v := range vars {
			wanted := varObject(v)
			slots := m.Find(wanted)
			if wanted.Namespace == "" && m.Namespace(wanted) != resmap.NoNamespace {
				slots = m.Matching(wanted.Name, func(id resource.ResId) bool {
					id.Namespace = ""
					return id == wanted
				})
			}
			if len(slots) > 1 {
				problem := diag.Errorf(v.At, "var %s could mean several objects", v.Name.Value).Hint("give objref a namespace")
				return m.Ambiguous(problem, slots)
			}
			for _, slot := range slots {
				m.Set(slot, resource.Step{}, m.At(slot).Bound(v.Name.Value))
			}
		}
		return nil
	}
}

func varObject(v settings.Var) resource.ResId {
	target := v.Object.Target
	switch parts := strings.Split(v.Object.APIVersion.Value, "/"); {
	case len(parts) == 2:
		target.Group.Value, target.Version.Value = parts[0], parts[1]
	case len(parts) == 1 && parts[0] != "":
		target.Version.Value = parts[0]
	}
	return idOf(target)
}

// Vars expands $(NAME) in the fields that specs lead to.
func Vars(vars []settings.Var, specs []settings.FieldSpec) Transformer {
	return func(m *resmap.ResMap) error {
		if len(vars) == 0 {
			return nil
		}
		x, err := newExpander(m, vars)
		if err != nil {
			return err
		}
		edit := fieldspec.Edit{Field: x.expandField}
		err = editEach(m, resource.Step{Action: "vars"}, func(r *resource.Resource) (*resource.Resource, error) {
			kind := kindsOf(r.Id())
			clear(x.expandedLinks)
			for i := range specs {
				if !specs[i].Has(kind) {
					continue
				}
				x.wantsString = takesStrings(&specs[i])
				x.links = r.Links()
				root, err := edit.ApplyAll(treeForSpecs(r, kind, specs[i]), kind, specs[i:i+1])
				if err != nil {
					return nil, err
				}
				// Spec by spec, since a link that two of them reach is expanded twice.
				r = r.Overwritten(root, nil)
			}
			return r, nil
		})
		if err == nil {
			x.warnUnexpanded(m)
		}
		return err
	}
}

// takesStrings reports whether a number is wrong where a spec leads. The object's
// own annotations end as strings anyway.
func takesStrings(spec *settings.FieldSpec) bool {
	last := spec.Path[strings.LastIndexByte(spec.Path, '/')+1:]
	return slices.Contains([]string{"args", "command", "labels", "annotations"}, last) && spec.Path != "metadata/annotations" ||
		spec.Path == "data" || strings.HasSuffix(spec.Path, "env/value")
}

func newExpander(m *resmap.ResMap, vars []settings.Var) (*expander, error) {
	holders := map[string]*resource.Resource{}
	for _, r := range slices.Backward(m.Resources()) {
		for _, name := range r.Vars() {
			holders[name] = r
		}
	}
	x := &expander{values: map[string]*varValue{}, rep: m.Report, expandedLinks: map[int]*yaml.Node{}}
	finder := new(fieldpath.Finder)
	var errs []error
	for _, v := range vars {
		r := holders[v.Name.Value]
		if r == nil {
			problem := diag.Errorf(targetPos(v.Object.Target).Or(v.At),
				"var %s names an object that is not in the build: %s", v.Name.Value, varObject(v))
			errs = append(errs, m.Suggest(problem.Hint("objref needs the object's apiVersion, kind and name"), varObject(v)))
			continue
		}
		at := v.Field.Path.At.Or(v.At)
		path := varPath(cmp.Or(v.Field.Path.Value, defaultFieldPath))
		field, err := readField(r, path, finder)
		if err == nil && field == nil {
			err = diag.Errorf(at, "%s has no field %s", r.Id(), path).Hint(path.Hint(r.Node()))
		}
		if err == nil {
			x.values[v.Name.Value], err = newVarValue(field, v.Name.At)
		}
		errs = append(errs, diag.At(at, err))
	}
	return x, errors.Join(errs...)
}

// varPath parses a var's field path, in which ports[0] is allowed for ports.0.
func varPath(text string) fieldpath.Path {
	var path fieldpath.Path
	for _, segment := range fieldpath.Parse(text) {
		open := strings.LastIndexByte(segment, '[')
		index, isClosed := strings.CutSuffix(segment[open+1:], "]")
		if open >= 0 && isClosed && index != "" && strings.Trim(index, "0123456789") == "" {
			path = append(path, segment[:open], index)
		} else {
			path = append(path, segment)
		}
	}
	return path
}

// varValue is what a var stands for.
type varValue struct {
	at source.Pos
	// whole, with its tag, replaces a string that is nothing but the var. It is
	// embedded otherwise. A map or list has no tag, and replaces nothing.
	tag, whole, embedded string
	// met means that a field which a spec leads to has named the var.
	met bool
}

func newVarValue(field *yaml.Node, at source.Pos) (*varValue, error) {
	value := &varValue{at: at.AsSecretAs(source.Of(field)), tag: field.Tag}
	var parsed any
	var err error
	switch {
	case !node.IsScalar(field):
		return &varValue{}, nil
	case field.Tag == node.TagInt:
		parsed, err = strconv.Atoi(field.Value)
	case field.Tag == node.TagFloat:
		parsed, err = strconv.ParseFloat(field.Value, 64)
	case field.Tag == node.TagBool:
		parsed, err = strconv.ParseBool(field.Value)
	default:
		parsed = field.Value
		value.tag = node.TagString
	}
	if err != nil {
		return nil, diag.Errorf(source.Of(field), "a var can take a number only in decimal digits")
	}
	value.embedded = fmt.Sprint(parsed)
	value.whole = value.embedded
	if value.tag == node.TagFloat {
		value.whole = strconv.FormatFloat(parsed.(float64), 'f', -1, 64)
	}
	return value, nil
}
