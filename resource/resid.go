package resource

import (
	"fmt"

	"github.com/kply/kply/internal/yaml/objectid"
)

// ResId identifies an object.
type ResId struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Namespace  string `json:"namespace,omitempty"`
}

// Ref returns id in the form that the results of package kply have: a kply.ObjectRef.
func (id ResId) Ref() objectid.Ref {
	return objectid.Ref{APIVersion: id.APIVersion, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

// KindAndName returns what tells the object from others in any version of its API.
func (id ResId) KindAndName() (kind, namespace, name string) { return id.Kind, id.Namespace, id.Name }

// Group returns the API group, which is empty for the core kinds.
func (id ResId) Group() string { return objectid.Group(id.APIVersion) }

// Version returns the API version without its group.
func (id ResId) Version() string { return objectid.Version(id.APIVersion) }

// String names the object as messages do: Deployment "web" in namespace "shop".
func (id ResId) String() string {
	if id.Namespace == "" {
		return fmt.Sprintf("%s %q", id.Kind, id.Name)
	}
	return fmt.Sprintf("%s %q in namespace %q", id.Kind, id.Name, id.Namespace)
}
