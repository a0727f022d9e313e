package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
)

// goTypes reads the type declarations of one Kubernetes release.
type goTypes struct {
	moduleVersion string
	// packages holds each that was read, by a name such as apps.v1.
	packages map[string]*goPackage
}

// goPackage holds what a package declares, by the names of its types.
type goPackage struct {
	types map[string]ast.Expr
	// isEnum tells the types that take only the values of their constants.
	isEnum    map[string]bool
	constants map[string][]ast.Expr
	// values holds those of the constants by their own names.
	values map[string]ast.Expr
}

func newGoTypes(release string) *goTypes {
	return &goTypes{"v0." + strings.TrimPrefix(release, "v1."), map[string]*goPackage{}}
}

// annotate sets Zero and Enum on the properties of a definition.
func (g *goTypes) annotate(name string, definition *apischema.Schema) {
	dot := strings.LastIndex(name, ".")
	declared, ok := g.load(name[:dot]).types[name[dot+1:]].(*ast.StructType)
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
			g.enumerate(name[:dot], field.Type, property)
		}
	}
}

// enumerate adds the choices that a server's OpenAPI documents list, and the recorded ones leave out.
func (g *goTypes) enumerate(pkg string, goType ast.Expr, s *apischema.Schema) {
	switch goType := goType.(type) {
	case *ast.StarExpr:
		g.enumerate(pkg, goType.X, s)
	case *ast.ArrayType:
		if s.Items != nil {
			g.enumerate(pkg, goType.Elt, s.Items)
		}
	case *ast.MapType:
		if s.Values != nil {
			g.enumerate(pkg, goType.Value, s.Values)
		}
	case *ast.SelectorExpr:
		// These are the names under which the packages import the core group.
		if slices.Contains([]string{"v1", "corev1", "apiv1", "api"}, goType.X.(*ast.Ident).Name) {
			g.enumerate("core.v1", goType.Sel, s)
		}
	case *ast.Ident:
		if declared := g.load(pkg); declared.isEnum[goType.Name] {
			s.Enum = g.textsOf(declared.constants[goType.Name])
		}
	}
}

func (g *goTypes) textsOf(values []ast.Expr) (texts []string) {
	for _, value := range values {
		if imported, ok := value.(*ast.SelectorExpr); ok {
			value = g.load("core.v1").values[imported.Sel.Name]
		}
		literal, ok := value.(*ast.BasicLit)
		if !ok {
			log.Fatalf("cannot read the constant %v", value)
		}
		texts = append(texts, strings.Trim(literal.Value, `"`))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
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

func (g *goTypes) load(pkg string) *goPackage {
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
	names, err := filepath.Glob(filepath.Join(moduleDir(module+"@"+g.moduleVersion), dir, "*.go"))
	check(err)
	declared := &goPackage{
		types: map[string]ast.Expr{}, isEnum: map[string]bool{}, constants: map[string][]ast.Expr{}, values: map[string]ast.Expr{},
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(filepath.Base(name), "generated") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution|parser.ParseComments)
		check(err)
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				declared.add(general)
			}
		}
	}
	g.packages[pkg] = declared
	return declared
}

func (p *goPackage) add(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			p.types[spec.Name.Name] = spec.Type
			tags := strings.Split(declaration.Doc.Text(), "\n")
			p.isEnum[spec.Name.Name] = slices.Contains(tags, "+enum") || slices.Contains(tags, "+k8s:enum")
		case *ast.ValueSpec:
			p.addConstant(spec)
		}
	}
}

// addConstant takes both A Type = "a" and A = Type("a").
func (p *goPackage) addConstant(spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	goType, value := spec.Type, spec.Values[0]
	if conversion, ok := value.(*ast.CallExpr); ok && len(conversion.Args) == 1 {
		goType, value = conversion.Fun, conversion.Args[0]
	}
	p.values[spec.Names[0].Name] = value
	if name, ok := goType.(*ast.Ident); ok {
		p.constants[name.Name] = append(p.constants[name.Name], value)
	}
}
