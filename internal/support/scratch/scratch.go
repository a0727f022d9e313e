// Package scratch makes temporary folders that outlive neither their work nor its context.
package scratch

import (
	"context"
	"os"

	"github.com/kply/kply/internal/support/worklog"
)

// Dir is os.MkdirTemp, with a function that removes the folder. Cancelling ctx
// removes it too, without waiting for its owner: after a signal, the process may
// end before the owner's deferred calls run.
func Dir(ctx context.Context, parent, pattern string) (dir string, remove func(), err error) {
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	dir, err = os.MkdirTemp(parent, pattern)
	if err != nil {
		return "", nil, err
	}
	worklog.Temporary(ctx, dir)
	removeAll := func() { _ = os.RemoveAll(dir) } // A folder that stays fails no work.
	stop := context.AfterFunc(ctx, removeAll)
	return dir, func() {
		stop()
		removeAll()
	}, nil
}
