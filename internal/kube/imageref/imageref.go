// Package imageref tells the references to images that no container runtime takes.
package imageref

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// reference is [registry/]name[:tag][@digest].
	reference = sync.OnceValue(func() *regexp.Regexp {
		const (
			registry = `(?:[A-Za-z0-9](?:[A-Za-z0-9.-]*[A-Za-z0-9])?|\[[\da-fA-F:]+\])(?::\d+)?`
			part     = `[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*`
			digest   = `(?:sha256|sha384|sha512):[\da-f]+`
		)
		return regexp.MustCompile(`^(?:` + registry + `/)?` + part + `(?:/` + part + `)*(?::\w[\w.-]*)?(?:@` + digest + `)?$`)
	})
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[$<{%#]|(^|[/:@.])_*[A-Z][A-Z_-]+($|[/:@.])|(?i:placeholder|(replace|change|patch)[_-]?me)|^ENC\[|\*\*SOPS`)
	})
)

const maxName, maxTag = 255, 128

// parts holds a reference cut at its marks. The digest keeps its algorithm.
type parts struct{ name, tag, digest string }

func split(image string) (p parts) {
	p.name, p.digest, _ = strings.Cut(image, "@")
	last := strings.LastIndexByte(p.name, '/') + 1
	if colon := strings.IndexByte(p.name[last:], ':'); colon >= 0 {
		p.tag = p.name[last+colon+1:]
		p.name = p.name[:last+colon]
	}
	return p
}

func (p parts) hasWholeDigest() bool {
	algorithm, digits, _ := strings.Cut(p.digest, ":")
	return len(digits) == map[string]int{"sha256": 64, "sha384": 96, "sha512": 128}[algorithm]
}

// IsValid reports whether an image has the form of a reference.
func IsValid(image string) bool {
	p := split(image)
	return len(p.name) <= maxName && len(p.tag) <= maxTag && p.hasWholeDigest() && reference().MatchString(image)
}

// HasPlaceholder reports whether a later tool is meant to fill something into a text, be it an image or a name.
func HasPlaceholder(text string) bool { return placeholder().MatchString(text) }

// IsBroken reports whether an image is not valid, and is not meant to be filled in.
func IsBroken(image string) bool {
	return !IsValid(image) && strings.TrimSpace(image) != "" && !HasPlaceholder(image)
}

// Hint names the likely cause of a broken reference, or is empty.
func Hint(image string) string {
	switch p := split(image); {
	case strings.Contains(image, ":@") || strings.HasPrefix(p.tag, "sha256:"):
		return "a digest goes after an @, and in an entry of images under digest"
	case strings.Contains(p.tag, ":"):
		return "it has two tags: in an entry of images, newName takes only the name, and newTag only the tag"
	case strings.Contains(p.tag, "e+"):
		return "the tag was read as a number: put it in quotes where its value is written"
	case strings.Contains(p.tag, "+"):
		return "a tag cannot have a +, which registries spell as _"
	case strings.HasSuffix(image, ":"):
		return "the tag is empty"
	case !p.hasWholeDigest():
		return "a digest is sha256: and 64 hexadecimal digits"
	}
	return ""
}
