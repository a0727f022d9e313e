package transformers

import (
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// A reach is the namespaces in which the references of an object are looked up.
// Objects with the same reach share one, so a pointer to it can be part of a map key.
type reach struct {
	// own is the object's effective namespace. A cluster-scoped object reaches all namespaces.
	own string
	// subjects are the namespaces of a RoleBinding's ServiceAccounts, as written and sorted.
	subjects []string
}

func (s *reach) isClusterWide() bool { return s.own == resmap.NoNamespace }

// includes reports whether a reference can mean r.
func (s *reach) includes(r *referent) bool {
	if s.isClusterWide() || r.namespace == s.own || r.namespace == resmap.NoNamespace {
		return true
	}
	return s.lists(r.Id().Namespace) && r.Id().Kind == "ServiceAccount"
}

// namespaces returns at least the effective namespaces of all that a reach
// includes, if it is not cluster-wide. A subject in namespace "" is in default.
func (s *reach) namespaces() []string {
	return append([]string{s.own, resmap.NoNamespace, "default"}, s.subjects...)
}

// meets reports whether any of a set of namespaces, as written, is in reach.
func (s *reach) meets(namespaces map[string]bool) bool {
	if s.isClusterWide() {
		return len(namespaces) > 0
	}
	if namespaces[s.own] || s.own == "default" && namespaces[""] {
		return true
	}
	// Either may be long, so the shorter one is read.
	if len(s.subjects) <= len(namespaces) {
		return slices.ContainsFunc(s.subjects, func(namespace string) bool { return namespaces[namespace] })
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(namespaces)), s.lists)
}

func (s *reach) lists(namespace string) bool {
	_, isListed := slices.BinarySearch(s.subjects, namespace)
	return isListed
}

// reaches hands out one reach for each distinct value.
type reaches map[reachKey]*reach

type reachKey struct {
	own      string
	subjects listKey
}

func (known reaches) of(m *resmap.ResMap, r *resource.Resource) (*reach, error) {
	subjects, err := subjectNamespaces(r)
	if err != nil {
		return nil, err
	}
	key := reachKey{m.Namespace(r.Id()), listKeyOf(subjects)}
	if known[key] == nil {
		known[key] = &reach{key.own, subjects}
	}
	return known[key], nil
}

// subjectNamespaces returns, sorted, the other namespaces that a RoleBinding reaches into.
func subjectNamespaces(r *resource.Resource) ([]string, error) {
	if r.Id().Kind != "RoleBinding" {
		return nil, nil
	}
	var namespaces []string
	for _, subject := range node.Items(node.Get(r.Node(), "subjects")) {
		if !node.IsMap(subject) {
			return nil, diag.Errorf(source.Of(subject), "expected a subject, found %s", node.Describe(subject))
		}
		namespace := node.Get(subject, "namespace")
		if namespace == nil || node.Text(subject, "kind") != "ServiceAccount" {
			continue
		}
		if namespace.ShortTag() != node.TagString {
			return nil, diag.Errorf(source.Of(namespace),
				"expected a string for the subject's namespace, found %s", node.Describe(namespace))
		}
		namespaces = append(namespaces, namespace.Value)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces), nil
}

// A listKey stands for a list of names in the key of a map, where Go takes no
// slice. It is only ever compared.
type listKey struct {
	length int
	text   string
}

func listKeyOf(names []string) listKey { return listKey{len(names), strings.Join(names, "\x00")} }
