package helm

import (
	"fmt"

	"github.com/kply/kply/internal/yaml/node"

	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/source"
)

// A search runs a template once or more for each field, which is too slow for an output with thousands.
// Most of those show a value as it is. One probe finds them all, in which each value has a tag of its own.

const (
	// largeOutput is the size, in bytes, from which that is tried first.
	largeOutput = 8 << 10
	// maxCopyProbes bounds the probes of one output. It takes more than one only if a template refuses a tag.
	maxCopyProbes = 30
)

var tagPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:-tag|\.00)(\d+)1`) })

// withTag returns nil for data that can take none. A name stays a name, and a version a version.
// A number keeps its size, since a template may count up to it.
func withTag(data any, tag int) any {
	switch data := data.(type) {
	case float64:
		if tagged, err := strconv.ParseFloat(fmt.Sprintf("%s.00%d1", textOf(data), tag), 64); err == nil {
			return tagged
		}
	case string:
		if data != "" {
			return fmt.Sprintf("%s-tag%d1x", data, tag)
		}
	}
	return nil
}

// copiesKey is an output, and the changes of values that are asked about, or nil for all values.
type copiesKey struct {
	output  *output
	changes *valueChanges
}

// copies is what the tags of some values have done to one output.
type copies struct {
	// leaves holds the values, by their tags.
	leaves []*leaf
	fields map[source.Pos]*taggedField
	work   float64
}

// taggedField is what a field is, and what it has become in each probe that has changed it.
type taggedField struct {
	text   string
	tagged []string
}

// copiesIn probes an output once for all who ask. It fails only if ctx is done.
func (r *Rendering) copiesIn(ctx context.Context, key copiesKey) (*copies, error) {
	return r.copies.Get(ctx, key, func() (*copies, error) {
		c := &copies{leaves: r.inForce(), fields: map[source.Pos]*taggedField{}}
		if key.changes != nil {
			c.leaves = key.changes.leaves
		}
		s := &search{Rendering: r, output: key.output, left: newAllowance(maxCopyProbes)}
		err := c.find(ctx, s, 0, len(c.leaves))
		c.work = s.left.spent()
		return c, err
	})
}

// find tags a range of the values, and each half of it if the template then fails.
func (c *copies) find(ctx context.Context, s *search, from, to int) error {
	replaced := make(map[*values.Value]any, to-from)
	for i := from; i < to; i++ {
		if tagged := withTag(c.leaves[i].Data, i); tagged != nil {
			replaced[c.leaves[i].Value] = tagged
		}
	}
	if len(replaced) == 0 || s.left.isSpent() {
		return nil
	}
	result, err := s.run(ctx, replaced)
	s.left.spend(&outcome{work: result.work})
	if err != nil {
		return err
	}
	if result.hasFailed && len(replaced) > 1 {
		half := (from + to) / 2
		return cmp.Or(c.find(ctx, s, from, half), c.find(ctx, s, half, to))
	}
	for ours, theirs := range result.differences {
		at := source.Of(ours).Public()
		if c.fields[at] == nil {
			c.fields[at] = &taggedField{text: ours.Value}
		}
		c.fields[at].tagged = append(c.fields[at].tagged, node.Text(theirs))
	}
	return nil
}

// shownIn returns the values that a field shows, the longest first.
func (c *copies) shownIn(asked cause) (causes []cause) {
	field := c.fields[asked.at.Public()]
	if field == nil {
		return nil
	}
	text := strings.ToLower(asked.within(field.text))
	var shown []*leaf
	for _, tagged := range field.tagged {
		for _, match := range tagPattern().FindAllStringSubmatch(asked.within(tagged), maxShown) {
			tag, err := strconv.Atoi(match[1])
			if err == nil && tag < len(c.leaves) && strings.Contains(text, strings.ToLower(textOf(c.leaves[tag].Data))) {
				shown = append(shown, c.leaves[tag])
			}
		}
	}
	slices.SortStableFunc(shown, func(a, b *leaf) int { return len(textOf(b.Data)) - len(textOf(a.Data)) })
	for _, l := range slices.Compact(shown) {
		causes = append(causes, cause{l.At, l.path})
	}
	return causes
}

// maxShown is how many values of one field are worth naming.
const maxShown = 10
