package apischema

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
)

// ParseOpenAPI returns the kinds and definitions of an OpenAPI v2 or v3 document.
func ParseOpenAPI(document apiobject.Map) Group {
	group := Group{Definitions: map[string]*Schema{}}
	definitions := definitionsOf(document)
	routes := routesOf(document)
	for _, name := range apiobject.Keys(definitions) {
		if scalarNamed(name) != nil {
			continue
		}
		group.Definitions[shortName(name)] = parseSchema(definitions[name])
		for _, gvk := range apiobject.MapsAt(definitions[name], gvkExtension) {
			kind := &Kind{APIVersion: apiVersionOf(gvk), Kind: apiobject.Text(gvk, "kind"), Schema: &Schema{Name: shortName(name)}}
			kind.LacksDefaults = document["definitions"] != nil
			routes.describe(kind)
			group.Kinds = append(group.Kinds, kind)
		}
	}
	return group
}

const gvkExtension = "x-kubernetes-group-version-kind"

func definitionsOf(document apiobject.Map) apiobject.Map {
	if definitions := apiobject.MapAt(document, "definitions"); definitions != nil {
		return definitions
	}
	return apiobject.MapAt(document, "components", "schemas")
}

func apiVersionOf(gvk apiobject.Map) string {
	return strings.TrimPrefix(apiobject.Text(gvk, "group")+"/"+apiobject.Text(gvk, "version"), "/")
}

// routes holds a document's URL paths, and for each kind the path of one object.
type routes struct {
	paths  apiobject.Map
	byKind map[kindID]string
}

func routesOf(document apiobject.Map) routes {
	r := routes{apiobject.MapAt(document, "paths"), map[kindID]string{}}
	for _, url := range apiobject.Keys(r.paths) {
		gvk := apiobject.MapAt(r.paths[url], "get", gvkExtension)
		if gvk != nil && strings.HasSuffix(url, "/{name}") && !strings.Contains(url, "/watch/") {
			r.byKind[kindID{apiVersionOf(gvk), apiobject.Text(gvk, "kind")}] = url
		}
	}
	return r
}

func (r routes) describe(kind *Kind) {
	url, ok := r.byKind[kindID{kind.APIVersion, kind.Kind}]
	if !ok {
		return
	}
	kind.Aliases = []string{path.Base(path.Dir(url))}
	kind.ClusterScoped = !strings.Contains(url, "/{namespace}/")
	kind.Status = r.paths[url+"/status"] != nil
	if r.paths[url+"/scale"] != nil {
		kind.Replicas = []string{"spec", "replicas"}
	}
}

// shortName turns io.k8s.api.apps.v1.Deployment into apps.v1.Deployment.
func shortName(name string) string {
	if parts := strings.Split(name, "."); strings.HasPrefix(name, "io.k8s.") && len(parts) > 5 &&
		(parts[2] == "api" || parts[3] == "pkg") {
		return strings.Join(parts[len(parts)-3:], ".")
	}
	return name
}

// scalarNamed returns the schema of a type that OpenAPI describes too loosely, or nil.
func scalarNamed(name string) *Schema {
	switch name {
	case "io.k8s.apimachinery.pkg.api.resource.Quantity":
		return &Schema{Type: Quantity}
	case "io.k8s.apimachinery.pkg.util.intstr.IntOrString":
		return &Schema{Type: IntOrString}
	case "io.k8s.apimachinery.pkg.runtime.RawExtension":
		return &Schema{}
	}
	return nil
}

// parseSchema reads an OpenAPI schema. What it cannot make sense of takes any value.
func parseSchema(raw any) *Schema {
	m, _ := raw.(apiobject.Map)
	s := &Schema{}
	if name := referenceOf(m); name == "" {
		parseContent(s, m)
	} else if scalar := scalarNamed(name); scalar != nil {
		s = scalar
	} else {
		s.Name = shortName(name)
	}
	s.Default = m["default"]
	s.Nullable = m["nullable"] == true
	s.ListType = apiobject.Text(m, "x-kubernetes-list-type")
	s.ListKeys = stringsIn(m["x-kubernetes-list-map-keys"])
	s.MapType = apiobject.Text(m, "x-kubernetes-map-type")
	s.Strategy = apiobject.Text(m, "x-kubernetes-patch-strategy")
	s.MergeKey = apiobject.Text(m, "x-kubernetes-patch-merge-key")
	return s
}

func referenceOf(m apiobject.Map) string {
	ref := apiobject.Text(m, "$ref")
	if all := apiobject.ListAt(m, "allOf"); ref == "" && len(all) == 1 {
		ref = apiobject.Text(all[0], "$ref")
	}
	return ref[strings.LastIndex(ref, "/")+1:]
}

func parseContent(s *Schema, m apiobject.Map) {
	s.Format = apiobject.Text(m, "format")
	s.Required = stringsIn(m["required"])
	s.Enum = stringsIn(m["enum"])
	s.Constraints = parseConstraints(m)
	s.Open = m["x-kubernetes-preserve-unknown-fields"] == true || m["additionalProperties"] == true
	if typ := apiobject.Text(m, "type"); slices.Contains([]string{Object, Array, String, Integer, Number, Boolean}, typ) {
		s.Type = typ
	}
	if m["x-kubernetes-int-or-string"] == true || s.Format == IntOrString {
		s.Type = IntOrString
		s.Format = ""
	}
	for key, property := range apiobject.MapAt(m, "properties") {
		s.setProperty(key, parseSchema(property))
	}
	if values := apiobject.MapAt(m, "additionalProperties"); values != nil {
		s.Values = parseSchema(values)
	}
	if items := apiobject.MapAt(m, "items"); items != nil {
		s.Items = parseSchema(items)
	}
	if s.Type == Object && s.Properties == nil && s.Values == nil {
		s.Open = true
	}
	if m["x-kubernetes-embedded-resource"] == true {
		s.addObjectFields()
		s.Required = append(s.Required, "apiVersion", "kind")
	}
}

func (s *Schema) setProperty(key string, property *Schema) {
	if s.Properties == nil {
		s.Properties = map[string]*Schema{}
	}
	s.Properties[key] = property
}

// addObjectFields adds the fields that every object has, whatever its CRD says.
func (s *Schema) addObjectFields() {
	if own, _ := s.Properties["metadata"].Field("name"); own != nil && own.Constraints != nil {
		// That is all that a CRD may ask of metadata.
		constraints := *cmp.Or(s.Constraints, &Constraints{})
		metadata := &Schema{Properties: map[string]*Schema{"name": own}}
		constraints.AllOf = append(slices.Clip(constraints.AllOf), &Schema{Properties: map[string]*Schema{"metadata": metadata}})
		s.Constraints = &constraints
	}
	s.setProperty("apiVersion", &Schema{Type: String})
	s.setProperty("kind", &Schema{Type: String})
	s.setProperty("metadata", &Schema{Name: ObjectMeta})
}

func stringsIn(list any) []string {
	var texts []string
	for _, item := range apiobject.ListAt(list) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
