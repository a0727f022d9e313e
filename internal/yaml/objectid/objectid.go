// Package objectid names a Kubernetes object, for builds and for kubectl's side alike.
package objectid

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// Ref names an object. It is exported as kply.ObjectRef, so its fields and methods are promised.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Of returns the name that the tree of an object gives itself.
func Of(root *yaml.Node) Ref {
	metadata := node.Get(root, "metadata")
	return Ref{node.Text(root, "apiVersion"), node.Text(root, "kind"), node.Text(metadata, "namespace"), node.Text(metadata, "name")}
}

// Group returns the API group, which is empty for the core group.
func (r Ref) Group() string { return Group(r.APIVersion) }

// String returns KIND.GROUP/NAME, as kubectl prints it.
func (r Ref) String() string {
	kind := strings.ToLower(r.Kind)
	if group := r.Group(); group != "" {
		kind += "." + group
	}
	return kind + "/" + cmp.Or(r.Name, "<unknown>")
}

// Group returns the group of an API version, which is empty for the core group.
func Group(apiVersion string) string {
	if group, _, ok := strings.Cut(apiVersion, "/"); ok {
		return group
	}
	return ""
}

// Version returns an API version without its group.
func Version(apiVersion string) string { return apiVersion[strings.IndexByte(apiVersion, '/')+1:] }

// KindAndName returns what tells the object from others in any version of its API.
func (r Ref) KindAndName() (kind, namespace, name string) { return r.Kind, r.Namespace, r.Name }
