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

type revisionFolder struct {
	commit string
	// root is not set for HEAD, for which the working tree stands.
	root string
	err  error
}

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
	isDefault := slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(ref, "refs/heads/"))
	if isDefault || dir != s.checkout && !gittree.IsTop(dir) {
		return Source{s.tree(s.earlier(dir), ""), func(ctx context.Context) string { return s.revision(ctx, revision{dir, "HEAD"}).commit }}, nil
	}
	if repo.IsRange {
		var err error
		if ref, err = highestTag(ctx, dir, ref); err != nil {
			return Source{}, diag.At(repo.Revision.At, err)
		}
	}
	folder := s.revision(ctx, revision{dir, ref})
	switch {
	case folder.commit == "":
		return Source{}, Lackf(repo.Revision.At, "git has no revision %q here", ref).Hint("fetch it, or give a plain folder for the URL with --source")
	case folder.err != nil:
		return Source{}, diag.At(repo.Revision.At, folder.err)
	}
	r.unit.Pins = append(r.unit.Pins, Pin{repo.Revision.At, dir, folder.root})
	return Source{s.tree(folder.root, ref+":"), func(context.Context) string { return folder.commit }}, nil
}

// highestTag returns the range itself if no tag is in it.
func highestTag(ctx context.Context, dir, versions string) (string, error) {
	tags, _ := git.Command{Dir: dir}.Output(ctx, "tag", "--list") // Without an answer there is no tag.
	tag, err := remote.HighestTag(strings.Fields(tags), versions)
	return cmp.Or(tag, versions), err
}

// revision finds a commit, and writes its files to a scratch folder.
func (s *sources) revision(ctx context.Context, r revision) revisionFolder {
	return s.revisions.Get(r, func() (folder revisionFolder, keep bool) {
		if folder.commit = r.commit(ctx); folder.commit != "" && r.ref != "HEAD" {
			folder.root, folder.err = s.export(ctx, r.dir, folder.commit)
		}
		return folder, ctx.Err() == nil
	})
}

// commit returns "" if there is none. A clone may have a branch only under the name of its remote.
func (r revision) commit(ctx context.Context) string {
	if strings.ContainsAny(r.ref, "\n\x00") {
		return ""
	}
	// Without an answer from git, there is no such commit.
	remotes, _ := git.Command{Dir: r.dir}.Output(ctx, "remote")
	names := []string{r.ref}
	for name := range strings.FieldsSeq(remotes) {
		names = append(names, "refs/remotes/"+name+"/"+strings.TrimPrefix(r.ref, "refs/heads/"))
	}
	found, _ := git.Command{Dir: r.dir, Stdin: strings.Join(names, "^{commit}\n") + "^{commit}\n"}.Output(ctx, "cat-file", "--batch-check=%(objecttype) %(objectname)")
	for line := range strings.Lines(found) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "commit "); ok && strings.Trim(id, "0123456789abcdef") == "" {
			return id
		}
	}
	return ""
}

func (s *sources) export(ctx context.Context, top, commit string) (string, error) {
	tree, err := gittree.Open(ctx, top, commit)
	if err != nil {
		return "", err
	}
	dir, err := s.scratch(ctx)
	if err != nil {
		return "", err
	}
	return tree.Export(dir, nil)
}
