package gitops

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/git"
	"github.com/kply/kply/internal/support/source"
)

// revision is a ref of the git repository whose top is dir.
type revision struct{ dir, ref string }

// Pin is a revision of a repository on this machine, other than its working tree.
type Pin struct {
	// At is where the revision is named.
	At source.Pos
	// Top is the top of the working tree, and Root is where the files of the revision were read.
	Top, Root string
}

// local returns a revision of a repository on this machine. A folder that is not the top of one stands for any revision.
func (r *Run) local(ctx context.Context, dir string, repo Repository) (Source, error) {
	s, ref := r.renderer.sources, repo.Revision.Value
	r.unit.needsSubmodules = r.unit.needsSubmodules || !repo.NoSubmodules
	if isDefault(ref) || dir != s.checkout && !gittree.IsTop(dir) {
		return Source{s.tree(s.earlier(dir), ""), func(ctx context.Context) string { return s.commit(ctx, dir, "HEAD") }}, nil
	}
	if repo.IsRange {
		var err error
		if ref, err = highestTag(ctx, dir, ref); err != nil {
			return Source{}, diag.At(repo.Revision.At, err)
		}
	}
	commit := s.commit(ctx, dir, ref)
	if commit == "" {
		return Source{}, Lackf(repo.Revision.At, "git has no revision %q here", ref).Hint("fetch it, or give a plain folder for the URL with --source")
	}
	root, err := s.export(ctx, dir, ref, commit)
	if err != nil {
		return Source{}, diag.At(repo.Revision.At, err)
	}
	r.unit.Pins = append(r.unit.Pins, Pin{repo.Revision.At, dir, root})
	return Source{s.tree(root, ref+":"), func(context.Context) string { return commit }}, nil
}

func isDefault(ref string) bool {
	return slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(ref, "refs/heads/"))
}

// HandOn adds a repository to the unit's HandedOn, if it stands for a working tree.
func (r *Run) HandOn(ctx context.Context, url, ref string) {
	if dir, isLocal := r.renderer.sources.folderOf(ctx, url); isLocal && url != "" && dir != "" && isDefault(ref) {
		r.unit.HandedOn = append(r.unit.HandedOn, dir)
	}
}

// highestTag returns the range itself if no tag is in it.
func highestTag(ctx context.Context, dir, versions string) (string, error) {
	tags, _ := git.Command{Dir: dir}.Output(ctx, "tag", "--list") // Without an answer there is no tag.
	tag, err := remote.HighestTag(strings.Fields(tags), versions)
	return cmp.Or(tag, versions), err
}

// commit returns "" if git knows none for a ref, or gives no answer.
func (s *sources) commit(ctx context.Context, top, ref string) string {
	id, _ := s.commits.Get(ctx, revision{top, ref}, func() (string, error) { return gittree.Commit(ctx, top, ref) })
	return id
}

// export writes the files of a ref's commit to a scratch folder, and returns their top.
func (s *sources) export(ctx context.Context, top, ref, commit string) (string, error) {
	return s.exports.Get(ctx, revision{top, ref}, func() (string, error) {
		tree, err := gittree.Open(ctx, top, commit)
		if err != nil {
			return "", err
		}
		dir, err := s.scratch(ctx)
		if err != nil {
			return "", err
		}
		return tree.Export(dir, nil)
	})
}
