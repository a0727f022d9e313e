package chart

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/gitops"
	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// requirements is what the folder of a chart says of its dependencies, and what it holds of them.
type requirements struct {
	wanted, locked []dependency
	// lockAt is known if there is a lock, and isInSync then tells that its digest is that of the two lists.
	lockAt   source.Pos
	isInSync bool
	held     []subchart
}

// dependency is an entry of a chart's list of them, or of its lock.
type dependency struct{ name, repository, version settings.Text }

// subchart is a folder or an archive in a chart's folder charts.
type subchart struct {
	Metadata
	// archive is its path in the chart, if it is packed.
	archive string
}

func requirementsOf(ctx context.Context, files chartfiles.Files, folder *gitops.Folder) (r requirements, err error) {
	list := func(file string) (listed []dependency, at source.Pos, err error) {
		if files[file] == nil {
			return nil, at, nil
		}
		root, err := folder.Tree(ctx, settings.Text{Value: file}, new(diag.Reporter)) // Its warnings are about kustomize.
		for _, item := range node.Items(node.Get(root, "dependencies")) {
			listed = append(listed, dependency{textIn(item, "name"), textIn(item, "repository"), textIn(item, "version")})
		}
		return listed, source.Of(root), err
	}
	file, lock := chartfiles.Metadata, "Chart.lock"
	if files["requirements.yaml"] != nil {
		file, lock = "requirements.yaml", "requirements.lock"
	}
	r.wanted, _, err = list(file)
	if err != nil || len(r.wanted) == 0 {
		return r, err
	}
	r.locked, r.lockAt, err = list(lock)
	r.isInSync = err == nil && r.lockAt.Known() && isInSync(files[file], files[lock])
	r.held = subchartsOf(files)
	return r, err
}

func textIn(entry *yaml.Node, key string) settings.Text {
	return settings.Text{Value: node.Text(entry, key), At: source.Of(node.Get(entry, key)).Or(source.Of(entry))}
}

// isInSync reports whether a lock was made for a list of dependencies. Its digest is of the JSON
// of that list and of its own, or if Helm 2 has made it, of the first alone.
func isInSync(listing, lock []byte) bool {
	type list struct {
		Dependencies []*engine.Dependency `json:"dependencies"`
	}
	var wanted list
	var locked struct {
		list
		Digest string `json:"digest"`
	}
	if sigsyaml.Unmarshal(listing, &wanted) != nil || sigsyaml.Unmarshal(lock, &locked) != nil {
		return false
	}
	// The digest has the URL of a repository that is named by an alias, which only Helm's own settings tell.
	if slices.ContainsFunc(wanted.Dependencies, func(d *engine.Dependency) bool { return d != nil && isAlias(d.Repository) }) {
		return true
	}
	return slices.ContainsFunc([]any{[][]*engine.Dependency{wanted.Dependencies, locked.Dependencies}, wanted}, func(digested any) bool {
		text, err := json.Marshal(digested)
		return err == nil && fmt.Sprintf("sha256:%x", sha256.Sum256(text)) == locked.Digest
	})
}

func isAlias(repository string) bool {
	return strings.HasPrefix(repository, "@") || strings.HasPrefix(repository, "alias:")
}

// subchartsOf leaves one that is broken for Helm to report.
func subchartsOf(files chartfiles.Files) (held []subchart) {
	var archives chartfiles.Reader
	for _, file := range files.Names() {
		isPacked, _ := path.Match("charts/[^_.]*.tgz", file)
		isMetadata, _ := path.Match("charts/[^_.]*/"+chartfiles.Metadata, file)
		switch {
		case isPacked:
			inner, _ := archives.Archive(files[file])
			held = append(held, subchart{metadataIn(inner[chartfiles.Metadata]), file})
		case isMetadata:
			held = append(held, subchart{Metadata: metadataIn(files[file])})
		}
	}
	return held
}

// accepts reports whether a version is in the range of d. One that is left out takes any.
func (d dependency) accepts(version string) bool {
	wanted := engine.Dependency{Version: d.version.Value}
	return d.version.Value == "" || wanted.Accepts(engine.Metadata{Version: version})
}

// heldAs returns the subchart that Helm takes for a dependency: one in its range, or else any of its name.
func (r requirements) heldAs(d dependency) (held subchart, isHeld bool) {
	for _, each := range r.held {
		if each.Name == d.name.Value && (!isHeld || d.accepts(each.Version)) {
			held = each
			isHeld = true
		}
	}
	return held, isHeld
}

// pinned returns what the lock lists if there is one, and otherwise what the chart does. One chart under several aliases comes once.
func (r requirements) pinned() (all []dependency) {
	listed := r.wanted
	if r.lockAt.Known() {
		listed = r.locked
	}
	seen := map[[3]string]bool{}
	for _, d := range listed {
		id := [3]string{d.name.Value, d.repository.Value, d.version.Value}
		if !seen[id] {
			all = append(all, d)
		}
		seen[id] = true
	}
	return all
}
