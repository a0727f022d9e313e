package advice

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// patchUse is what has come of one patch in one build.
type patchUse struct {
	build.WrittenPatch
	in *build.Written
	// target is the first object that it was applied to.
	target *object
	// matters means that the output may depend on it.
	matters bool
	// moves means that it has put a list in another order.
	moves bool
	// restated holds the places of the values that it has written again as they were.
	restated []source.Pos
	// standing counts the values that it wrote and that are not yet overwritten.
	standing int
	// overwrittenAt is the last step that overwrote one, and outside tells that any was of another kustomization.
	overwrittenAt source.Pos
	outside       bool
}

// patchKey identifies a patch by its entry and its document.
type patchKey struct{ entry, document source.Pos }

// leafKey identifies a value from one revision to the next, in which its node may be a copy.
type leafKey struct {
	at   source.Pos
	text string
}

func keyOf(leaf *yaml.Node) leafKey { return leafKey{source.Of(leaf).Public(), leaf.Value} }

// patches follows what each patch has written through the later edits, and gives its verdict on the patch.
func (x *Build) patches() {
	var all []*patchUse
	uses := map[patchKey]*patchUse{}
	sources := map[string]bool{}
	for _, w := range x.written {
		for _, p := range w.AllPatches {
			if key := (patchKey{p.At, source.Of(p.Patch)}); uses[key] == nil {
				uses[key] = &patchUse{WrittenPatch: p, in: w, matters: w.Remote}
				all = append(all, uses[key])
			}
		}
		for _, r := range w.AllReplacements {
			if r.Source != nil {
				sources[r.Source.Kind.Value+"/"+r.Source.Name.Value] = true
			}
		}
	}
	if len(all) == 0 {
		return
	}
	for _, o := range x.objects {
		// A replacement may have read a value before it was overwritten.
		isRead := len(sources) > 0 && o.HasHad(func(id resource.ResId) bool {
			return sources[id.Kind+"/"+id.Name] || sources[id.Kind+"/"] || sources["/"+id.Name]
		})
		x.followPatches(o, uses, isRead)
	}
	for _, o := range x.removed {
		x.followPatches(o, uses, true)
	}
	for _, use := range all {
		x.judge(use)
	}
}

// followPatches goes through the edits of one object. If anyChangeMatters, it is enough that a patch made one.
func (x *Build) followPatches(o *object, uses map[patchKey]*patchUse, anyChangeMatters bool) {
	standing := map[leafKey][]patchValue{}
	wasPatched := false
	for _, e := range o.edits {
		use := uses[patchKey{e.At, source.Of(e.Patch)}]
		if len(standing) > 0 && e.after != nil {
			x.overwrite(o, e, use, standing)
		}
		if use == nil {
			continue
		}
		use.target = cmp.Or(use.target, o)
		use.restated = append(use.restated, e.diff().restated...)
		// A Component cannot count on the patch that has done its work here.
		use.matters = use.matters || use.in.IsComponent() && wasPatched && len(e.changes()) == 0
		wasPatched = true
		for _, c := range e.changes() {
			x.takeChange(use, c, standing, anyChangeMatters)
		}
	}
}

func (x *Build) takeChange(use *patchUse, c change, standing map[leafKey][]patchValue, matters bool) {
	if c.old == c.new {
		use.moves = true
		return
	}
	if c.old != nil {
		x.usage.patched = append(x.usage.patched, source.Of(c.old))
	}
	// Other objects follow a rename, and what is removed cannot be followed.
	isRename := len(c.path) == 2 && c.path[0].Key == "metadata" && c.path[1].Key == "name"
	use.matters = use.matters || matters || c.new == nil || isRename
	for leaf := range leaves(c.new) {
		use.standing++
		standing[keyOf(leaf)] = append(standing[keyOf(leaf)], patchValue{use, c.old})
	}
}

// patchValue is a value that a patch has written in the place of another, or of nil.
type patchValue struct {
	use *patchUse
	old *yaml.Node
}

