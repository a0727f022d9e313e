package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/loader"
)

// revision is how the working tree differs from a git revision. It takes and
// returns absolute paths into the working tree.
type revision struct {
	now  Workspace
	top  string
	tree *gittree.Tree
	// changed and changes are the same paths, and absent is what a sparse checkout leaves out.
	changed         []string
	changes, absent *reads.Changes
	// unseen holds the submodules that have changed, and are not checked out.
	unseen []string
}

// openRevision opens the repository that a path lies in.
func (w Workspace) openRevision(ctx context.Context, path, name string) (*revision, error) {
	top, ok := gittree.Top(path)
	if !ok {
		return nil, fmt.Errorf("%s is not in a git repository", path)
	}
	tree, err := gittree.Open(ctx, top, name)
	if err != nil {
		return nil, err
	}
	changed := tree.Changed()
	return &revision{w, top, tree, changed, reads.NewChanges(changed), reads.NewChanges(tree.Absent()), tree.Unseen()}, nil
}

// reach is how far a change goes among the kustomizations under some roots.
type reach struct {
	affected, unaffected []string
	// logs tells what the affected ones read in the working tree.
	logs []*reads.Log
	// unreadable holds the folders that may hide more.
	unreadable []discover.Unreadable
}

func (r *reach) add(dir string, log *reads.Log, affected bool) {
	if affected {
		r.affected, r.logs = append(r.affected, dir), append(r.logs, log)
	} else {
		r.unaffected = append(r.unaffected, dir)
	}
}

func (r *revision) reach(ctx context.Context, roots []string) (reach, error) {
	found, err := r.now.search(slices.DeleteFunc(slices.Clone(roots), r.isGone))
	if err != nil {
		return reach{}, err
	}
	result := reach{unreadable: slices.DeleteFunc(found.Unreadable, func(u discover.Unreadable) bool { return r.tree.Ignores(u.Dir) })}
	for _, dir := range r.unseen {
		if isWithinAny(roots, dir) {
			result.unreadable = append(result.unreadable, discover.Unreadable{Dir: dir, Err: errors.New("this submodule has changed, and is not checked out")})
		}
	}
	if len(r.changed) == 0 {
		result.unaffected = found.Dirs
		return result, nil
	}
	dirs := slices.Concat(found.Dirs, r.knownOnlyToGit(ctx, roots, found.Dirs))
	var cutOff []string
	for i, in := range loadAll(ctx, r.now.builder, dirs) {
		if met := in.log != nil && r.changes.Reach(in.log); !met && r.isCutOff(dirs[i], in.log) {
			cutOff = append(cutOff, dirs[i])
		} else {
			result.add(dirs[i], in.log, in.mayMeet(r.changes))
		}
	}
	if cutOff != nil {
		err = r.reachAtRevision(ctx, cutOff, &result)
	}
	return result, errors.Join(err, ctx.Err())
}

// isGone reports whether a folder is only at the revision.
func (r *revision) isGone(dir string) bool {
	name, _ := r.tree.Name(dir)
	if diskpath.IsDir(dir) {
		return false
	}
	info, err := r.tree.Lstat(name)
	return err == nil && info.IsDir()
}

// knownOnlyToGit returns the tracked kustomizations that a search of the disk
// misses, as they are in hidden folders or outside a sparse checkout.
func (r *revision) knownOnlyToGit(ctx context.Context, roots, found []string) []string {
	return slices.DeleteFunc(discover.Among(r.tree.Tracked(), roots), func(dir string) bool {
		if _, known := slices.BinarySearch(found, dir); known {
			return true
		}
		if r.isCutOff(dir, nil) {
			return r.contentOf(ctx, dir) == aComponent
		}
		return contentOf(ctx, nil, dir) != aKustomization
	})
}

// isCutOff reports whether a build needs files that a sparse checkout leaves out.
func (r *revision) isCutOff(dir string, log *reads.Log) bool {
	return r.absent.Reach(&reads.Log{Dir: dir}) || log != nil && r.absent.Reach(log)
}

// reachAtRevision goes by what builds read at the revision, where no file is missing.
func (r *revision) reachAtRevision(ctx context.Context, dirs []string, result *reach) error {
	builder := r.now.builder.At(r.tree)
	top, err := builder.Open(ctx, ".")
	if err != nil {
		return err
	}
	inTree := func(paths []string) (moved []string) {
		for _, path := range paths {
			name, _ := r.tree.Name(path)
			moved = append(moved, filepath.Join(top.Path(), name))
		}
		return moved
	}
	changes := reads.NewChanges(inTree(r.changed))
	for i, in := range loadAll(ctx, builder, inTree(dirs)) {
		// What charts and remote bases read shows only on disk, so a failure leaves it open.
		result.add(dirs[i], nil, in.err != nil || in.mayMeet(changes))
	}
	return nil
}

// deleted returns the kustomizations under roots that are there no longer.
func (r *revision) deleted(ctx context.Context, roots []string) []string {
	return slices.DeleteFunc(discover.Among(r.changed, roots), func(dir string) bool {
		return r.isCutOff(dir, nil) || contentOf(ctx, nil, dir) == aKustomization || r.contentOf(ctx, dir) != aKustomization
	})
}

// content is what a folder holds for a build.
type content int

const (
	nothing content = iota
	aComponent
	// aKustomization may be a faulty one, or one that cannot be read.
	aKustomization
)

func (r *revision) contentOf(ctx context.Context, path string) content {
	name, _ := r.tree.Name(path)
	return contentOf(ctx, r.tree, name)
}

// contentOf looks on disk if fsys is nil.
func contentOf(ctx context.Context, fsys fs.FS, path string) content {
	dir, err := loader.New(loader.Options{FS: fsys}).Open(ctx, path)
	if errors.Is(err, fs.ErrPermission) {
		return aKustomization
	} else if err != nil {
		return nothing
	}
	switch k, _, err := dir.Kustomization(ctx, new(diag.Reporter)); {
	case errors.Is(err, fs.ErrNotExist):
		return nothing
	case err == nil && k.IsComponent():
		return aComponent
	}
	return aKustomization
}
