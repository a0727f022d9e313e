package helm

import (
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlread"

	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// maxOriginProbes bounds the search for one field. Most take two or three.
const maxOriginProbes = 60

// Beside the work of the templates, a search pays for each value that it merges or weighs, and each byte of output that it looks through.
const (
	workPerValue = 1000
	workPerByte  = 50
)

// A cause is where a value was written. If another chart has printed it there, it is the next field to ask about.
type cause struct {
	at source.Pos
	// path is where its chart sees it.
	path []string
}

// within returns the value in a field that is a whole file of values, as an Application's helm.values is.
// Any other field is returned as it is.
func (c cause) within(field string) string {
	if c.path == nil || !strings.Contains(field, ":") {
		return field
	}
	n, _ := yamlread.Settings(new(source.Set).Add("", field), new(diag.Reporter).Spending(budget.New(budget.Aside)))
	if node.Get(n, c.path[0]) == nil {
		return field
	}
	for _, step := range c.path {
		if index, err := strconv.Atoi(step); err == nil && node.IsList(n) && 0 <= index && index < len(n.Content) {
			n = n.Content[index]
		} else {
			n = node.Get(n, step)
		}
	}
	return node.Text(n)
}

// origin returns the values from which the field was made, the likeliest first: an image has a repository and a tag.
// For a key, a map or a list, the cause is a key. A value that only switches the field on is not among them.
//
// With none, the template is the origin. That is also the answer where maxOriginProbes runs have found nothing.
// It fails only if ctx is done.
func (s *search) origin(ctx context.Context) ([]cause, error) {
	if s.isWritten() {
		return nil, nil
	}
	var alike, supplied, switches, defaults []*leaf
	s.left.work -= workPerValue * float64(len(s.inForce()))
	for _, l := range s.inForce() {
		switch {
		case s.similarity(l) > 0:
			alike = append(alike, l)
		case l.Data == "": // Whatever stands in for it shows, but it has given nothing.
		case isSwitch(l.Value) && l.isSupplied:
			switches = append(switches, l)
		case l.isSupplied:
			supplied = append(supplied, l)
		case !isSwitch(l.Value):
			defaults = append(defaults, l)
		}
	}
	s.sortBySimilarity(alike)
	best := min(1, len(alike))
	// The parts of a text are found one by one, and what has been transformed by halving.
	err := cmp.Or(s.among(ctx, alike[:best]), s.among(ctx, alike[best:]))
	if err == nil && s.causes() == nil {
		var key []cause
		key, err = s.amongKeys(ctx)
		if key != nil {
			return key, err
		}
	}
	for _, group := range [][]*leaf{supplied, defaults, switches} {
		if err == nil && s.found == nil {
			err = s.among(ctx, group)
		}
	}
	return s.causes(), err
}

func (r *Rendering) documentAt(at source.Pos) *document {
	for _, o := range r.outputs {
		for _, d := range o.documents {
			if d.numbers.Has(at) {
				return d
			}
		}
	}
	return nil
}

// A search looks for the values behind one field.
type search struct {
	*Rendering
	output *output
	field  cause
	// text is that of the target, or the part of it that is in question.
	text string
	// asked is the node in question, and target the scalar that is traced: itself, or the first below it.
	asked, target *yaml.Node
	// path leads to target, and its last steps, below in number, lead there from asked.
	path  []string
	below int
	// line is that of the template.
	line string
	// earlier, if not nil, holds the data to put back in place of a value.
	earlier map[*values.Value]any

	left  *allowance
	found []*leaf
	// paid, if not nil, holds the experiments of earlier searches, and repeated is what this one has spent on those.
	paid     map[experiment]bool
	repeated float64
}

func (r *Rendering) newSearch(field cause) *search {
	at := field.at
	d := r.documentAt(at)
	if d == nil {
		return nil
	}
	s := &search{Rendering: r, field: field, output: d.output, left: newAllowance(maxOriginProbes)}
	s.left.work -= workPerByte * float64(len(d.text))
	depth := 0
	for _, root := range d.roots {
		// After a key, a map or a list, the first that has no children and is no key is the first scalar below it.
		keys := nodeSet{}
		eachField(root, nil, func(path []string, n *yaml.Node) {
			for key := range node.Entries(n) {
				keys[key] = true
			}
			if s.asked == nil && source.Of(n).Public() == at.Public() {
				s.asked = n
				depth = len(path)
			}
			if s.asked != nil && s.target == nil && len(n.Content) == 0 && !keys[n] {
				s.target = n
				s.path = slices.Clone(path)
				s.below = len(path) - depth
			}
		})
	}
	if s.target == nil {
		return nil
	}
	s.text = field.within(s.target.Value)
	if s.text != s.target.Value {
		s.path = field.path
	}
	number := r.chart.loader.Files.Locate(source.Of(s.asked)).Line
	if lines := d.output.file.Lines(); 0 < number && number <= len(lines) {
		s.line = lines[number-1]
	}
	return s
}

// isWritten reports whether the field is on a line of the template that has no action.
func (s *search) isWritten() bool {
	return node.IsScalar(s.asked) && hasWord(s.line, s.asked.Value) && (s.asked != s.target || !strings.Contains(s.line, "{{"))
}

func textOf(data any) string {
	if number, ok := data.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(data)
}

// similarity is 0 unless the text of a value shows in the field, or the template's line names it.
// It grows with how much of the field the text is, and with the keys that both have.
func (s *search) similarity(l *leaf) int {
	text := textOf(l.Data)
	field := s.text
	score := 0
	switch {
	case strings.EqualFold(text, field) || text != "" && base64.StdEncoding.EncodeToString([]byte(text)) == field:
		score = 100
	case text == "":
		return 0
	case !isSwitch(l.Value) && len(text) < len(field) && strings.Contains(field, text):
		score = 1 + 50*len(text)/len(field)
	}
	lineHasEnd := len(l.path) > 1 && strings.Contains(s.line, "."+strings.Join(l.path[len(l.path)-2:], "."))
	if lineHasEnd || strings.Contains(s.line, ".Values."+l.path[0]+" ") {
		score += 60
	}
	if score == 0 {
		return 0
	}
	score += 30 * s.keysInCommon(l)
	if l.isSupplied {
		score += 20
	}
	return score
}

// sortBySimilarity puts the likeliest first.
func (s *search) sortBySimilarity(leaves []*leaf) {
	s.left.work -= workPerValue * float64(len(leaves))
	similarity := make(map[*leaf]int, len(leaves))
	for _, l := range leaves {
		similarity[l] = s.similarity(l)
	}
	slices.SortStableFunc(leaves, func(a, b *leaf) int { return similarity[b] - similarity[a] })
}

// keysInCommon counts from the end, and takes replicaCount for replicas.
func (s *search) keysInCommon(l *leaf) int {
	count := 0
	for count < min(len(l.path), len(s.path)) {
		ours, theirs := l.path[len(l.path)-1-count], s.path[len(s.path)-1-count]
		if !strings.HasPrefix(strings.ToLower(ours), strings.TrimSuffix(strings.ToLower(theirs), "s")) {
			break
		}
		count++
	}
	return count
}

// isDone reports whether there is no more to find: one value is all of the field.
func (s *search) isDone() bool {
	return s.left.isSpent() || slices.ContainsFunc(s.found, func(l *leaf) bool { return strings.EqualFold(textOf(l.Data), s.text) })
}

// among finds the values of a group on which the field depends, by changing them all, and then each half.
func (s *search) among(ctx context.Context, group []*leaf) error {
	if len(group) == 0 || s.isDone() {
		return nil
	}
	result, err := s.tryChanging(ctx, group)
	if err != nil {
		return err
	}
	other, differs := result.differences[s.target]
	if other != nil && s.text != s.target.Value {
		differs = s.field.within(other.Value) != s.text
	}
	switch {
	case !differs && !result.hasFailed:
	case len(group) > 1:
		half := len(group) / 2
		return cmp.Or(s.among(ctx, group[:half]), s.among(ctx, group[half:]))
	case differs && (other != nil || s.earlier != nil):
		s.found = append(s.found, group[0])
	case result.hasFailed && group[0].Data == s.text && s.keysInCommon(group[0]) > 0:
		// The template takes no other value, and the field has its key and its text.
		s.found = append(s.found, group[0])
	}
	return nil
}

// tryChanging tries a group of values with their earlier data, or else with some that are a little different.
func (s *search) tryChanging(ctx context.Context, group []*leaf) (experimentResult, error) {
	replaced := make(map[*values.Value]any, len(group))
	s.left.work -= workPerValue * float64(len(group))
	var name []byte
	for _, l := range group {
		data, existed := s.earlier[l.Value]
		if !existed {
			data = nudged(l.Data)
		}
		replaced[l.Value] = data
		name = fmt.Appendf(name, "%p %#v ", l, data)
	}
	return s.try(ctx, string(name), replaced)
}

// amongKeys finds the key among the release's values that the field is, as the name of a variable or of a port often is.
func (s *search) amongKeys(ctx context.Context) ([]cause, error) {
	key := s.asked.Value
	var causes []cause
	var err error
	s.release.Values.Walk(func(path []string, v *values.Value) bool {
		m, _ := v.Data.(values.Map)
		if m[key] == nil || causes != nil || err != nil || s.left.isSpent() {
			return true
		}
		renamed := m.Plain(nil)
		renamed[key+"x"] = renamed[key]
		delete(renamed, key)
		var result experimentResult
		result, err = s.try(ctx, fmt.Sprintf("key %p", m[key]), map[*values.Value]any{v: renamed})
		if node.Text(result.differences[s.asked]) == key+"x" {
			causes = []cause{{m[key].KeyAt, slices.Concat(path, []string{key})}}
		}
		return true
	})
	return causes, err
}

// causes returns what was found. A key, a map or a list has a cause only if it was copied whole, with the same keys in it.
func (s *search) causes() []cause {
	var causes []cause
	for _, l := range s.found {
		found := cause{l.At, l.path}
		if s.asked != s.target {
			same := s.below
			if node.IsScalar(s.asked) {
				same++
			}
			if s.below >= len(l.path) || !haveSameEnd(l.path, s.path, same) {
				continue
			}
			whole := l.Value
			for range s.below {
				whole = cmp.Or(s.parents[whole], whole)
			}
			found = cause{whole.KeyAt.Or(whole.At), l.path[:len(l.path)-s.below]}
		}
		causes = append(causes, found)
	}
	return causes
}

// haveSameEnd compares the last steps of two paths. The numbers of items may differ.
func haveSameEnd(a, b []string, steps int) bool {
	return steps <= min(len(a), len(b)) && slices.EqualFunc(a[len(a)-steps:], b[len(b)-steps:], func(a, b string) bool {
		return a == b || strings.Trim(a+b, digits) == ""
	})
}
