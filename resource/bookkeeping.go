package resource

// kustomize keeps an object's history in annotations, where patches, selectors,
// replacements and functions can see and change it. Here it is typed, and this
// file translates for the few who look.

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

const (
	bookkeepingDomain = "internal.config.kubernetes.io/"

	previousKindsKey      = bookkeepingDomain + "previousKinds"
	previousNamesKey      = bookkeepingDomain + "previousNames"
	previousNamespacesKey = bookkeepingDomain + "previousNamespaces"
	prefixesKey           = bookkeepingDomain + "prefixes"
	suffixesKey           = bookkeepingDomain + "suffixes"
	behaviorKey           = bookkeepingDomain + "generatorBehavior"
	needsHashKey          = bookkeepingDomain + "needsHashSuffix"

	enabled = "enabled"
)

// Annotated returns r's tree as kustomize holds it, with the history in
// annotations. WithNode takes them out again.
func (r *Resource) Annotated() *yaml.Node {
	root := r.Node()
	set := func(key, value string) {
		if value != "" {
			text := node.String(source.Of(r.root), value)
			text.Style = yaml.SingleQuotedStyle
			root = node.WithPath(root, text, "metadata", "annotations", key)
		}
	}
	setList := func(key string, part func(*history) string) {
		parts := r.history.collect(part)
		slices.Reverse(parts)
		set(key, strings.Join(parts, ","))
	}
	set(behaviorKey, string(r.extra.behavior))
	if r.extra.needsHash {
		set(needsHashKey, enabled)
	}
	setList(previousKindsKey, func(h *history) string { return h.kind })
	setList(previousNamesKey, func(h *history) string { return h.name })
	setList(previousNamespacesKey, func(h *history) string { return h.namespace })
	setList(prefixesKey, func(h *history) string { return h.prefix })
	setList(suffixesKey, func(h *history) string { return h.suffix })
	return root
}

// Forgotten returns r without its history, to take an edit of the tree from
// Annotated that may have removed some of it.
func (r *Resource) Forgotten() *Resource {
	forgotten := r.withExtra(func(e *extra) {
		e.behavior = ""
		e.needsHash = false
	})
	forgotten.history = nil
	return forgotten
}

// absorbBookkeeping moves history out of the annotations of a Resource that is
// not shared yet.
func (r *Resource) absorbBookkeeping(annotations *yaml.Node) {
	rest := annotations
	take := func(key string) string {
		rest = node.Without(rest, key)
		return node.Text(annotations, key)
	}
	if !hasBookkeeping(annotations) {
		return
	}
	more := *r.extra
	if behavior := take(behaviorKey); behavior != "" {
		more.behavior = Behavior(behavior)
	}
	if needsHash := take(needsHashKey); needsHash != "" {
		more.needsHash = needsHash == enabled
	}
	r.extra = &more
	parsed := parseHistory(take(previousKindsKey), take(previousNamesKey), take(previousNamespacesKey),
		take(prefixesKey), take(suffixesKey))
	if parsed != nil {
		r.history = parsed
	}
	r.root = node.WithPath(r.root, rest, "metadata", "annotations")
}

func hasBookkeeping(annotations *yaml.Node) bool {
	for key := range node.Entries(annotations) {
		if strings.HasPrefix(key.Value, bookkeepingDomain) {
			return true
		}
	}
	return false
}

func parseHistory(kinds, names, namespaces, prefixes, suffixes string) *history {
	next := func(list *string) (item string) {
		item, *list, _ = strings.Cut(*list, ",")
		return item
	}
	var h *history
	for names != "" {
		h = h.push(history{
			kind:      next(&kinds),
			name:      next(&names),
			namespace: next(&namespaces),
			prefix:    next(&prefixes),
			suffix:    next(&suffixes),
		})
	}
	return h
}

// keepAnnotationsMap gives a Resource that is not shared yet an annotations
// map wherever kustomize's bookkeeping would have made one. Patches and field
// specs depend on it being there.
func (r *Resource) keepAnnotationsMap() {
	if r.history == nil && r.extra.behavior == "" {
		return
	}
	metadata := node.Get(r.root, "metadata")
	if !node.IsMap(metadata) {
		return
	}
	if i := node.Index(metadata, "annotations"); i >= 0 {
		key, old := metadata.Content[i-1], metadata.Content[i]
		// A null that holds what an earlier step put on it is not empty, and stays a null.
		if len(old.Content) > 0 || !node.IsScalar(old) && old.Style == 0 && key.LineComment == "" {
			return
		}
		// An empty one is made anew, without style or comment.
		metadata = node.WithChild(metadata, i-1, node.String(source.Of(key), key.Value))
	}
	r.root = node.With(r.root, "metadata", node.With(metadata, "annotations", node.Map(source.Of(metadata))))
}

// isBuildAnnotation reports whether an annotation is dropped from the output,
// even if the user wrote it.
func isBuildAnnotation(key string) bool {
	switch key {
	case "config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id":
		return true
	}
	name, ok := strings.CutPrefix(key, bookkeepingDomain)
	return ok && slices.Contains([]string{
		"allowNameChange", "allowKindChange", "refBy", "helm-generated", "helm-namespace",
		"path", "index", "seqindent", "id", "annotations-migration-resource-id",
	}, name)
}
