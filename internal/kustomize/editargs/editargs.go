// Package editargs reads the arguments of "kustomize edit". Both kply edit and
// the options of an Argo CD Application are spelt in them.
package editargs

import (
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Keep stands, in a part of an Image, for the value that is there.
const Keep = "*"

// Image is what an argument of "set image" asks for. An empty part is taken out of the entry.
type Image struct{ Name, NewName, NewTag, Digest string }

// ParseImage reads [NAME=]IMAGE[:TAG][@DIGEST].
func ParseImage(arg string) (Image, error) {
	name, reference, renames := strings.Cut(arg, "=")
	if !renames {
		name = ""
		reference = arg
	}
	// A colon before the first slash belongs to the registry's port.
	host := max(strings.IndexByte(reference, '/'), 0)
	rest, digest, _ := strings.Cut(reference[host:], "@")
	rest, tag, _ := strings.Cut(rest, ":")
	repository := reference[:host] + rest
	switch {
	case repository == arg:
		return Image{}, diag.Errorf(source.Pos{}, "%q changes nothing about the image", arg).
			Hint("write NAME:TAG, NAME@DIGEST or NAME=NEWNAME[:TAG][@DIGEST]")
	case name == "":
		return Image{repository, "", tag, digest}, nil
	}
	return Image{name, repository, tag, digest}, nil
}

// ParsePair reads KEY:VALUE, and drops double quotes round the value. It refuses a colon with nothing before it.
func ParsePair(arg string) (key, value string, ok bool) {
	key, value, hasValue := strings.Cut(arg, ":")
	if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	return key, value, key != "" || !hasValue
}
