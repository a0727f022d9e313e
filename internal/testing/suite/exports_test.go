package suite

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const apiFile = "testdata/api.txt"

// TestThePublicAPI makes each change of what programs can use a decision. The root has
// aliases of internal types, so a new field far below it can be a new promise.
func TestThePublicAPI(t *testing.T) {
	packages := importPackages(t, ".", "./loader", "./resmap", "./resource", "./transformers", "./transformers/kyaml")
	root := packages[0]
	api := newAPI(root)
	var lines []string
	for _, pkg := range packages {
		for _, line := range api.describePackage(pkg) {
			switch {
			case !strings.Contains(line, module+"/internal/"):
				lines = append(lines, line)
			case pkg == root:
				t.Errorf("a program cannot name a type in %s", line)
			default:
				// It serves the build, and no program can use it.
			}
		}
	}

	got := strings.Join(lines, "\n") + "\n"
	if *update {
		if err := os.WriteFile(apiFile, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(apiFile)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("the API has changed; if that is meant, run this test with -update (-was +is):\n%s", diff)
	}
}

func importPackages(t *testing.T, dirs ...string) (packages []*types.Package) {
	var paths []string
	exports := map[string]string{}
	listing := goCommand(t, append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, dirs...)...)
	for line := range strings.Lines(listing) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		paths = append(paths, path)
		exports[path] = export
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range paths {
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

// publicAPI describes exports in a program's words, which stay the same if an internal type moves.
type publicAPI struct {
	// aliases holds the names that the root gives to types of other packages.
	aliases map[types.Type]string
}

func newAPI(root *types.Package) publicAPI {
	api := publicAPI{aliases: map[types.Type]string{}}
	for _, name := range root.Scope().Names() {
		if object, ok := root.Scope().Lookup(name).(*types.TypeName); ok && object.Exported() && object.IsAlias() {
			api.aliases[types.Unalias(object.Type())] = root.Name() + "." + name
		}
	}
	return api
}

func (api publicAPI) describePackage(pkg *types.Package) (lines []string) {
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		qualified := pkg.Name() + "." + name
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.TypeName:
			lines = append(lines, api.describeType(qualified, object.Type())...)
		case *types.Const:
			lines = append(lines, fmt.Sprintf("%s %s = %s", qualified, api.spell(object.Type()), object.Val()))
		default:
			lines = append(lines, qualified+" "+api.spell(object.Type()))
		}
	}
	return lines
}

func (api publicAPI) describeType(name string, t types.Type) []string {
	var members []string
	kind := "struct"
	if fields, isStruct := t.Underlying().(*types.Struct); isStruct {
		for field := range fields.Fields() {
			if field.Exported() && field.Embedded() {
				members = append(members, name+"."+field.Name()+" embedded "+api.spell(field.Type()))
			} else if field.Exported() {
				members = append(members, name+"."+field.Name()+" "+api.spell(field.Type()))
			}
		}
	} else {
		kind = api.spell(t.Underlying())
	}
	if named, isNamed := types.Unalias(t).(*types.Named); isNamed {
		for method := range named.Methods() {
			if method.Exported() {
				members = append(members, name+"."+method.Name()+" "+api.spell(method.Type()))
			}
		}
	}
	slices.Sort(members)
	return append([]string{name + " type " + kind}, members...)
}

// spell writes a type without the names of parameters. An internal one with no alias has its whole path.
func (api publicAPI) spell(t types.Type) string {
	t = types.Unalias(t)
	if alias, known := api.aliases[t]; known {
		return alias
	}
	switch t := t.(type) {
	case *types.Pointer:
		return "*" + api.spell(t.Elem())
	case *types.Slice:
		return "[]" + api.spell(t.Elem())
	case *types.Map:
		return "map[" + api.spell(t.Key()) + "]" + api.spell(t.Elem())
	case *types.Signature:
		text := "func" + api.spellAll(t.Params(), t.Variadic())
		if t.Results().Len() == 1 {
			text += " " + api.spell(t.Results().At(0).Type())
		} else if t.Results().Len() > 1 {
			text += " " + api.spellAll(t.Results(), false)
		}
		return text
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if strings.HasPrefix(pkg.Path(), module+"/internal/") {
			return pkg.Path()
		}
		return pkg.Name()
	})
}

func (api publicAPI) spellAll(list *types.Tuple, isVariadic bool) string {
	var spelt []string
	for variable := range list.Variables() {
		spelt = append(spelt, api.spell(variable.Type()))
	}
	if last := len(spelt) - 1; isVariadic {
		spelt[last] = "..." + strings.TrimPrefix(spelt[last], "[]")
	}
	return "(" + strings.Join(spelt, ", ") + ")"
}
