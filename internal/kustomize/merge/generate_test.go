package merge_test

import (
	"bytes"
	"encoding/binary"
	"strings"

	"pgregory.net/rapid"
)

// A form says what a generated value is like. Both sides of a merge are drawn
// from one form and from few values, so that they meet often.
type form struct {
	// A list has an item, a map has fields, and a scalar has neither.
	item   *form
	fields []formField
	texts  []string
}

type formField struct {
	key  string
	form *form
	// percent is how often the field is there.
	percent int
}

func oneOf(texts ...string) *form      { return &form{texts: texts} }
func listOf(item *form) *form          { return &form{item: item} }
func mapOf(fields ...formField) *form  { return &form{fields: fields} }
func key(k string, f *form) formField  { return formField{k, f, 93} }
func some(k string, f *form) formField { return formField{k, f, 55} }

// objectForms returns the forms of a few kinds. Gadget is described by gadgetSchema.
func objectForms() []*form {
	scalar := oneOf("a", "b", "1", "'1'", `"2"`, "2.5", "true", "yes", `"on"`, "''", "!!str 3", "0x1F", "12:30", "2001-01-01", "100m",
		"'a: b'", "$(a)")
	name := oneOf("a", "b", "c", "d", "'a'", "e", "f", "1", "g", "h")
	free := mapOf(some("p", scalar), some("q", scalar), some("'1'", scalar), some("r", mapOf(some("p", scalar))))
	metadata := mapOf(some("labels", free), some("finalizers", listOf(oneOf("a", "b", "'b'", "c", "1", "'null'", "''", "yes"))))
	ports := func(port string) *form {
		return listOf(mapOf(key(port, oneOf("53", "80", "'80'", "81", "82")), some("protocol", oneOf("TCP", "UDP")), some("name", name)))
	}
	container := mapOf(key("name", name), some("image", scalar), some("args", listOf(scalar)),
		some("env", listOf(mapOf(key("name", name), some("value", scalar)))), some("ports", ports("containerPort")))
	pod := mapOf(some("containers", listOf(container)), some("tolerations", listOf(free)),
		some("volumes", listOf(mapOf(key("name", name), some("emptyDir", free)))))
	object := func(apiVersion, kind string, spec *form) *form {
		return mapOf(formField{"apiVersion", oneOf(apiVersion), 100}, formField{"kind", oneOf(kind), 100},
			some("metadata", metadata), key("spec", spec))
	}
	few := oneOf("a", "b", "c")
	service := object("v1", "Service", mapOf(key("ports", ports("port")), some("selector", free)))
	return []*form{
		object("v1", "Pod", pod),
		service,
		object("v1", "Pod",
			mapOf(key("topologySpreadConstraints", listOf(mapOf(key("topologyKey", few), some("whenUnsatisfiable", few), some("labelSelector", free)))))),
		object("example.com/v1", "Unknown", mapOf(some("inner", service), some("pod", pod), some("free", free))),
		// These items are often merged twice.
		object("example.com/v1", "Gadget", mapOf(key("pairs", listOf(mapOf(key("a", oneOf("a", "b")), some("b", oneOf("a")),
			some("d", scalar), some("free", free), some("named", listOf(mapOf(key("name", few), some("d", scalar))))))))),
		object("example.com/v1", "Gadget", mapOf(
			some("triples", listOf(mapOf(key("a", few), some("b", few), some("c", few), some("d", scalar)))),
			some("named", listOf(mapOf(key("name", name), some("inner", service)))),
			some("set", listOf(scalar)), some("byName", mapOf(some("p", listOf(container)))))),
	}
}

const gadgetSchema = `{"definitions": {
  "Named": {"type": "array", "x-kubernetes-patch-strategy": "retainKeys,merge", "x-kubernetes-patch-merge-key": "name"},
  "Gadget": {
    "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Gadget"}],
    "properties": {"spec": {"properties": {
      "triples": {"type": "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-list-map-keys": ["a", "b", "c"]},
      "pairs": {"type": "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-list-map-keys": ["a", "b"],
        "items": {"properties": {"named": {"$ref": "#/definitions/Named"}}}},
      "named": {"$ref": "#/definitions/Named"},
      "set": {"type": "array", "x-kubernetes-patch-strategy": "merge"},
      "byName": {"additionalProperties": {"type": "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name",
        "items": {"$ref": "#/definitions/io.k8s.api.core.v1.Container"}}}
    }}}
  }
}}`

// A chooser returns a number below n. Zero is always the plainest choice.
type chooser func(n int) int

// drawnBy chooses at random. rapid favours the ends of a range, so the draw is
// scattered; zero, to which it shrinks, stays zero.
func drawnBy(t *rapid.T) chooser {
	return func(n int) int { return int(rapid.Uint32().Draw(t, "choice")*2654435761>>8) % n }
}

