package gitops

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// forgiveSharedTargets drops the warnings about a patch or an image that several units have from one
// line, as from a parent or a template, if it matches in one of them. Like a Component, it is made to fit all.
func (r *renderer) forgiveSharedTargets() {
	codes := []diag.Code{diag.UnmatchedPatch, diag.UnmatchedImage}
	matched := map[source.Pos]bool{}
	for _, u := range r.Units {
		for _, at := range u.Report.Places(codes) {
			matched[at] = false
		}
	}
	if len(matched) == 0 {
		return
	}
	for _, u := range r.Units {
		if !u.canApplyPatches() {
			continue
		}
		unmatched := u.Report.Places(codes)
		eachInTargets(node.Get(u.Definition.Node(), "spec"), false, func(at source.Pos) {
			if _, warned := matched[at]; warned && !slices.Contains(unmatched, at) {
				matched[at] = true
			}
		})
	}
	for _, u := range r.Units {
		isMatched := func(at source.Pos) bool { return matched[at] }
		if slices.ContainsFunc(u.Report.Places(codes), isMatched) {
			u.amend()
			u.Report = u.Report.Without(codes, isMatched)
		}
	}
}

// canApplyPatches is false of an ApplicationSet and a ResourceSet, which only hand their patches on.
func (u *Unit) canApplyPatches() bool {
	return u.Err == nil && u.Kind != "ApplicationSet" && u.Kind != "ResourceSet"
}

// eachInTargets visits the places in the targets of patches, and in lists of images.
func eachInTargets(n *yaml.Node, inside bool, visit func(source.Pos)) {
	if inside {
		visit(source.Of(n))
	}
	for _, item := range node.Items(n) {
		eachInTargets(item, inside, visit)
	}
	for key, value := range node.Entries(n) {
		eachInTargets(value, inside || key.Value == "target" || key.Value == "images", visit)
	}
}
