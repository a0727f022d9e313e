package randomcluster

import (
	"fmt"
	"strings"
)

type objectKind int

const (
	configMap objectKind = iota
	service
	// Variables are a ConfigMap or a Secret for postBuild, with one key.
	variablesInConfigMap
	variablesInSecret
	// A widget is a custom resource, whose scope only a widgetCRD tells.
	widget
	widgetCRD
)

// object is a manifest, in a file of its own.
type object struct {
	kind                  objectKind
	file, name, namespace string
	value                 string
	// uses is a reference to a variable, which follows the value.
	uses string
	// isClusterScoped is for a widgetCRD, and isInvalid for a service.
	isClusterScoped, isInvalid bool
	// prologue goes before the YAML. It is a comment, or a syntax error.
	prologue string
	// isLost leaves its file out, although a kustomization lists it.
	isLost bool
}

func (r *repository) newObject(kind objectKind) *object {
	name := r.unique("object")
	o := &object{kind: kind, file: name + ".yaml", name: name, namespace: "shop", value: r.unique("value")}
	if !r.isPlain && r.chance(50) {
		o.namespace = ""
	}
	return o
}

func (r *repository) newVariables() *object {
	o := r.newObject(pick(r, []objectKind{variablesInConfigMap, variablesInSecret}))
	o.namespace = fluxNamespace
	r.suppliers = append(r.suppliers, o)
	return o
}

// addObject adds an object of any kind that suits the repository.
func (r *repository) addObject(f *folder) {
	var o *object
	switch roll := r.IntN(100); {
	case roll < 15:
		o = r.newObject(service)
	case r.isPlain || roll < 45:
		o = r.newObject(configMap)
	case roll < 70 && r.kinds[0] == kustomization:
		o = r.newVariables()
	case r.find(widgetCRD) != nil || r.chance(50):
		o = r.newObject(widget)
	default:
		o = r.newObject(widgetCRD)
		o.isClusterScoped = r.chance(75)
	}
	f.objects = append(f.objects, o)
}

// find returns an object of a kind, or nil.
func (r *repository) find(kind objectKind) *object {
	for _, f := range r.folders {
		for _, o := range f.objects {
			if o.kind == kind {
				return o
			}
		}
	}
	return nil
}

// variable returns the name of the variable that a supplier has.
func (o *object) variable() string { return strings.ToUpper(o.name) }

func (o *object) text() string {
	metadata := "metadata:\n  name: " + o.name + "\n" + optional("  namespace: %s\n", o.namespace)
	value := o.value + optional("-%s", o.uses)
	switch o.kind {
	case service:
		field := "targetPort"
		if o.isInvalid {
			field = "targetport"
		}
		return fmt.Sprintf("apiVersion: v1\nkind: Service\n%sspec:\n  ports:\n  - port: 80\n    %s: %s\n", metadata, field, o.value)
	case variablesInConfigMap:
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\n%sdata:\n  %s: %s\n", metadata, o.variable(), value)
	case variablesInSecret:
		return fmt.Sprintf("apiVersion: v1\nkind: Secret\n%sstringData:\n  %s: %s\n", metadata, o.variable(), value)
	case widget:
		return fmt.Sprintf("apiVersion: example.com/v1\nkind: Widget\n%sspec:\n  value: %s\n", metadata, value)
	case widgetCRD:
		scope := "Namespaced"
		if o.isClusterScoped {
			scope = "Cluster"
		}
		return fmt.Sprintf(crdFormat, o.value, scope)
	}
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\n%sdata:\n  key: %s\n", metadata, value)
}

const crdFormat = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
  annotations: {note: %s}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: %s
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

// optional formats a value, unless it is empty.
func optional(format, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}
