package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/parallel"
)

// topKustomizations returns, sorted, the absolute folders under the roots that no
// other kustomization includes, and no unit. It also tells where it could not look.
func (c Checker) topKustomizations(ctx context.Context, units []*reads.Log) (dirs []string, unreadable, err error) {
	all, err := discover.SearchAll(c.Roots)
	if root, ok := errors.AsType[discover.Unreadable](err); ok {
		root.Dir = c.Builder.Name(root.Dir)
		return nil, nil, root
	} else if err != nil {
		return nil, nil, err
	}
	found := slices.DeleteFunc(all.Dirs, c.Excluded)
	for _, each := range all.Unreadable {
		if !c.Excluded(each.Dir) {
			each.Dir = c.Builder.Name(each.Dir)
			unreadable = errors.Join(unreadable, each)
		}
	}

	logs := make([]*reads.Log, len(found))
	parallel.Each(len(found), func(i int) {
		defer func() { _ = recover() }()           // Its build then tells of the bug.
		logs[i], _ = c.Builder.Load(ctx, found[i]) // And of any fault.
	})

	included, covered := map[string]bool{}, map[string]bool{}
	for _, log := range logs {
		for each := range cmp.Or(log, new(reads.Log)).All() {
			included[each.Dir] = included[each.Dir] || each != log
		}
	}
	cover := func(log *reads.Log) {
		for each := range log.All() {
			covered[each.Dir] = true
		}
	}
	for _, log := range units {
		cover(log)
	}
	take := func(wanted func(dir string) bool) {
		for i, dir := range found {
			if !covered[dir] && wanted(dir) {
				dirs = append(dirs, dir)
				cover(cmp.Or(logs[i], &reads.Log{Dir: dir}))
			}
		}
	}
	take(func(dir string) bool { return !included[dir] })
	// Folders that include each other have no top.
	take(func(string) bool { return true })
	slices.Sort(dirs)
	return dirs, unreadable, nil
}
