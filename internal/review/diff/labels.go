package diff

import (
	"reflect"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
)

func labelsOf(content apiobject.Map) apiobject.Map {
	return apiobject.MapAt(content, "metadata", "labels")
}

type label struct{ key, value string }

// ownMetadata is what an added object has from the build that it is in, and so is no news.
type ownMetadata struct {
	// namespace means that a kustomization has put it there.
	namespace bool
	// labels holds the keys of those that some object had before.
	labels map[string]bool
}

func (c *comparison) ownMetadataOf(added *object, content apiobject.Map) ownMetadata {
	if c.oldLabels == nil {
		c.oldLabels = map[label]bool{}
		for _, r := range c.before.Objects {
			for key, value := range node.Entries(node.Get(r.Outline(), "metadata", "labels")) {
				c.oldLabels[label{key.Value, value.Value}] = true
			}
		}
	}
	original, _ := added.OriginalId()
	namespace := apiobject.Text(content, "metadata", "namespace")
	own := ownMetadata{namespace: namespace != "" && namespace != original.Namespace, labels: map[string]bool{}}
	for key, value := range labelsOf(content) {
		text := apiobject.Text(value)
		own.labels[key] = text != "" && c.oldLabels[label{key, text}]
	}
	return own
}

// varyingLabels returns the keys of the labels on which the entries of an added object disagree.
func varyingLabels(entries []*Object) map[string]bool {
	first := labelsOf(entries[0].Content)
	agreeing := map[string]int{}
	varying := map[string]bool{}
	for _, entry := range entries {
		for key, value := range labelsOf(entry.Content) {
			varying[key] = true
			if reflect.DeepEqual(value, first[key]) {
				agreeing[key]++
			}
		}
	}
	for key, count := range agreeing {
		if count == len(entries) {
			delete(varying, key)
		}
	}
	return varying
}

// addedLabel is a key among the labels of an added object.
type addedLabel struct {
	object writtenAs
	key    string
}

// newLabels returns the labels that in some build are not the build's own.
func newLabels(builds []Build) map[addedLabel]bool {
	news := map[addedLabel]bool{}
	for _, build := range builds {
		for _, o := range build.Objects {
			for key := range labelsOf(o.Content) {
				if o.Op == fielddiff.Added && !o.own.labels[key] {
					news[addedLabel{writtenAs{o.Ref.Kind, o.written}, key}] = true
				}
			}
		}
	}
	return news
}

// withoutOwn returns an added object without its name, and the namespace and labels that are its build's own.
func withoutOwn(o *Object, news map[addedLabel]bool) apiobject.Map {
	var ref objectid.Ref
	if !o.own.namespace {
		ref.Namespace = o.Ref.Namespace
	}
	own := map[string]bool{}
	for key := range labelsOf(o.Content) {
		own[key] = !news[addedLabel{writtenAs{o.Ref.Kind, o.written}, key}]
	}
	return withoutLabels(named(o.Content, ref), own)
}

// withoutLabels returns an object without some of its labels. They also go from the selectors and templates that repeat them.
func withoutLabels(content apiobject.Map, keys map[string]bool) apiobject.Map {
	labels := apiobject.Map{}
	for key, value := range labelsOf(content) {
		if keys[key] {
			labels[key] = value
		}
	}
	return apiobject.MapAt(dropLabels(content, "", labels))
}

// dropLabels copies the value of a field. A map that held nothing else goes too.
func dropLabels(value any, field string, labels apiobject.Map) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = dropLabels(item, "", labels)
		}
		return items
	case apiobject.Map:
		holdsLabels := field == "labels" || field == "matchLabels" || field == "selector"
		kept := apiobject.Map{}
		for key, entry := range value {
			if label, ok := labels[key]; ok && holdsLabels && reflect.DeepEqual(label, entry) {
				continue
			}
			if rest := dropLabels(entry, key, labels); len(apiobject.MapAt(rest)) > 0 || len(apiobject.MapAt(entry)) == 0 {
				kept[key] = rest
			}
		}
		return kept
	}
	return value
}
