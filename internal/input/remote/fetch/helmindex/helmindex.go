// Package helmindex reads the index.yaml of a Helm repository.
//
// An index can have tens of megabytes, of which a cluster needs a few charts, and as a tree of nodes
// it takes many times its size. So the text is only cut up by its indentation, into charts and
// each of those into runs of versions. A chart's runs are parsed when it is asked for, one at a time.
// A text that cannot be read in that way, such as one with aliases, is parsed whole.
package helmindex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Entry is one version of a chart.
type Entry struct {
	Version string
	// URL may be relative to the repository's. It and Digest may be empty.
	URL, Digest string

	created string
}

// Index is safe for concurrent use.
type Index struct {
	// runs holds the text of each chart's list, in pieces that are lists themselves. It is nil if the text cannot be cut.
	runs   map[string][]string
	charts memo.Results[string, []Entry]
	whole  func() (map[string][]Entry, error)
}

var errNoIndex = errors.New("what the server has sent is not the index of a Helm repository")

// Read takes YAML, or JSON.
func Read(data []byte) (*Index, error) {
	file, err := yamlread.Decode(new(source.Set), "index.yaml", data)
	if err != nil {
		return nil, errNoIndex
	}
	text := file.Text
	return &Index{runs: cut(text), whole: sync.OnceValues(func() (map[string][]Entry, error) { return readWhole(text) })}, nil
}

// Entries returns the versions of a chart, in the order of the index. It fails if there are none.
func (x *Index) Entries(chart string) ([]Entry, error) {
	return x.charts.Get(context.Background(), chart, func() ([]Entry, error) {
		entries, err := readRuns(x.runs[chart])
		names := maps.Keys(x.runs)
		if x.runs == nil || err != nil {
			all, err := x.whole()
			if err != nil {
				return nil, err
			}
			entries = all[chart]
			names = maps.Keys(all)
		}
		if len(entries) == 0 {
			return nil, diag.Errorf(source.Pos{}, "the repository has no such chart").Hint(diag.DidYouMean(chart, slices.Sorted(names)))
		}
		return entries, nil
	})
}

// Newest returns the one of some versions that was added last.
func Newest(entries []Entry, versions []string) string {
	newest := versions[0]
	var latest time.Time
	for _, entry := range entries {
		created, _ := time.Parse(time.RFC3339, entry.created) // Without a date it is the oldest.
		if created.After(latest) && slices.Contains(versions, entry.Version) {
			newest = entry.Version
			latest = created
		}
	}
	return newest
}

func readRuns(runs []string) (entries []Entry, err error) {
	for _, run := range runs {
		list, err := parse(run)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entriesIn(list)...)
	}
	return entries, nil
}

func parse(text string) (*yaml.Node, error) {
	file := new(source.Set).Add("index.yaml", text)
	documents, err := yamlread.Documents(file, new(diag.Reporter).Spending(budget.New(budget.Limit)))
	switch {
	case errors.Is(err, budget.ErrExceeded):
		return nil, fmt.Errorf("cannot read the index: %w", budget.ErrExceeded)
	case err != nil || len(documents) == 0:
		return nil, errNoIndex
	}
	return documents[0], nil
}

// entriesIn copies the texts, so that they keep no nodes alive.
func entriesIn(list *yaml.Node) (entries []Entry) {
	for _, item := range node.Items(list) {
		text := func(n *yaml.Node, path ...string) string { return strings.Clone(node.Text(n, path...)) }
		entry := Entry{Version: text(item, "version"), Digest: text(item, "digest"), created: text(item, "created")}
		if urls := node.Items(node.Get(item, "urls")); len(urls) > 0 {
			entry.URL = text(urls[0])
		}
		if entry.Version != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func readWhole(text string) (map[string][]Entry, error) {
	if charts, isJSON := readJSON(text); isJSON {
		return charts, nil
	}
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	if node.Text(root, "apiVersion") == "" {
		return nil, errNoIndex
	}
	charts := map[string][]Entry{}
	for name, list := range node.Entries(node.Get(root, "entries")) {
		charts[name.Value] = entriesIn(list)
	}
	return charts, nil
}

func readJSON(text string) (charts map[string][]Entry, ok bool) {
	var index struct {
		APIVersion string
		Entries    map[string][]struct {
			Version, Digest, Created string
			URLs                     []string
		}
	}
	// An entry takes its memory even if it is as short as 0, so the commas are what bounds that.
	const maxCommas = 4_000_000
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || strings.Count(text, ",") > maxCommas {
		return nil, false
	}
	if json.Unmarshal([]byte(text), &index) != nil || index.APIVersion == "" {
		return nil, false
	}
	charts = map[string][]Entry{}
	for name, listed := range index.Entries {
		for _, each := range listed {
			entry := Entry{Version: each.Version, Digest: each.Digest, created: each.Created}
			if len(each.URLs) > 0 {
				entry.URL = each.URLs[0]
			}
			charts[name] = append(charts[name], entry)
		}
	}
	return charts, true
}
