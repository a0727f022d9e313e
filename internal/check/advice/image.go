package advice

import (
	"regexp"
	"strings"
	"sync"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

var (
	// imageReference is what container runtimes take: [registry/]name[:tag][@digest].
	imageReference = sync.OnceValue(func() *regexp.Regexp {
		const registry, part = `([A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?|\[[\da-fA-F:]+\])(:\d+)?`, `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
		return regexp.MustCompile(`^(` + registry + `/)?` + part + `(/` + part + `)*(:\w[\w.-]*)?(@(sha256:[\da-f]{64}|sha384:[\da-f]{96}|sha512:[\da-f]{128}))?$`)
	})
	// placeholder fits a text in which a later tool is meant to fill something in.
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[$<{%#]|(^|[/:@.])_*[A-Z][A-Z_-]+($|[/:@.])|(?i:placeholder|(replace|change|patch)[_-]?me)`)
	})
)

// invalidImages warns of an entry of images that makes a valid reference one that no node can pull.
func (x *Build) invalidImages(o *object, e edit) {
	for _, c := range e.changes() {
		image := node.Text(c.new)
		if imageReference().MatchString(image) || placeholder().MatchString(image) || !imageReference().MatchString(node.Text(c.old)) {
			continue
		}
		if final := node.Text(x.finder.Follow(o.Node(), c.path)); final == "" || imageReference().MatchString(final) {
			continue
		}
		problem := x.Warn(diag.InvalidImage, source.Of(c.new), "%s", secret.Shown(c.new))
		switch name, _, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], "@"); {
		case strings.Contains(image, ":@") || strings.Contains(name, ":sha256:"):
			problem.Hint("a digest goes under digest, as in digest: sha256:...")
		case strings.Count(name, ":") > 1:
			problem.Hint("newName takes only the name, and newTag only the tag")
		}
	}
}

// versionOf returns the end of an image: its :tag, its @digest, or both.
func versionOf(image string) string {
	last := image[strings.LastIndexByte(image, '/')+1:]
	if i := strings.IndexAny(last, ":@"); i >= 0 {
		return last[i:]
	}
	return ""
}

// changesOnlyVersion reports whether two images have the same name.
func changesOnlyVersion(before, after string) bool {
	return strings.TrimSuffix(before, versionOf(before)) == strings.TrimSuffix(after, versionOf(after))
}
