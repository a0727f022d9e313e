// Package lastapplied reads and writes the annotation in which client-side apply
// keeps an object's configuration, byte for byte as kubectl does.
package lastapplied

import (
	"cmp"
	"maps"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Annotation is the key of the annotation.
const Annotation = secret.LastApplied

// MaxAnnotations is the most bytes of keys and values that the API server takes.
const MaxAnnotations = 256 << 10

// Path returns the path of the annotation.
func Path() yamlpath.Path { return yamlpath.Of("metadata", "annotations", Annotation) }

// Text returns the annotation as it stands, or "".
func Text(data apiobject.Map) string {
	return apiobject.Text(data, "metadata", "annotations", Annotation)
}

// Has reports whether data has the annotation, be it empty.
func Has(data apiobject.Map) bool {
	_, ok := apiobject.MapAt(data, "metadata", "annotations")[Annotation]
	return ok
}

// Get returns the configuration stored in an object, or nil if there is none.
func Get(object apiobject.Object) (apiobject.Map, error) {
	text := Text(object.Data)
	if text == "" {
		return nil, nil
	}
	value, _ := apiobject.ParseJSON([]byte(text)) // Its errors quote the text.
	config, ok := value.(apiobject.Map)
	if !ok {
		return nil, diag.Errorf(object.At(Path()),
			"%s: the last-applied annotation is corrupt: expected an object in JSON", apiobject.Describe(object.Data)).
			Hint("kubectl apply set-last-applied, or kply last-applied set, writes it anew")
	}
	return config, nil
}

// Placed returns data as kubectl sends it: in a namespace if and only if its kind
// has them. An empty namespace stands for "default".
func Placed(data apiobject.Map, clusterScoped bool, namespace string) apiobject.Map {
	data, metadata := withOwnMetadata(data)
	if clusterScoped {
		delete(metadata, "namespace")
	} else {
		metadata["namespace"] = cmp.Or(apiobject.Text(metadata, "namespace"), namespace, "default")
	}
	return data
}

// Encode returns the annotation that kubectl apply gives to data.
func Encode(data apiobject.Map) string {
	data, annotations := withOwnAnnotations(data)
	delete(annotations, Annotation)
	return string(apiobject.JSON(data)) + "\n"
}

// With returns data with text as its annotation. The two share all else.
func With(data apiobject.Map, text string) apiobject.Map {
	data, annotations := withOwnAnnotations(data)
	annotations[Annotation] = text
	return data
}

// Refreshed returns data with the annotation that it would get if it were applied
// with no namespace named. Its own namespace stays as it is.
func Refreshed(object apiobject.Object, catalog *apischema.Catalog, rep *diag.Reporter) apiobject.Map {
	data := With(object.Data, Encode(Placed(object.Data, catalog.KindOf(object.Data).ClusterScoped, "")))
	CheckSize(data, object.At(nil), rep)
	return data
}

// Stamp returns the objects of a build, each with the annotation added. The CRDs
// among them tell which custom kinds have no namespace.
func Stamp(roots []*yaml.Node, rep *diag.Reporter) ([]*yaml.Node, error) {
	objects := make([]apiobject.Object, len(roots))
	for i, root := range roots {
		var err error
		objects[i], err = apiobject.Printed(root, rep)
		if err != nil {
			return nil, err
		}
		err = objects[i].Check()
		if err != nil {
			return nil, err
		}
	}
	var catalog apischema.Catalog
	catalog.AddCRDs(objects)
	stamped := make([]*yaml.Node, len(roots))
	for i, object := range objects {
		text := node.String(source.Of(object.Node), Text(Refreshed(object, &catalog, rep)))
		text.Style = yaml.DoubleQuotedStyle // The one style that keeps any text on its way out.
		if secret.Within(object.Node) {
			text = secret.Mark(text)
		}
		stamped[i] = node.WithPath(object.Node, text, "metadata", "annotations", Annotation)
	}
	return stamped, nil
}

// CheckSize warns if the API server would refuse the annotations of data.
func CheckSize(data apiobject.Map, at source.Pos, rep *diag.Reporter) {
	size := 0
	for key, value := range apiobject.MapAt(data, "metadata", "annotations") {
		size += len(key) + len(apiobject.Text(value))
	}
	if size <= MaxAnnotations {
		return
	}
	warning := rep.Warn(diag.AnnotationTooLarge, at,
		"%s has %d bytes of them, and the limit is %d", apiobject.Describe(data), size, MaxAnnotations)
	if size-len(Text(data)) > MaxAnnotations {
		warning.Hint("move the data into a ConfigMap")
	}
}

func withOwnMetadata(data apiobject.Map) (copied, metadata apiobject.Map) {
	copied = maps.Clone(data)
	metadata = apiobject.Map{}
	maps.Copy(metadata, apiobject.MapAt(data, "metadata"))
	copied["metadata"] = metadata
	return copied, metadata
}

func withOwnAnnotations(data apiobject.Map) (copied, annotations apiobject.Map) {
	copied, metadata := withOwnMetadata(data)
	annotations = apiobject.Map{}
	for key, value := range apiobject.MapAt(metadata, "annotations") {
		annotations[key] = apiobject.Text(value) // kubectl reads null as "".
	}
	metadata["annotations"] = annotations
	return copied, annotations
}