// overwrite takes from standing the values that an edit replaces. by is set if the edit is a patch.
func (x *Build) overwrite(o *object, e edit, by *patchUse, standing map[leafKey][]patchValue) {
	from := e.At
	if by != nil {
		from = by.in.At
	}
	reads := slices.ContainsFunc(node.Items(e.Patch), readsObject)
	for _, c := range e.changes() {
		kept := map[leafKey]bool{}
		for leaf := range leaves(c.new) {
			kept[keyOf(leaf)] = true
		}
		for leaf := range leaves(c.old) {
			values := standing[keyOf(leaf)]
			if len(values) == 0 || kept[keyOf(leaf)] {
				continue
			}
			use, old := values[0].use, values[0].old
			standing[keyOf(leaf)] = values[1:]
			isOwn := x.files.File(from) == x.files.File(use.in.At)
			switch {
			// Of these keys, one removes a value only where a repeated key hides it, and that has its own warning.
			case reads,
				e.Patch == nil && c.new == nil && e.Action == actionNamespace,
				!isBlind(e, node.Text(old), leaf.Value, node.Text(c.new)):
				use.matters = true
			case isOwn && e.Patch == nil && !use.in.Remote:
				x.warnOwnKey(o, e, c, leaf)
				use.matters = true // So that it is not said twice.
			default:
				use.standing--
				use.overwrittenAt = e.At
				use.outside = use.outside || !isOwn
			}
		}
	}
}

// isBlind reports whether an edit that replaces a patch's value would have given
// the same without the patch, if it has no operation that reads the object. Most edits
// make the new value out of the old one.
func isBlind(e edit, unpatched, patched, edited string) bool {
	if e.Action == actionImages {
		return changesOnlyVersion(unpatched, patched) &&
			versionOf(edited) != "" &&
			!strings.HasPrefix(versionOf(edited), versionOf(patched))
	}
	blindActions := []string{actionNamespace, actionLabels, "annotations", "replicas", "configMapGenerator", "secretGenerator"}
	return e.Patch != nil || slices.Contains(blindActions, e.Action)
}

func readsObject(operation *yaml.Node) bool {
	return node.Get(operation, "from") != nil || node.Text(operation, "op") == "test"
}

// isGuard reports whether a JSON patch has a test, which is of use even if nothing changes.
func isGuard(patch *yaml.Node) bool {
	return slices.ContainsFunc(node.Items(patch), func(operation *yaml.Node) bool { return node.Text(operation, "op") == "test" })
}

// warnOwnKey warns of a value that a key of the patch's own kustomization overwrites, whatever the order in the file.
func (x *Build) warnOwnKey(o *object, e edit, c change, value *yaml.Node) {
	what := c.path.String()
	if e.Action == actionNamespace {
		what += " " + secret.Shown(value)
	}
	x.Warn(diag.OverwrittenPatch, source.Of(value), "%s of %s gives way to %s, which runs after the patches", what, o, e.Action).
		Also(source.Of(c.new).Or(e.At), "this wins").Hint("remove one of the two, or move the patch to an overlay of this kustomization")
}

func (x *Build) judge(use *patchUse) {
	v := verdict{at: use.At, part: source.Of(use.Patch), dir: use.in.Dir, isSettled: !use.in.IsComponent() && !use.outside}
	at := source.Of(use.Patch)
	switch {
	case use.matters || use.standing > 0:
	case use.target == nil && use.Target != nil && use.in.IsComponent() && !isGuard(use.Patch):
		v.warn = unmatchedTarget("patch", use.Target)
	case use.target == nil:
		// The build has warned of it, or its tests have left no revision.
	case use.overwrittenAt.Known():
		v.rank = 2
		v.warn = func(rep *diag.Reporter) {
			rep.Warn(diag.OverwrittenPatch, at, "nothing is left of it in any build").Also(use.overwrittenAt, "it is overwritten here")
		}
	case !use.moves && !isGuard(use.Patch):
		target := use.target.String()
		defined := source.Of(use.target.first)
		v.rank = 1
		v.restated = use.restated
		v.warn = func(rep *diag.Reporter) {
			rep.Warn(diag.IdlePatch, at, "%s is the same without it", target).
				Also(defined, "it is defined here").
				Also(use.At, "the patch is listed here")
		}
	}
	x.usage.verdicts = append(x.usage.verdicts, v)
}
