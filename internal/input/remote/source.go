package remote

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/redact"
)

// A unit lists folders, and passes over files that are not there, so a copy that
// lacks something would render wrongly rather than fail. The pin of a source
// therefore says which paths it knows all about, and each rendering is held to those.

// SourceIgnore is the name of Flux's files of ignore rules. One in any folder bears on all of a source.
const SourceIgnore = ".sourceignore"

const sourceTimeout = 5 * time.Minute

// Repository is a git repository that a unit of Flux or Argo CD takes its files from.
type Repository struct {
	URL string
	// Ref is a branch, a tag or a commit, and Semver a range of tags. With neither it is the default branch.
	Ref, Semver string
	Submodules  bool
}

// Source is the files of a Repository, or a part of them.
type Source struct {
	origin
	vendoring *vendoring
}

// Source serves a Repository.
func (r *Resolver) Source(ctx context.Context, from Repository) (Source, error) {
	request := repoRequest(remoteurl.Repo{
		CloneURL: from.URL, PublicURL: redact.URL(from.URL), Ref: from.Ref, Submodules: from.Submodules, Timeout: sourceTimeout,
	})
	request.id.Source, request.id.Semver = true, from.Semver
	served, err := r.resolve(ctx, request)
	return Source{served, r.vendoring}, err
}

// Files returns a view of the repository.
func (s Source) Files() *snapshot.Snapshot { return s.files }

// Commit returns the id of the commit.
func (s Source) Commit() string { return s.pin.Commit }

// Lacks returns the first of some absolute paths that lies in s, and at or
// under which the repository may have more than s. It returns "" if there is none.
func (s Source) Lacks(paths []string) string {
	for _, each := range paths {
		if name, inside := s.files.FromRoot(each); inside && !s.knows(name) {
			if s.vendoring != nil {
				s.vendoring.fallShort(s.pin.identity)
			}
			return name
		}
	}
	return ""
}

// knows reports whether o has all that its repository has at or under a name.
func (o origin) knows(name string) bool {
	isPartial := o.pin.Folder != ""
	if !isPartial || o.pin.lists(name) {
		return true
	}
	for ; !slices.Contains(o.pin.Paths, name); name = path.Dir(name) {
		if name == "." {
			return false
		}
	}
	return true
}

func (p *pin) lists(name string) bool { return p.Files[name] != "" || p.Links[name] != "" }

// keepable returns those of the wanted paths of a source that o knows, and its files of ignore rules.
func (o origin) keepable(wanted []string) []string {
	wanted = slices.DeleteFunc(wanted, func(name string) bool { return !o.knows(name) })
	_ = fs.WalkDir(o.files.FS(o.files.Root()), ".", func(name string, _ fs.DirEntry, _ error) error { // Collecting the files meets any fault again.
		if path.Base(name) == SourceIgnore {
			wanted = append(wanted, name)
		}
		return nil
	})
	return wanted
}

// unlisted returns the fewest paths that, with the files and links of p, tell of all that were kept.
func (p *pin) unlisted(kept []string) (paths []string) {
	slices.SortStableFunc(kept, func(a, b string) int { return len(a) - len(b) })
	for _, name := range kept {
		if !p.lists(name) && !slices.ContainsFunc(paths, func(dir string) bool { return holds(dir, name) }) {
			paths = append(paths, name)
		}
	}
	return sortedSet(paths)
}

// HighestTag returns the highest of the tags that are semantic versions in a range, or "".
func HighestTag(tags []string, versions string) (string, error) {
	wanted, err := semver.NewConstraint(versions)
	if err != nil {
		return "", fmt.Errorf("%q is not a range of versions", versions)
	}
	var highest *semver.Version
	for _, tag := range tags {
		if version, err := semver.NewVersion(tag); err == nil && wanted.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			highest = version
		}
	}
	if highest == nil {
		return "", nil
	}
	return highest.Original(), nil
}
