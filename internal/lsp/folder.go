package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/inspect"
	"github.com/kply/kply/internal/support/parallel"
)

const (
	// pollInterval is the least time between two looks at the disk.
	pollInterval = time.Second
	// restPerPoll stretches it in a large repository, so that to look takes a small part of one processor.
	restPerPoll = 50
)

// folder keeps the findings of one folder of the editor up to date.
type folder struct {
	client *client
	// opened is its path as the editor has it, which may lead through a link.
	opened string
	// wake tells follow that there is work.
	wake chan struct{}

	// mu guards what the editor has said.
	mu sync.Mutex
	// documents holds the text of each that is open, by URI.
	documents           map[string]string
	isOutdated, mayPoll bool
	// cancelUpdate ends the one that is under way.
	cancelUpdate context.CancelFunc

	// busy is held by whoever uses the Session, and guards the rest.
	busy      sync.Mutex
	session   *inspect.Session
	checked   *checked
	published map[string][]diagnostic
	// pollCost is how long the last look at the disk took.
	pollCost time.Duration
}

// checked is a State, with the documents that it was made from.
type checked struct {
	*inspect.State
	documents map[string]string
}

func newFolder(c *client, options snapshot.Options) (*folder, error) {
	opened, err := filepath.Abs(options.Home)
	if err != nil {
		return nil, err
	}
	session, err := inspect.NewSession(options)
	if err != nil {
		return nil, err
	}
	return &folder{
		client: c, opened: opened, wake: make(chan struct{}, 1), session: session,
		documents: map[string]string{}, isOutdated: true, cancelUpdate: func() {},
	}, nil
}

// edit takes nil for a document that is closed. It cancels the work on older text.
func (f *folder) edit(uri string, text *string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if text == nil {
		delete(f.documents, uri)
		f.mayPoll = true
	} else {
		f.documents[uri] = *text
	}
	f.isOutdated = true
	f.cancelUpdate()
	f.wakeUp()
}

func (f *folder) pollSoon() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.mayPoll = true
	f.wakeUp()
}

func (f *folder) wakeUp() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// follow checks the folder after each edit and each change on disk, until ctx ends.
func (f *folder) follow(ctx context.Context) {
	nextPoll := time.NewTimer(pollInterval)
	for {
		rest := pollInterval
		err := f.whenChecked(ctx, func(*checked) error {
			rest = max(rest, restPerPoll*f.pollCost)
			return nil
		})
		if err != nil && ctx.Err() == nil {
			f.client.log(ctx, err.Error())
		}
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		case <-nextPoll.C:
			f.pollSoon()
			nextPoll.Reset(rest)
		}
	}
}

// whenChecked calls use once the folder is checked as it is now, and its findings are published.
func (f *folder) whenChecked(ctx context.Context, use func(*checked) error) error {
	f.busy.Lock()
	defer f.busy.Unlock()
	return parallel.Guard("checking "+f.opened, func() error {
		for {
			isDone, err := f.update(ctx)
			if err != nil {
				return err
			}
			if isDone {
				return use(f.checked)
			}
		}
	})
}

// update reports whether there was nothing to do. To be cancelled by an edit is no error.
func (f *folder) update(ctx context.Context) (isDone bool, _ error) {
	if err := f.poll(); err != nil {
		return false, err
	}
	own, cancel := context.WithCancel(ctx)
	defer cancel()
	f.mu.Lock()
	isOutdated := f.isOutdated
	documents := maps.Clone(f.documents)
	f.cancelUpdate = cancel
	f.mu.Unlock()
	if !isOutdated {
		return true, nil
	}

	state, err := f.session.Update(own, f.unsaved(documents))
	if own.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		return false, err
	}
	f.checked = &checked{state, documents}
	f.mu.Lock()
	// An edit since then has cancelled own.
	f.isOutdated = own.Err() != nil
	f.mu.Unlock()
	f.publish(ctx)
	return false, nil
}

func (f *folder) poll() error {
	f.mu.Lock()
	mayPoll := f.mayPoll
	f.mayPoll = false
	f.mu.Unlock()
	if !mayPoll {
		return nil
	}
	start := time.Now()
	hasChanged, err := f.session.Poll()
	f.pollCost = time.Since(start)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.isOutdated = f.isOutdated || hasChanged
	return err
}

// unsaved returns the texts of some documents by their paths, as a Snapshot has those.
func (f *folder) unsaved(documents map[string]string) map[string]string {
	texts := map[string]string{}
	for uri, text := range documents {
		texts[f.session.Real(pathOf(uri))] = text
	}
	return texts
}

// question is a request about one document.
type question struct {
	*places
	*inspect.State
	session *inspect.Session
	// file is what messages call the document.
	file string
}

// ask returns the work of a request about a document as it is now. That fails if the document changes first.
func (f *folder) ask(uri string, reply func(context.Context, question) (any, error)) (answer, error) {
	if pathOf(uri) == "" {
		return nil, nil
	}
	f.mu.Lock()
	asked := f.documents[uri]
	f.mu.Unlock()

	return func(ctx context.Context) (result any, _ error) {
		err := f.whenChecked(ctx, func(now *checked) (err error) {
			if now.documents[uri] != asked {
				return &jsonrpc2.Error{Code: codeContentModified, Message: "the document has changed"}
			}
			file := now.Files.Name(f.session.Real(pathOf(uri)))
			result, err = reply(ctx, question{places: f.newPlaces(), State: now.State, session: f.session, file: file})
			return err
		})
		return result, err
	}, nil
}