// readFrom takes each choice from the next two bytes, and zero when they run out.
func readFrom(data []byte) chooser {
	rest := bytes.NewBuffer(data)
	return func(n int) int {
		var two [2]byte
		copy(two[:], rest.Next(2))
		return int(binary.LittleEndian.Uint16(two[:])) % n
	}
}

// A writer draws the text of a document.
type writer struct {
	choose chooser
	// oddity scales how often something is out of the ordinary, in parts per thousand.
	oddity  int
	isPatch bool
}

// chance is true so many times in a thousand.
func (w writer) chance(perMille int) bool { return w.choose(1000) >= 1000-perMille }

func (w writer) pick(texts ...string) string { return texts[w.choose(len(texts))] }

func (w writer) directive() string {
	if w.chance(60) {
		return "$patch: " + w.pick("remove", "null")
	}
	return "$patch: " + w.pick("delete", "replace", "merge")
}

// value returns the text that follows "key:" or "-", without the final line break.
func (w writer) value(f *form, indent string, flow bool) string {
	switch {
	case w.chance(w.oddity):
		if flow {
			return " " + w.pick("null", "~", "{}", "[]")
		}
		return " " + w.pick("null", "~", "", "")
	case w.chance(w.oddity / 12):
		return " " + w.pick("a", "{}", "[]", "[a]", "{p: a}", "''", "{'': a}")
	case f.texts != nil && !flow && w.chance(w.oddity/2):
		return " " + w.pick("|", ">-") + "\n" + indent + "1"
	case f.texts != nil:
		return " " + w.pick(f.texts...)
	}
	return w.collection(f, indent, flow || w.chance(120))
}

func (w writer) collection(f *form, indent string, flow bool) string {
	parts, brackets := []string(nil), "{}"
	if f.item != nil {
		parts, brackets = w.items(f.item, indent, flow), "[]"
	} else {
		parts = w.fields(f, indent, flow)
	}
	if flow || len(parts) == 0 {
		return " " + brackets[:1] + strings.Join(parts, ", ") + brackets[1:]
	}
	return w.comment() + "\n" + indent + strings.Join(parts, "\n"+indent)
}

func (w writer) comment() string {
	if !w.chance(w.oddity) {
		return ""
	}
	return " # " + w.pick("a remark", "{}", `{"$ref": "#/definitions/io.k8s.api.core.v1.PodSpec"}`, `{"$ref": "#/definitions/missing"}`,
		`{"$openapi": "replicas"}`, `{"$imagepolicy": "a:b"}`, `{"required": 1}`,
		`{"type": "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}`)
}

func (w writer) items(item *form, indent string, flow bool) []string {
	count := w.choose(5)
	if len(item.fields) < 5 && w.chance(100) {
		count += 9 // Long enough to be indexed.
	}
	dash := "-"
	if flow {
		dash = ""
	}
	var parts []string
	for range count {
		if w.isPatch && w.chance(w.oddity) {
			parts = append(parts, dash+" {"+w.directive()+"}")
		} else {
			parts = append(parts, dash+w.value(item, indent+"  ", flow))
		}
	}
	return parts
}

func (w writer) fields(f *form, indent string, flow bool) []string {
	var parts []string
	for _, field := range f.fields {
		switch {
		case field.percent == 100:
			parts = append(parts, field.key+": "+field.form.texts[0])
		case field.percent > 90 && !w.chance(w.oddity), field.percent <= 90 && w.chance(field.percent*10):
			value := w.value(field.form, indent+"  ", flow)
			if !flow && !strings.Contains(value, "\n") {
				value += w.comment()
			}
			parts = append(parts, field.key+":"+value)
			if w.chance(w.oddity / 10) {
				parts = append(parts, field.key+":"+w.value(field.form, indent+"  ", flow))
			}
		}
	}
	if w.isPatch && w.chance(2*w.oddity) || w.chance(w.oddity/10) {
		parts = append(parts, w.directive())
	}
	if w.isPatch && w.chance(w.oddity/3) {
		parts = append(parts, w.pick("$retainKeys: [name, p]", "$setElementOrder/env: [{name: b}]", "$deleteFromPrimitiveList/finalizers: [a]"))
	}
	return parts
}

// drawDocuments returns the text of a target and of two patches.
func drawDocuments(choose chooser) (target string, patches []string) {
	forms := objectForms()
	f := forms[choose(len(forms))]
	document := func(isPatch bool) string {
		w := writer{choose, []int{0, 25, 60, 120}[choose(4)], isPatch}
		return strings.Join(w.fields(f, "", false), "\n") + "\n"
	}
	return document(false), []string{document(true), document(true)}
}
