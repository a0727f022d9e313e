package transformers

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// imageRule is one entry of images at work.
type imageRule struct {
	settings.Image
	// expression matches somewhere in all that the rule does.
	expression string
	matches    func(image string) bool
	// invalid is reported only once there is an image to match, as in kustomize.
	invalid error
	used    bool
}

func newImageRule(entry settings.Image, release version.Kustomize) *imageRule {
	rule := &imageRule{Image: entry, expression: entry.Name.Value}
	name := entry.Name.Value
	if pattern.IsName(name) {
		rule.matches = func(image string) bool {
			rest, ok := pattern.CutName(image, name)
			return ok && isVersion(rest)
		}
		return rule
	}
	compiled, err := pattern.Compile("^", name, `(:[\w.{}-]*)?(@sha256:[\w.{}-]*)?$`)
	switch {
	case err == nil:
		rule.expression = compiled.String()
		rule.matches = compiled.MatchString
	case errors.Is(err, pattern.ErrInvalid) && release >= version.Kustomize582:
		rule.expression = ""
		rule.matches = func(string) bool { return false }
	default:
		rule.expression = ""
		rule.invalid = diag.At(entry.Name.At, err)
		rule.matches = func(string) bool { return true }
	}
	return rule
}

const (
	alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	tagCharacters = alphanumerics + "_.{}-"
)

// isVersion reports whether text is nothing, a :tag, an @sha256:digest, or both.
func isVersion(text string) bool {
	for _, lead := range []string{":", "@sha256:"} {
		if rest, ok := strings.CutPrefix(text, lead); ok {
			text = strings.TrimLeft(rest, tagCharacters)
		}
	}
	return text == ""
}

// overlooks reports whether an image that the rule does not match would be matched
// but for its digest. Before 5.8.2, kustomize knows no algorithm other than sha256.
func (rule *imageRule) overlooks(image string) bool {
	rest, digest, _ := strings.Cut(image, "@")
	algorithm, sum, isDigest := strings.Cut(digest, ":")
	return isDigest && algorithm != "sha256" && isAlgorithm(algorithm) && strings.Trim(sum, tagCharacters) == "" && rule.matches(rest)
}

// isAlgorithm reports whether a name is words with one separator between them, as the OCI specification asks.
func isAlgorithm(name string) bool {
	for word := range strings.SplitSeq(strings.NewReplacer("+", ".", "_", ".", "-", ".").Replace(name), ".") {
		if word == "" || strings.Trim(word, alphanumerics) != "" {
			return false
		}
	}
	return true
}

// skips asks about an image that the rule does not match, if it is meant to change it.
func (rule *imageRule) skips(image string, r *resource.Resource, rep *diag.Reporter) bool {
	if !rule.overlooks(image) || rule.apply(image) == image {
		return true
	}
	_, _, digest := splitImage(image)
	algorithm, _, _ := strings.Cut(digest, ":")
	return rep.Keep(diag.SkippedImage, rule.Name.At.Or(rule.At),
		"%s pins %s by a %s digest, and only sha256 is known", r.Id(), rule.Name.Value, algorithm)
}

// editor returns what the rule does to the images of one object.
func (rule *imageRule) editor(r *resource.Resource, rep *diag.Reporter) func(image *yaml.Node, secondPass bool) *yaml.Node {
	var written []*yaml.Node
	at := cmp.Or(rule.Digest.At, rule.NewTag.At, rule.TagSuffix.At, rule.NewName.At, rule.At)
	suffixes := rule.TagSuffix.Value != "" && rule.NewTag.Value == "" && rule.Digest.Value == ""
	return func(image *yaml.Node, secondPass bool) *yaml.Node {
		if !rule.matches(image.Value) && rule.skips(image.Value, r, rep) {
			return image
		}
		if secondPass && suffixes && slices.Contains(written, image) &&
			!rep.Keep(diag.DoubleSuffix, at, "the tag ends in %[1]s%[1]s", rule.TagSuffix.Value) {
			return image
		}
		edited := node.Overwritten(image, at, "", rule.apply(image.Value))
		if suffixes {
			written = append(written, edited)
		}
		return edited
	}
}

func (rule *imageRule) apply(image string) string {
	name, tag, digest := splitImage(image)
	if rule.NewTag.Value != "" || rule.Digest.Value != "" {
		tag, digest = rule.NewTag.Value, rule.Digest.Value
	} else if rule.TagSuffix.Value != "" {
		tag += rule.TagSuffix.Value
		digest = ""
	}
	image = cmp.Or(rule.NewName.Value, name)
	if tag != "" {
		image += ":" + tag
	}
	if digest != "" {
		image += "@" + digest
	}
	return image
}

// splitImage takes an image apart. A colon before the first slash is a registry's port.
func splitImage(image string) (name, tag, digest string) {
	registry := image[:max(strings.IndexByte(image, '/'), 0)]
	rest, digest, _ := strings.Cut(image[len(registry):], "@")
	rest, tag, _ = strings.Cut(rest, ":")
	return registry + rest, tag, digest
}
