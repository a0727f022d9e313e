// Package advice finds what an author probably did not mean, in builds that succeed.
//
// It builds nothing: it reads the revisions of traced objects, and what was written
// in the kustomizations. Each piece of advice has a file. Most judge one build, and
// warn only of what is still wrong in its output. The others say that something is
// of no use anywhere, and so wait for all builds: see tally.go.
//
// A false alarm costs more than a miss, so in doubt a rule is silent.
package advice

import (
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resmap"
)

// Adviser examines any number of builds at once, and what they share only once.
// The zero Adviser is ready for use.
type Adviser struct {
	settings memo.Map[*build.Written, *diag.Reporter]
	changes  memo.Map[[2]*yaml.Node, *differ]
}

// examination is the work on one build.
type examination struct {
	*diag.Reporter
	files   *source.Set
	m       *resmap.ResMap
	written []*build.Written
	// objects are in the output, and removed ones were in the build.
	objects, removed []*object
	// replacements holds each under the places of the field paths that it writes.
	replacements map[source.Pos]*settings.Replacement
	// selectable makes its index when that is first needed.
	selectable func() selectable
	usage      Usage
	finder     yamlpath.Finder
}

// Examine adds the advice on a traced build that has succeeded to rep. files is what its positions point into.
func (a *Adviser) Examine(built build.Result, files *source.Set, rep *diag.Reporter) Usage {
	x := &examination{Reporter: rep, files: files, m: built.Objects, written: built.Written()}
	x.objects, x.removed = a.objectsOf(x.m.Resources()), a.objectsOf(x.m.Removed())
	x.replacements, x.selectable = replacementsByPath(x.written), sync.OnceValue(x.indexLabels)
	for _, w := range x.written {
		if !w.Remote {
			rep.Join(a.settings.Get(w, func() (*diag.Reporter, bool) { return adviseOnSettings(w), true }))
		}
	}
	names := x.indexNames()
	for _, o := range x.objects {
		secret.WithholdNames(o.Node(), rep)
		x.staleReferences(o, names)
		for _, e := range o.edits {
			switch {
			case e.Patch != nil:
				x.misspeltKeys(o, e)
				x.exclusiveFields(o, e)
				x.shadowedData(o, e)
			case e.Action == actionImages:
				x.invalidImages(o, e)
			case e.Action == actionReplacements:
				x.staleCopy(o, e, names)
				x.encodedCopy(o, e)
				x.shadowedData(o, e)
			}
		}
	}
	x.outdatedCopies()
	x.encodedVars()
	x.selectors()
	x.patches()
	x.componentTargets()
	x.usage.files, x.usage.report = files, rep
	return x.usage
}

// adviseOnSettings gives the advice that needs no objects.
func adviseOnSettings(w *build.Written) *diag.Reporter {
	rep := new(diag.Reporter)
	for _, envs := range w.Envs {
		envLines(envs, rep)
	}
	fieldSpecs(w, rep)
	return rep
}

func replacementsByPath(written []*build.Written) map[source.Pos]*settings.Replacement {
	byPath := map[source.Pos]*settings.Replacement{}
	for _, w := range written {
		for i, r := range w.AllReplacements {
			for _, target := range r.Targets {
				for _, path := range target.FieldPaths {
					byPath[path.At] = &w.AllReplacements[i]
				}
			}
		}
	}
	return byPath
}
