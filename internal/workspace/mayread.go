package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/workspace/project"
)

// Guess is what a unit that is not rendered might read, beyond its Inputs, and with it the units that it would define.
type Guess struct {
	// Log holds the folders that they name, and all that the kustomizations in those include.
	Log *reads.Log
	// IsOpen means that they may read more, as a plugin may. Of the files that nothing else reads, any that is no document counts.
	IsOpen bool
}

// Guess returns what a Target of r might read. It is empty for one that is rendered.
func (r *Rendered) Guess(ctx context.Context, unit *Target) Guess {
	g := guesser{Evaluation: r.evaluation, checkout: r.result.Checkout, guess: Guess{Log: new(reads.Log)}, seen: map[string]bool{}}
	if unit.State == StateRendered || unit.Unit.IsLeaf {
		return g.guess
	}
	// If no unit is rendered, nothing is known of the cluster.
	g.guess.IsOpen = !slices.ContainsFunc(r.Units, func(other *Target) bool { return other.State == StateRendered })
	for _, dir := range unit.Unit.MayRead {
		g.guess.IsOpen = true
		g.addFolder(ctx, dir)
	}
	for _, folder := range unit.Inputs.Includes {
		if g.Files.Exists(folder.Dir, "Chart.yaml") {
			g.addFolder(ctx, folder.Dir)
		}
	}
	for _, path := range unit.Inputs.AllFiles() {
		g.addUnitsIn(ctx, path)
	}
	// Another repository is then most likely this one, under a URL that git does not know.
	if !r.readsCheckout() {
		for _, dir := range g.foldersHere(g.checkout, r.Describe(unit).Paths) {
			g.addFolder(ctx, dir)
		}
	}
	return g.guess
}

// readsCheckout reports whether any unit has found its source in the cluster's own repository.
func (r *Rendered) readsCheckout() bool {
	return slices.ContainsFunc(r.Units, func(unit *Target) bool {
		return len(unit.Unit.Pins) > 0 || slices.ContainsFunc(unit.Inputs.Looked(), func(path string) bool {
			return snapshot.Holds(r.result.Checkout, path) &&
				!strings.Contains(path, lock.VendorName) &&
				filepath.Base(path) != lock.FileName
		})
	})
}

type guesser struct {
	*Evaluation
	checkout string
	guess    Guess
	seen     map[string]bool
}

// pathOfUnit follows the path of a unit from the top of its source, as far as it is written out.
func (e *Evaluation) pathOfUnit(top, path string) snapshot.Entry {
	return e.Files.Resolve(e.Files.View(top, "").Path(gitops.FixedPart(path)))
}

// foldersHere returns those of some paths of units that are folders of a checkout.
func (e *Evaluation) foldersHere(checkout string, paths []string) (dirs []string) {
	for _, path := range paths {
		dir := e.pathOfUnit(checkout, path)
		if dir.IsDir() {
			dirs = append(dirs, dir.Path)
		}
	}
	return dirs
}

func (g *guesser) addFolder(ctx context.Context, dir string) {
	if g.seen[dir] {
		return
	}
	g.seen[dir] = true
	// To count all of the repository would be to count its README.
	if dir == g.checkout {
		g.guess.IsOpen = true
		return
	}
	g.guess.Log.Consulted(dir)

	found, _ := discover.Search(g.Files, dir) // What cannot be searched counts as a whole.
	paths := found.Manifests
	for _, inputs := range g.LoadAll(ctx, found.Dirs) {
		if inputs.Log != nil {
			g.guess.Log.Include(inputs.Log)
			paths = append(paths, inputs.Log.AllFiles()...)
		}
	}
	for _, path := range paths {
		g.addUnitsIn(ctx, path)
	}
}

func (g *guesser) addUnitsIn(ctx context.Context, path string) {
	if g.seen[path] {
		return
	}
	g.seen[path] = true
	if file := g.unitFileAt(path); file != nil {
		g.guess.IsOpen = g.guess.IsOpen || file.isFaulty
		for _, unit := range file.units {
			for _, dir := range g.foldersHere(g.checkout, unit.paths) {
				g.addFolder(ctx, dir)
			}
		}
	}
}

// IsDocument reports whether a file, named from the top of the repository, is for people
// or for the tools around a repository. No plugin is taken to read such a file.
func IsDocument(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	inToolFolder := slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(dir string) bool {
		return slices.Contains([]string{".github", ".gitlab", ".vscode", ".idea", "docs"}, dir)
	})
	isToolSetting := strings.HasPrefix(name, ".") && !strings.HasPrefix(name, ".argocd") && !strings.HasPrefix(name, ".env")
	extensions := []string{".md", ".rst", ".adoc", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"}
	names := []string{"readme", "license", "notice", "codeowners", "owners", "renovate.json", "renovate.json5", project.FileName}
	return inToolFolder || isToolSetting || slices.Contains(extensions, filepath.Ext(name)) || slices.Contains(names, name)
}
