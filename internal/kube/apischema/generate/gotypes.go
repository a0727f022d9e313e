package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// goTypes reads the type declarations of one Kubernetes release.
type goTypes struct {
	moduleVersion string
	// packages holds the declarations of each package, such as apps.v1, by name.
	packages map[string]map[string]ast.Expr
}

func newGoTypes(release string) *goTypes {
	return &goTypes{"v0." + strings.TrimPrefix(release, "v1."), map[string]map[string]ast.Expr{}}
}

// annotate sets Zero on the properties of a definition.
func (g *goTypes) annotate(name string, definition *apischema.Schema) {
	dot := strings.LastIndex(name, ".")
	declared, ok := g.declarations(name[:dot])[name[dot+1:]].(*ast.StructType)
	if !ok {
		if definition.Properties != nil {
			log.Fatalf("no Go struct for %s", name)
		}
		return
	}
	for _, field := range declared.Fields.List {
		if field.Tag == nil {
			continue
		}
		key, options, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		if inlined, ok := field.Type.(*ast.Ident); ok && key == "" {
			g.annotate(name[:dot+1]+inlined.Name, definition)
		} else if property := definition.Properties[key]; property != nil {
			property.Zero = zeroOf(field.Type, property, strings.Contains(options, "omitempty"))
		}
	}
}

// zeroOf applies the rules of encoding/json.
func zeroOf(goType ast.Expr, property *apischema.Schema, omitEmpty bool) apischema.Zero {
	_, isPointer := goType.(*ast.StarExpr)
	isTime := property.Name == "meta.v1.Time" || property.Name == "meta.v1.MicroTime"
	isStruct := property.Name != "" || property.Type == apischema.Quantity || property.Type == apischema.IntOrString
	isCollection := property.Items != nil || property.Values != nil || property.Format == "byte"
	switch {
	case isTime, property.Name == "" && property.Type == "", isPointer && omitEmpty:
		return apischema.ZeroKept
	case omitEmpty && !isStruct:
		return apischema.ZeroOmitted
	case isPointer, isCollection:
		return apischema.ZeroNull
	}
	return apischema.ZeroFilled
}

func (g *goTypes) declarations(pkg string) map[string]ast.Expr {
	if g.packages[pkg] != nil {
		return g.packages[pkg]
	}
	module, dir := "k8s.io/api", strings.ReplaceAll(pkg, ".", "/")
	switch group, _, _ := strings.Cut(pkg, "."); group {
	case "meta":
		module, dir = "k8s.io/apimachinery", "pkg/apis/"+dir
	case "apiextensions":
		module, dir = "k8s.io/apiextensions-apiserver", "pkg/apis/"+dir
	case "apiregistration":
		module, dir = "k8s.io/kube-aggregator", "pkg/apis/"+dir
	}
	root := apiobject.Text(runForJSON("go", "mod", "download", "-json", module+"@"+g.moduleVersion), "Dir")
	names, err := filepath.Glob(filepath.Join(root, dir, "types*.go"))
	check(err)
	declared := map[string]ast.Expr{}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		check(err)
		for n := range ast.Preorder(file) {
			if spec, ok := n.(*ast.TypeSpec); ok {
				declared[spec.Name.Name] = spec.Type
			}
		}
	}
	g.packages[pkg] = declared
	return declared
}
