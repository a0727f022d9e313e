package build

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// maxNameLength is the longest name that the API server takes.
const maxNameLength = 253

// nameCopies holds the kind whose name a replacement copies, by the position of
// each of its field paths. What it writes has that position.
type nameCopies map[source.Pos]string

func (c nameCopies) with(replacements []settings.Replacement) nameCopies {
	if c == nil {
		c = nameCopies{}
	}
	for _, r := range replacements {
		if r.Source == nil || r.Source.FieldPath.Value != "" && r.Source.FieldPath.Value != "metadata.name" {
			continue
		}
		for _, target := range r.Targets {
			for _, path := range target.FieldPaths {
				c[path.At] = r.Source.Kind.Value
			}
		}
	}
	return c
}

type kindAndName struct{ kind, name string }

// unhashedSearch looks, in objects of any kind, for what is plainly a reference
// to a generated object and still has the name from before the hash.
type unhashedSearch struct {
	m      *resmap.ResMap
	copies nameCopies
	hashed map[kindAndName]*resource.Resource
	names  map[string]bool
	// referrer is the object being searched.
	referrer resource.ResId
}

func (c nameCopies) warnUnhashed(m *resmap.ResMap) error {
	s := unhashedSearch{m: m, copies: c, hashed: map[kindAndName]*resource.Resource{}, names: map[string]bool{}}
	for _, r := range m.All() {
		if r.NeedsHash() && !manifest.IsLocalConfig(r) {
			for id := range r.PreviousIds() {
				s.hashed[kindAndName{id.Kind, id.Name}] = r
				s.names[id.Name] = true
			}
		}
	}
	if len(s.hashed) == 0 {
		return nil
	}
	for _, r := range m.All() {
		s.referrer = r.Id()
		kind := r.Id().Kind
		if kind != "CustomResourceDefinition" && kind != "ConfigMap" && kind != "Secret" && !manifest.IsLocalConfig(r) {
			s.walk(r.Node(), "")
		}
	}
	return nil
}

// walk searches n, which stands under the key parent, or in a list that does.
func (s *unhashedSearch) walk(n *yaml.Node, parent string) {
	visit := func(key string, value *yaml.Node) {
		if len(value.Content) > 0 {
			s.walk(value, key)
		} else if len(value.Value) <= maxNameLength && s.names[value.Value] {
			s.check(n, parent, key, value)
		}
	}
	for _, item := range node.Items(n) {
		visit(parent, item)
	}
	for key, value := range node.Entries(n) {
		visit(key.Value, value)
	}
}

func (s *unhashedSearch) check(holder *yaml.Node, parent, key string, value *yaml.Node) {
	kind, copied := s.copies[source.Of(value)]
	copied = copied && parent != "metadata" && !strings.HasSuffix(parent, "abels")
	if !copied {
		kind = ReferentKind(holder, parent, key)
	}
	meant := s.hashed[kindAndName{kind, value.Value}]
	if meant == nil {
		return
	}
	id := resource.ResId{APIVersion: "v1", Kind: kind, Name: value.Value, Namespace: s.referrer.Namespace}
	if stated := node.Text(holder, "namespace"); stated != "" && parent != "metadata" {
		id.Namespace = stated
		if !meant.HasHad(func(old resource.ResId) bool { return old.Namespace == stated }) {
			return
		}
	}
	if slices.ContainsFunc(s.m.Find(id), func(slot int) bool { return s.m.At(slot).Id().Name == id.Name }) {
		return
	}
	problem := s.m.Report.Warn(diag.UnhashedReference, source.Of(value),
		"%s refers to %q, which is now %s", s.referrer, id.Name, meant.Id()).
		Also(source.Of(meant.Node()), "it is generated here")
	if s.m.Namespace(meant.Id()) == s.m.Namespace(id) {
		problem.Hint("list the field under nameReference in a file of configurations, or set disableNameSuffixHash")
	}
}

// ReferentKind says what a field names, by the keys that pod specs and the
// custom resources that imitate them use. The field is under key in holder, and that under parent.
func ReferentKind(holder *yaml.Node, parent, key string) string {
	if key == "name" {
		// A target picks objects of some other build, as in Flux.
		if kind := node.Text(holder, "kind"); kind != "" && parent != "target" {
			return kind
		}
		key = parent
	}
	key = strings.ToLower(key)
	for _, ending := range []string{"s", "name", "ref"} {
		key = strings.TrimSuffix(key, ending)
	}
	if parent != "" && node.Get(holder, "key") != nil {
		key = strings.TrimSuffix(key, "key")
	}
	switch {
	case strings.HasSuffix(key, "secret"):
		return "Secret"
	case strings.HasSuffix(key, "configmap"):
		return "ConfigMap"
	}
	return ""
}
