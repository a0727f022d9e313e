package gitops

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// A report hides the values of Secrets. That is no use if it shows the variable, the
// patch or the chart's value that wrote one. So once a cluster has settled, each
// such value is traced back to its place, and all that comes from that place is marked.
// To do so earlier would hide all that a unit reads from a marked patch, names too.

// WritesSecret records that the value at a place goes into a Secret.
func (r *Run) WritesSecret(at source.Pos) {
	r.made.secretSources = append(r.made.secretSources, at.Public())
}

// secretPlaces holds where the values were written that end in a Secret.
type secretPlaces map[source.Pos]bool

func (r *renderer) spreadSecrets() {
	places := secretPlaces{}
	// A unit's parent may have written its patch, so children come first.
	children := map[*Unit][]*Unit{}
	for _, u := range slices.Backward(slices.Concat(r.Units, r.Unseen)) {
		places.trace(u, children[u])
		children[u.definer] = append(children[u.definer], u)
	}
	if len(places) == 0 {
		return
	}

	for i, object := range r.entries {
		r.entries[i] = places.markedObject(object, &r.Cache.Files)
	}
	for _, u := range r.Units {
		if marked := places.markedObjects(u.Objects, &r.Cache.Files); marked != u.Objects {
			u.amend()
			u.setObjects(marked)
		}
	}
}

// trace adds the places, in a unit's spec and in the data that it has looked up, that the
// hidden values of its objects come from. children are the units that it defines.
func (p secretPlaces) trace(u *Unit, children []*Unit) {
	for _, at := range u.secretSources {
		p[at] = true
	}
	// A unit that renders itself was rendered from the entry's copy of its object.
	var inputs []*yaml.Node
	if u.definition != nil {
		maps.Copy(p, u.secretPatches)
		inputs = append(inputs, node.Get(u.definition.Node(), "spec"))
	}
	if u.Definition != u.definition {
		p.addPatchesOfSecrets(u.Definition.Node())
		inputs = append(inputs, node.Get(u.Definition.Node(), "spec"))
	}
	for _, object := range u.Consulted() {
		root := object.Node()
		// The last two are where a provider has the inputs of a ResourceSet.
		inputs = append(inputs, node.Get(root, "data"), node.Get(root, "spec", "defaultValues"), node.Get(root, "status", "exportedInputs"))
	}
	if u.Err != nil {
		p.addInputsOfSecrets(u.Definition.Node(), inputs...)
	}
	hidden := p.hiddenTexts(u, children)
	if hidden == nil {
		return
	}
	for _, input := range inputs {
		eachValue(input, "", func(key string, value *yaml.Node) {
			if !isReference(key) && slices.ContainsFunc(hidden, func(text string) bool { return mayHaveWritten(value, text) }) {
				p[source.Of(value).Public()] = true
			}
		})
	}
}

