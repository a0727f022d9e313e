package edit

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// Patch is an entry of patches.
type Patch struct {
	// Path names a file, and Text is the patch itself. One of them is set.
	Path, Text string
	Target     Target
}

// Target selects the objects to patch. The zero Target leaves that to the patch.
type Target struct {
	Group, Version, Kind, Name, Namespace string
	LabelSelector, AnnotationSelector     string
}

func (t Target) fields() [][2]string {
	return [][2]string{
		{"group", t.Group}, {"version", t.Version}, {"kind", t.Kind}, {"name", t.Name}, {"namespace", t.Namespace},
		{"labelSelector", t.LabelSelector}, {"annotationSelector", t.AnnotationSelector},
	}
}

// AddPatch appends a patch, unless the very same is listed.
func (f *File) AddPatch(p Patch) error {
	if (p.Path == "") == (p.Text == "") {
		return errors.New("expected either --path or --patch")
	}
	patches := itemsOf(f.root, "patches")
	if i := slices.IndexFunc(patches, p.is); i >= 0 {
		f.note(patches[i], "this patch is already listed")
		return nil
	}
	entry := withText(withText(newMap(), "path", p.Path), "patch", p.Text)
	if p.Target != (Target{}) {
		target := newMap()
		for _, part := range p.Target.fields() {
			target = withText(target, part[0], part[1])
		}
		entry = with(entry, "target", target)
	}
	f.root = withItem(f.root, "patches", -1, entry)
	return nil
}

// RemovePatch removes the patches that are exactly p.
func (f *File) RemovePatch(p Patch) error {
	if p.Path != "" && p.Text != "" {
		return errors.New("expected either --path or --patch")
	}
	before := f.root
	f.root = withoutItems(f.root, "patches", p.is)
	if f.root == before {
		f.note(keyOf(f.root, "patches"), "no patch has exactly this path or text, this target and no options")
	}
	return nil
}

func (p Patch) is(entry *yaml.Node) bool {
	target := field(entry, "target")
	return textOf(entry, "path") == p.Path && textOf(entry, "patch") == p.Text &&
		node.IsNull(field(entry, "options")) && node.IsNull(target) == (p.Target == Target{}) &&
		!slices.ContainsFunc(p.Target.fields(), func(part [2]string) bool { return textOf(target, part[0]) != part[1] })
}
