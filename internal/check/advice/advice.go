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

// Build is the objects of one folder or unit, made ready for the rules. Those add their advice to its Reporter.
type Build struct {
	*diag.Reporter
	adviser *Adviser
	files   *source.Set
	m       *resmap.ResMap
	written []*build.Written
	// objects are in the output, and removed ones were in the build.
	objects, removed []*object
	// replacements holds each under the places of the field paths that it writes.
	replacements map[source.Pos]*settings.Replacement
	// selectable makes its index when that is first needed.
	selectable func() selectable
	names      func() *names
	usage      Usage
	finder     yamlpath.Finder
}

// Examine takes traced objects, and the builds that went into them. files is what their positions point into.
func (a *Adviser) Examine(objects *resmap.ResMap, from []build.Result, files *source.Set, rep *diag.Reporter) *Build {
	x := &Build{Reporter: rep, adviser: a, files: files, m: objects, usage: Usage{files: files, report: rep}}
	for _, built := range from {
		x.written = append(x.written, built.Written()...)
	}
	// All rules are about what a kustomization does.
	if x.written != nil {
		x.objects = a.objectsOf(objects.Resources())
		x.removed = a.objectsOf(objects.Removed())
	}
	x.replacements = replacementsByPath(x.written)
	x.selectable = sync.OnceValue(x.indexLabels)
	x.names = sync.OnceValue(x.indexNames)
	for _, o := range x.objects {
		secret.WithholdNames(o.Node(), rep)
	}
	return x
}

// Usage returns what Usefulness has found.
func (x *Build) Usage() Usage { return x.usage }

// Settings judges what is written in the kustomizations, and needs no objects.
func Settings(x *Build) {
	for _, w := range x.written {
		if !w.Remote {
			x.Join(x.adviser.settings.Get(w, func() (*diag.Reporter, bool) { return adviseOnSettings(w), true }))
		}
	}
}

// StaleReferences finds the names that a rename or a move has left behind.
func StaleReferences(x *Build) {
	for _, o := range x.objects {
		x.staleReferences(o, x.names())
	}
}

// Edits judges what each patch, image and replacement has written.
func Edits(x *Build) {
	for _, o := range x.objects {
		for _, e := range o.edits {
			switch {
			case e.Patch != nil:
				x.misspeltKeys(o, e)
				x.exclusiveFields(o, e)
				x.shadowedData(o, e)
			case e.Action == actionImages:
				x.invalidImages(o, e)
			case e.Action == actionReplacements:
				x.staleCopy(o, e, x.names())
				x.encodedCopy(o, e)
				x.shadowedData(o, e)
			}
		}
	}
}

// Copies finds the copies of values that are outdated, or still encoded.
func Copies(x *Build) {
	x.outdatedCopies()
	x.encodedVars()
}

// Selectors finds the labels that change what a selector picks.
func Selectors(x *Build) { x.selectors() }

// Usefulness records, for a Tally, which patches and targets have an effect in the build.
func Usefulness(x *Build) {
	x.patches()
	x.componentTargets()
}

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
