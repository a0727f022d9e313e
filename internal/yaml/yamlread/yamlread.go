// Package yamlread turns files into YAML trees, as kustomize reads them.
//
// kustomize has two readers. Documents follows the one for resources, and
// Settings the one for kustomization files. Both return trees with a position
// on every node, without document nodes, aliases or anchors, and no deeper than
// MaxDepth. An anchored subtree may be shared by every place that names it.
// The Reporter's budget pays for the nodes, and whoever read the text for that.
//
// One "<<" can remain, as it does in kustomize: see resourceMerge.
package yamlread

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/outline"
)

// MaxDepth is how deep maps and lists may nest once aliases are expanded.
const MaxDepth = 256

const (
	// batchSize is the least text that is worth a goroutine.
	batchSize = 256 << 10
	// maxErrors bounds the errors reported for one file.
	maxErrors = 20
)

// Documents returns the content of every document of a resource file that is
// not empty or null.
func Documents(f *source.File, rep *diag.Reporter) ([]*yaml.Node, error) {
	return Outlines(f, nil, rep)
}

// Outlines is Documents, except that outlines, if it is not nil, reads the CRDs.
func Outlines(f *source.File, outlines *outline.Reader, rep *diag.Reporter) ([]*yaml.Node, error) {
	return documents(wholeFile(f), f.Recoded, outlines, resourceMerge, rep)
}

// TopDown is Documents with the "<<" of kubectl, which beats the keys above it.
func TopDown(f *source.File, rep *diag.Reporter) ([]*yaml.Node, error) {
	return documents(wholeFile(f), f.Recoded, nil, settingsMerge, rep)
}

// InlineDocuments is Documents for the text of a string scalar. If host is a
// literal block of hostFile, positions point into it, and otherwise at it.
// hostFile may be nil.
func InlineDocuments(host *yaml.Node, hostFile *source.File, rep *diag.Reporter) ([]*yaml.Node, error) {
	return documents(inline(host, hostFile), false, nil, resourceMerge, rep)
}

// Settings returns the content of the first document of a kustomization file,
// or nil if that is empty or null. Repeated keys stay, in order.
func Settings(f *source.File, rep *diag.Reporter) (*yaml.Node, error) {
	return settings(wholeFile(f), rep)
}

// InlineSettings is Settings for the text of a string scalar, with positions as
// for InlineDocuments.
func InlineSettings(host *yaml.Node, hostFile *source.File, rep *diag.Reporter) (*yaml.Node, error) {
	return settings(inline(host, hostFile), rep)
}

func settings(s span, rep *diag.Reporter) (*yaml.Node, error) {
	p := newParser(rep.Budget(), s.pos(1, 1))
	doc := p.parse(s)
	if doc.err != nil {
		// The parser looks ahead, and may have failed in a later document.
		if first, endLine := firstDocument(s); endLine > 0 {
			doc = p.parse(first)
			doc.rest = s.pos(endLine, 1)
			doc.hasRest = doc.err == nil
		}
	}
	if err := rep.Overspent(); err != nil {
		return nil, err
	}
	if doc.err == nil && !doc.expanded {
		doc.err = checkWithOlderParser(s)
	}
	if doc.hasRest {
		rep.Warn(diag.ExtraDocument, doc.rest, "the text from here on is ignored")
	}
	return newExpander(settingsMerge, rep).document(doc)
}

func documents(s span, recoded bool, outlines *outline.Reader, merge mergeRule, rep *diag.Reporter) ([]*yaml.Node, error) {
	pieces, docs, err := parseAll(s, outlines, rep)
	if err != nil {
		return nil, err
	}
	var errs []error
	roots := make([]*yaml.Node, 0, len(pieces))
	aliases := newExpander(merge, rep)
	warned := false
	for i, doc := range docs {
		if doc.hasRest {
			rep.Warn(diag.ExtraDocument, doc.rest, "the text from here on is ignored").
				Hint("indent all keys of an object alike, and put a line of only --- between objects")
		}
		root, err := aliases.document(doc)
		if err != nil {
			errs = append(errs, err)
			if len(errs) == maxErrors || errors.Is(err, budget.ErrExceeded) {
				break
			}
		}
		if root == nil {
			continue
		}
		switch at := source.Of(root); {
		case warned:
		case pieces[i].unseen:
			warned = true
			rep.Warn(diag.NotPortable, at, "it would skip this document").Hint("put a line of only --- before it")
		case recoded && len(roots) > 0:
			warned = true
			rep.Warn(diag.NotPortable, at, "it would stop reading before this document").
				Hint("save the file as UTF-8, with LF or CRLF line ends")
		}
		roots = append(roots, root)
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return roots, nil
}

// parseAll splits a text and parses each piece, in parallel if there is enough of it.
func parseAll(s span, outlines *outline.Reader, rep *diag.Reporter) ([]piece, []document, error) {
	pieces, err := split(s, rep)
	if err != nil {
		return nil, nil, err
	}
	docs := make([]document, len(pieces))
	starts := []int{0}
	size := 0
	for i, p := range pieces {
		if size >= batchSize {
			starts = append(starts, i)
			size = 0
		}
		size += len(p.text)
	}
	starts = append(starts, len(pieces))
	parallel.Each(len(starts)-1, func(i int) {
		p := newParser(rep.Budget(), s.pos(1, 1))
		p.outlines = outlines
		p.parseBatch(pieces[starts[i]:starts[i+1]], docs[starts[i]:])
	})
	return pieces, docs, rep.Overspent()
}

func (p *parser) parseBatch(pieces []piece, into []document) {
	failures := 0
	for i := 0; i < len(pieces) && failures < maxErrors; i++ {
		into[i] = p.parse(pieces[i].span)
		if into[i].err != nil {
			failures++
		}
	}
}
