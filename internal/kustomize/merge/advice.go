package merge

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// advise warns of merges that work as designed but are probably not what was meant.
func (l *listMerge) advise(result []*item) {
	if l.added && l.path.field(0) == "initContainers" {
		for _, it := range result {
			if name := node.Text(it.current, "name"); name != "" && node.Text(it.current, "image") == "" {
				l.rep.Warn(diag.ImagelessContainer, source.Of(it.written), "%s has no container named %s", l.path, name)
			}
		}
	}
	if l.added || len(l.patch) == 0 || !slices.Equal(l.keys, []string{"name"}) {
		return
	}
	switch l.path.field(0) {
	case "env":
		l.checkEnvOrder(result)
	case "containers", "initContainers", "ephemeralContainers":
		l.checkImages(result)
	}
}

// checkImages finds the container that a misspelt name adds. Where no container
// has an image, something else is going to supply them.
func (l *listMerge) checkImages(result []*item) {
	var names []string
	for _, it := range l.target {
		if node.Text(it.written, "image") != "" {
			names = append(names, node.Text(it.written, "name"))
		}
	}
	for _, it := range result {
		if name := node.Text(it.current, "name"); it.inPatch && len(names) > 0 && name != "" && node.Text(it.current, "image") == "" {
			l.rep.Warn(diag.ImagelessContainer, source.Of(it.written), "%s has no container named %s", l.path, name).
				Suggest(func() string { return diag.DidYouMean(name, names) })
		}
	}
}

// checkReplacedContainers finds a patch that counts on a merge where it replaces
// a list of containers, as in custom resources.
func (m *merger) checkReplacedContainers(old []*yaml.Node, patch *yaml.Node) {
	if field := m.path.field(0); field != "containers" && field != "initContainers" {
		return
	}
	hadImage := map[string]bool{}
	for _, item := range old {
		hadImage[node.Text(item, "name")] = node.Text(item, "image") != ""
	}
	for _, item := range patch.Content {
		if name := node.Text(item, "name"); hadImage[name] && node.Get(item, "image") == nil && node.Get(item, patchKey) == nil {
			m.rep.Warn(diag.ImagelessContainer, source.Of(item),
				"no merge key is known for %s, so %s replaces the container of that name", m.path, name).
				Hint("use a JSON patch, or repeat the whole list")
		}
	}
}

// checkEnvOrder finds a variable that the patch puts ahead of one of the
// target's that it refers to. Kubernetes expands $(NAME) only from earlier ones.
func (l *listMerge) checkEnvOrder(result []*item) {
	var before, after map[string]int
	for _, patch := range l.patch {
		it := patch
		if patch.mergedInto != nil {
			it = patch.mergedInto
		}
		if it.timesInResult == 0 {
			continue
		}
		name := node.Text(it.current, "name")
		for used := range references(node.Text(it.current, "value")) {
			if before == nil {
				before, after = placesByName(l.target), placesByName(result)
			}
			usedBefore, inTarget := before[used]
			// The target's own order may have been wrong for the same reference.
			wasWrong := !it.inPatch && before[name] < usedBefore && strings.Contains(node.Text(it.written, "value"), "$("+used+")")
			if inTarget && after[used] > after[name] && !wasWrong {
				l.rep.Warn(diag.EnvOrder, source.Of(patch.written),
					"%s now comes before %s in %s, so the reference is not expanded", name, used, l.path).
					Also(source.Of(l.target[usedBefore].written), used+" is set here")
				break
			}
		}
	}
}

func placesByName(items []*item) map[string]int {
	places := make(map[string]int, len(items))
	for place, it := range slices.Backward(items) {
		places[node.Text(it.written, "name")] = place
	}
	return places
}

// references yields each NAME of a $(NAME) in text. $$ is an escaped dollar.
func references(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; ; {
			_, after, found := strings.Cut(rest, "$")
			if !found {
				return
			}
			rest = strings.TrimPrefix(after, "$")
			if !strings.HasPrefix(after, "(") {
				continue
			}
			var name string
			name, rest, found = strings.Cut(after[1:], ")")
			if !found || !yield(name) {
				return
			}
		}
	}
}