// hiddenTexts returns the values of a unit's Secrets, the values that its charts made them from,
// and the values in the definitions of its children that end in Secrets.
func (p secretPlaces) hiddenTexts(u *Unit, children []*Unit) []string {
	texts := slices.Clone(u.secretTexts)
	for _, object := range u.Resources() {
		if object.Id().Kind != secret.Kind {
			continue
		}
		for _, value := range secret.Marked(object.Node()) {
			texts = append(texts, value.Value)
			if decoded, err := base64.StdEncoding.DecodeString(value.Value); err == nil {
				texts = append(texts, string(decoded))
			}
		}
	}
	for _, child := range children {
		texts = append(texts, p.valuesIn(child.Definition.Node())...)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" || IsMasked(text) })
}

// valuesIn returns those of a tree that are written at one of the places.
func (p secretPlaces) valuesIn(root *yaml.Node) (texts []string) {
	if len(p) == 0 {
		return nil
	}
	eachValue(root, "", func(_ string, value *yaml.Node) {
		if p[source.Of(value).Public()] {
			texts = append(texts, value.Value)
		}
	})
	return texts
}

// isReference reports whether the value under a key names something that is no secret, even if a Secret mentions it.
func isReference(key string) bool {
	return slices.Contains([]string{
		"name", "namespace", "kind", "path", "chart", "version", "releaseName",
		"targetNamespace", "targetRevision", "repoURL", "project", "server",
	}, key)
}

// mayHaveWritten reports whether an input is a hidden text, a part of one, or YAML or a patch that holds one.
func mayHaveWritten(input *yaml.Node, hidden string) bool {
	// Shorter texts are found in others by chance.
	const shortest = 3
	switch text := strings.TrimSpace(input.Value); {
	case text == "" || input.Tag == node.TagBool || input.Tag == node.TagNull:
		return false
	case text == strings.TrimSpace(hidden):
		return true
	case len(text) < len(hidden):
		return len(text) >= shortest && diag.HasWord(hidden, text)
	case !strings.ContainsAny(text, ":="):
		return false
	}
	// A block of YAML has indented the lines of a text.
	first, _, _ := strings.Cut(strings.TrimSpace(hidden), "\n")
	return len(first) >= shortest && diag.HasWord(input.Value, first)
}

// eachValue visits the scalars of a tree that are no keys, each with the key that it stands under.
func eachValue(n *yaml.Node, key string, visit func(key string, value *yaml.Node)) {
	if node.IsScalar(n) {
		visit(key, n)
	}
	for _, item := range node.Items(n) {
		eachValue(item, key, visit)
	}
	for inner, value := range node.Entries(n) {
		eachValue(value, inner.Value, visit)
	}
}

// addPatchesOfSecrets goes by the words of each patch or template in a tree, for the units that are not rendered.
func (p secretPlaces) addPatchesOfSecrets(n *yaml.Node) {
	for _, key := range []string{"patch", "resourcesTemplate"} {
		if text := node.Get(n, key); node.IsScalar(text) && writesSecret(text.Value, node.Get(n, "target")) {
			p[source.Of(text).Public()] = true
		}
	}
	for _, child := range n.Content {
		if len(child.Content) > 0 {
			p.addPatchesOfSecrets(child)
		}
	}
}

// addInputsOfSecrets is for a ResourceSet that is not rendered. It goes by the keys that the data of its Secrets name.
func (p secretPlaces) addInputsOfSecrets(set *yaml.Node, inputs ...*yaml.Node) {
	if node.Text(set, "kind") != "ResourceSet" {
		return
	}
	var texts []string
	spec := node.Get(set, "spec")
	for _, step := range slices.Concat([]*yaml.Node{spec}, node.Items(node.Get(spec, "steps"))) {
		for _, item := range node.Items(node.Get(step, "resources")) {
			for _, value := range secret.Marked(secret.MarkValues(item)) {
				texts = append(texts, value.Value)
			}
		}
		for document := range strings.SplitSeq(node.Text(step, "resourcesTemplate"), "\n---") {
			if start := dataPattern().FindStringIndex(document); start != nil && writesSecret(document, nil) {
				texts = append(texts, document[start[0]:])
			}
		}
	}
	named := map[string]bool{}
	for _, word := range wordsOf(strings.Join(texts, " ")) {
		named[word] = true
	}
	for _, input := range inputs {
		eachValue(input, "", func(key string, value *yaml.Node) {
			if named[key] && !isReference(key) {
				p[source.Of(value).Public()] = true
			}
		})
	}
}

var dataPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(data|stringData):`) })

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// writesSecret takes a patch that may be a template, or hold the patch of another unit.
func writesSecret(patch string, target *yaml.Node) bool {
	words := wordsOf(patch)
	isForSecret := node.Text(target, "kind") == secret.Kind || slices.Contains(words, secret.Kind)
	return slices.Contains(words, "stringData") || slices.Contains(words, "data") && isForSecret
}

// MarkSecretPatches returns objects that are not rendered as units, with the patches of Secrets in any units among them marked.
func (all Controllers) MarkSecretPatches(objects *resmap.ResMap, files *source.Set) *resmap.ResMap {
	places := secretPlaces{}
	for _, object := range objects.All() {
		if _, isUnit := all.Claim(object); isUnit {
			places.addPatchesOfSecrets(object.Node())
			places.addInputsOfSecrets(object.Node(), node.Get(object.Node(), "spec", "inputs"))
		}
	}
	if len(places) == 0 {
		return objects
	}
	return places.markedObjects(objects, files)
}

// markedObjects returns objects itself, which may be nil, if it has nothing to mark.
func (p secretPlaces) markedObjects(objects *resmap.ResMap, files *source.Set) *resmap.ResMap {
	if objects == nil {
		return nil
	}
	marked := objects
	for slot, object := range objects.Resources() {
		edited := p.markedObject(object, files)
		if edited == object {
			continue
		}
		if marked == objects {
			marked = objects.Fork(objects.Report.Aside())
		}
		marked.Set(slot, resource.Step{}, edited)
	}
	return marked
}

// markedObject leaves an object its id, which is no secret for having gone into one.
func (p secretPlaces) markedObject(object *resource.Resource, files *source.Set) *resource.Resource {
	if crd.Is(object.Id().Ref()) {
		return object
	}
	root := object.Node()
	name := node.Get(root, "metadata", "name")
	namespace := node.Get(root, "metadata", "namespace")
	var mark func(_, n *yaml.Node) (*yaml.Node, error)
	mark = func(_, n *yaml.Node) (*yaml.Node, error) {
		if !node.IsScalar(n) {
			return node.Rewrite(n, mark)
		}
		if n == name || n == namespace || !p[source.Of(n)] {
			return n, nil
		}
		files.Conceal(source.Of(n), strings.Count(n.Value, "\n"))
		return secret.Mark(n), nil
	}
	marked, _ := node.Rewrite(root, mark) // mark never fails.
	if marked == root {
		return object
	}
	return object.WithNode(marked)
}
