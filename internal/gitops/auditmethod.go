package gitops

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

// checkSize finds an object whose copy does not fit into the annotation that client-side apply keeps it in.
func (a *Audit) checkSize(object Applied, printed emit.Document) {
	// A byte takes at most six in JSON, and an annotation is there a second time.
	if object.Method != ClientSide || 7*printed.Len() < lastapplied.MaxAnnotations || 2*mostAsJSON(printed) < lastapplied.MaxAnnotations {
		return
	}
	trial := a.report.Aside()
	_, _ = lastapplied.Stamp([]*yaml.Node{object.Object.Node()}, trial) // Validation tells of what cannot be read.
	if slices.Contains(trial.Codes(), diag.AnnotationTooLarge) {
		a.Refuse(diag.TooLargeToApply, PlaceOf(object.Object), "%s", object.Object.Id()).Also(a.Unit.At(), "it is applied by this unit")
	}
}

// mostAsJSON bounds the size of a document in JSON, without reading it as YAML.
func mostAsJSON(printed emit.Document) (size int) {
	for _, piece := range printed {
		size += len(piece)
		for _, grows := range []string{"\n", `"`, `\`, "\t", "<", ">", "&"} {
			size += len(`u003c`) * strings.Count(piece, grows)
		}
	}
	return size
}

// checkListKeys finds the items that server-side apply cannot tell apart, and that the server would otherwise take.
func (a *Audit) checkListKeys(object Applied) {
	ref := object.Object.Id().Ref()
	// Validation refuses such items of a custom kind, however it is applied.
	if object.Method != ServerSide && object.Method != ServerSideIfNew || !apischema.IsBuiltInGroup(ref.Group()) {
		return
	}
	root := object.Object.Outline()
	eachRepeated(root, a.validator.Kind(ref).Schema, "", func(field string, first, again *yaml.Node, keys []string) {
		if a.validator.Objects([]*yaml.Node{object.Object.Node()}, a.report.Aside()) != nil {
			return
		}
		what := "value"
		if keys != nil {
			what = strings.Join(keys, " and ")
		}
		report := a.RefuseIf(object.Method == ServerSide)
		report(diag.RepeatedItem, source.Of(again), "two items under %s of %s have the same %s", field, object.Object.Id(), what).
			Also(source.Of(first), "the other one is here")
	})
}

// eachRepeated visits the items that have the keys of an earlier one. field is the key that n lies under.
func eachRepeated(n *yaml.Node, schema *apischema.Schema, field string, visit func(field string, first, again *yaml.Node, keys []string)) {
	if schema == nil {
		return
	}
	for key, value := range node.Entries(n) {
		if !node.IsScalar(value) {
			inner, _ := schema.Field(key.Value)
			eachRepeated(value, inner, key.Value, visit)
		}
	}
	items := node.Items(n)
	for _, item := range items {
		eachRepeated(item, schema.Item(), field, visit)
	}
	if len(items) < 2 || schema.ListType != "map" && schema.ListType != "set" {
		return
	}
	seen := make(map[string]*yaml.Node, len(items))
	for _, item := range items {
		key, place := keyOf(item, schema)
		switch first := seen[key]; {
		case key == "" || strings.Contains(key, "${"):
		case first != nil:
			visit(field, first, place, schema.ListKeys)
		default:
			seen[key] = place
		}
	}
}

// keyOf returns the key that identifies an item in its list, or "" if it lacks one, and where that is written.
func keyOf(item *yaml.Node, list *apischema.Schema) (key string, place *yaml.Node) {
	if list.ListType == "set" {
		return node.Text(item), item
	}
	for _, name := range list.ListKeys {
		value := node.Get(item, name)
		if place == nil {
			place = value
		}
		text := node.Text(value)
		if property, _ := list.Item().Field(name); text == "" && property != nil {
			text = apiobject.Text(property.Default)
		}
		key += text + "\x00"
	}
	if place == nil {
		return "", nil
	}
	return key, place
}
