package suite

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"
	"testing"
)

// TestEveryTypeOfTheAPICanBeNamed follows the fields and signatures of all that
// the root package exports. An internal type that it meets needs an alias.
func TestEveryTypeOfTheAPICanBeNamed(t *testing.T) {
	out := goCommand(t, "list", "-export", "-f", "{{.Export}}", ".")
	open := func(string) (io.ReadCloser, error) { return os.Open(strings.TrimSpace(out)) }
	root, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(module)
	if err != nil {
		t.Fatal(err)
	}
	reached, named := reachedTypes{}, map[types.Type]bool{}
	for _, name := range root.Scope().Names() {
		object := root.Scope().Lookup(name)
		reached.object(object)
		if _, isType := object.(*types.TypeName); isType && object.Exported() {
			named[types.Unalias(object.Type())] = true
		}
	}
	if len(reached) == 0 {
		t.Fatal("no type was reached")
	}
	for each := range reached {
		if !named[each] {
			t.Errorf("a program cannot name %s", each)
		}
	}
}

// reachedTypes holds types of the root package and of internal ones.
type reachedTypes map[*types.Named]bool

func (r reachedTypes) object(object types.Object) {
	if object.Exported() {
		r.follow(object.Type())
	}
}

func (r reachedTypes) follow(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if pkg := t.Obj().Pkg(); r[t] || pkg == nil || pkg.Path() != module && !strings.HasPrefix(pkg.Path(), module+"/internal/") {
			return
		}
		r[t] = true
		r.follow(t.Underlying())
		for method := range t.Methods() {
			r.object(method)
		}
	case *types.Struct:
		for field := range t.Fields() {
			r.object(field)
		}
	case *types.Signature:
		r.follow(t.Params())
		r.follow(t.Results())
	case *types.Tuple:
		for variable := range t.Variables() {
			r.follow(variable.Type())
		}
	case interface{ Elem() types.Type }:
		r.follow(t.Elem())
	}
}
