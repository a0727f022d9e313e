package gitops

import (
	"encoding/base64"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// Validation passes over the values that something may yet decrypt or fill in. Here it is known whether anything will.

// checkCiphertext finds what SOPS has encrypted, in a unit that does not decrypt it.
// One setting mends all such objects, so only the gravest is reported.
func (a *Audit) checkCiphertext() {
	var first *Applied
	for i, object := range a.Objects {
		if object.Decrypted == Always || object.NotApplied.Holds() {
			continue
		}
		isEncrypted, isRefused := encryptionOf(object)
		if isRefused && object.Decrypted == Never {
			a.Refuse(diag.NotDecrypted, a.Unit.At(), "the unit fails on %s", object.Object.Id()).
				Also(PlaceOf(object.Object), "it is encrypted here")
			return
		}
		if isEncrypted && first == nil {
			first = &a.Objects[i]
		}
	}
	if first == nil {
		return
	}
	warning := a.Warn(diag.NotDecrypted, a.Unit.At(), "the cluster gets the ciphertext of %s", first.Object.Id())
	warning.Also(PlaceOf(first.Object), "it is encrypted here")
	if first.Decrypted == ByPlugin {
		warning.Hint("Argo CD decrypts only through a plugin, such as KSOPS")
	}
}

// encryptionOf reports whether SOPS has encrypted an object, and whether the ciphertext stands where base64 must.
func encryptionOf(object Applied) (isEncrypted, isRefused bool) {
	root := object.Object.Outline()
	if object.Kind != secret.Kind || object.Group != "" {
		// A custom kind may be for an operator that decrypts it.
		isPlain := apischema.IsBuiltInGroup(object.Group) || strings.HasSuffix(object.Group, ".fluxcd.io")
		return isPlain && node.Get(root, "sops", "mac") != nil, false
	}
	inData := hasMasked(node.Get(root, "data"))
	// A Secret that a generator has made of encrypted files has no block of SOPS itself.
	revisions := object.Object.OutlinedRevisions()
	isWhole := len(revisions) > 0 && node.Get(revisions[0].Node, "sops") != nil
	return inData || hasMasked(node.Get(root, "stringData")), inData && isWhole
}

// hasMasked reports whether a value of a Secret's map is encrypted, or is the mask of one that is.
func hasMasked(values *yaml.Node) bool {
	for _, value := range node.Entries(values) {
		// The start is enough to tell, and 24 characters are whole bytes.
		start, _ := base64.StdEncoding.DecodeString(value.Value[:min(len(value.Value), 24)])
		if IsMasked(value.Value) || strings.Contains(string(start), Mask) || strings.HasPrefix(value.Value, `{"mask":"`+Mask) {
			return true
		}
	}
	return false
}

// checkPlaceholders finds a ${NAME} that nothing fills, in a field that cannot hold one.
func (a *Audit) checkPlaceholders(i int) {
	object := a.Objects[i]
	if object.Substituted == Always || !a.HasDollar(i) {
		return
	}
	places := map[source.Pos]bool{}
	for value := range a.Unfilled(object) {
		places[source.Of(value)] = true
	}
	if len(places) == 0 {
		return
	}
	report := a.RefuseIf(object.Substituted == Never)
	for _, refusal := range a.validator.RefusalsAsWritten(object.Object.Node(), a.report) {
		if at := diag.PlaceOf(refusal); places[at] {
			a.refused[at] = true
			problem := report(diag.UnfilledPlaceholder, at, "%s", refusal.Error())
			problem.Also(a.Unit.At(), "this unit does not substitute it")
			if object.Substituted == ByPlugin {
				problem.Hint("Argo CD substitutes no variables in manifests: write the value out")
			}
		}
	}
}

// HasDollar reports whether the object with an index may hold a placeholder. Its text tells sooner than its tree.
func (a *Audit) HasDollar(i int) bool {
	return slices.ContainsFunc(a.Unit.Documents[i], func(piece string) bool { return strings.Contains(piece, "$") })
}

// IsRefused reports whether the placeholder in a value has been reported, since its field cannot hold one.
func (a *Audit) IsRefused(value *yaml.Node) bool { return a.refused[source.Of(value)] }

// Unfilled yields the values of an object that have a ${ in them, and that are not for another unit to fill.
func (a *Audit) Unfilled(object Applied) iter.Seq[*yaml.Node] {
	root := object.Object.Outline()
	if object.Kind == "Kustomization" {
		// These go into the objects of that unit, before it substitutes its own variables.
		spec := node.Get(root, "spec")
		for _, field := range []string{"patches", "images", "targetNamespace", "namePrefix", "nameSuffix"} {
			spec = node.Without(spec, field)
		}
		root = node.List(source.Pos{}, slices.DeleteFunc([]*yaml.Node{node.Get(root, "metadata"), spec}, node.IsNull)...)
	}
	return func(yield func(*yaml.Node) bool) {
		for value := range ScalarsWith(root, "${") {
			if !a.mayBeFilledAbove(value) && !yield(value) {
				return
			}
		}
	}
}

// mayBeFilledAbove reports whether a value may come from the unit's definition, with a variable that its parent has and kply does not.
func (a *Audit) mayBeFilledAbove(value *yaml.Node) bool {
	if a.Unit.definer == nil || a.Unit.definer.Variables == nil {
		return false
	}
	for written := range ScalarsWith(a.Unit.Definition.Node(), "${") {
		for _, part := range strings.Split(written.Value, "${")[1:] {
			if name, _, _ := strings.Cut(part, "}"); strings.Contains(value.Value, "${"+name+"}") {
				return true
			}
		}
	}
	return false
}

// ScalarsWith yields the keys and the values of a tree that hold a text.
func ScalarsWith(root *yaml.Node, text string) iter.Seq[*yaml.Node] {
	var walk func(n *yaml.Node, yield func(*yaml.Node) bool) bool
	walk = func(n *yaml.Node, yield func(*yaml.Node) bool) bool {
		return (!strings.Contains(n.Value, text) || yield(n)) &&
			!slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !walk(child, yield) })
	}
	return func(yield func(*yaml.Node) bool) { walk(root, yield) }
}
