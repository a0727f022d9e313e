package helm

import (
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
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// maxOriginProbes bounds the search for one field. Most take two or three.
const maxOriginProbes = 60

// A Cause is a value that a field depends on.
type Cause struct {
	// Path is where the top chart sees the value.
	Path yamlpath.Path
	// At is where it was written. For a key, a map or a list, that is the place of the key.
	At source.Pos
	// IsSupplied tells that it is the release's, and no chart's default.
	IsSupplied bool
}

// Has reports whether a place is that of a node of the Objects.
func (r *Rendering) Has(at source.Pos) bool { return r.documentAt(at) != nil }

// Origin returns the values from which a field was made, the likeliest first: an image has a repository and a tag.
// The field is the node of the Objects that has a place. A value that only switches it on is not among them.
//
// With none, the template is the origin, and the place already says so. That is also the answer where
// maxOriginProbes runs of the field's template have found nothing. It fails only if ctx is done.
func (r *Rendering) Origin(ctx context.Context, at source.Pos) ([]Cause, error) {
	return r.newSearch(at).origin(ctx)
}

// origin takes a nil search too.
func (s *search) origin(ctx context.Context) ([]Cause, error) {
	if s == nil || s.isWritten() {
		return nil, nil
	}
	var alike, supplied, switches, defaults []*leaf
	likeness := map[*leaf]int{}
	for _, l := range s.inForce() {
		likeness[l] = s.likeness(l)
		switch {
		case likeness[l] > 0:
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
	slices.SortStableFunc(alike, func(a, b *leaf) int { return likeness[b] - likeness[a] })
	best := min(1, len(alike))
	// The parts of a text are found one by one, and what has been transformed by halving.
	err := cmp.Or(s.among(ctx, alike[:best]), s.among(ctx, alike[best:]))
	if err == nil && s.causes() == nil {
		var key []Cause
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

// OriginOfChange is Origin among the values that differ from those of an earlier rendering. Here one that switches
// the field on counts too. With none, the change is in a template, or in what else the release is told.
func (r *Rendering) OriginOfChange(ctx context.Context, at source.Pos, before *Rendering) ([]Cause, error) {
	return r.newSearch(at).originOfChange(ctx, before)
}

func (s *search) originOfChange(ctx context.Context, before *Rendering) ([]Cause, error) {
	if s == nil {
		return nil, nil
	}
	earlier := map[string]any{}
	for _, l := range before.inForce() {
		earlier[strings.Join(l.path, "\x00")] = l.Data
	}
	s.earlier = map[*values.Value]any{}
	var changed []*leaf
	for _, l := range s.inForce() {
		data, existed := earlier[strings.Join(l.path, "\x00")]
		if existed {
			s.earlier[l.Value] = data
		}
		if data != l.Data {
			changed = append(changed, l)
		}
	}
	slices.SortStableFunc(changed, func(a, b *leaf) int { return s.likeness(b) - s.likeness(a) })
	best := min(1, len(changed))
	err := cmp.Or(s.among(ctx, changed[:best]), s.among(ctx, changed[best:]))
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
}

func (r *Rendering) newSearch(at source.Pos) *search {
	d := r.documentAt(at)
	if d == nil {
		return nil
	}
	s := &search{Rendering: r, output: d.output, left: newAllowance(maxOriginProbes)}
	depth := 0
	for _, root := range d.roots {
		// After a key, a map or a list, the first that has no children and is no key is the first scalar below it.
		keys := nodeSet{}
		eachField(root, nil, func(path []string, n *yaml.Node) {
			for key := range node.Entries(n) {
				keys[key] = true
			}
			if s.asked == nil && source.Of(n).Public() == at.Public() {
				s.asked, depth = n, len(path)
			}
			if s.asked != nil && s.target == nil && len(n.Content) == 0 && !keys[n] {
				s.target, s.path, s.below = n, slices.Clone(path), len(path)-depth
			}
		})
	}
	if s.target == nil {
		return nil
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

// likeness is 0 unless the text of a value shows in the field, or the template's line names it.
// It grows with how much of the field the text is, and with the keys that both have.
func (s *search) likeness(l *leaf) int {
	text, field := textOf(l.Data), s.target.Value
	score := 0
	switch {
	case strings.EqualFold(text, field) || text != "" && base64.StdEncoding.EncodeToString([]byte(text)) == field:
		score = 100
	case text == "":
		return 0
	case !isSwitch(l.Value) && len(text) < len(field) && strings.Contains(field, text):
		score = 1 + 50*len(text)/len(field)
	}
	if len(l.path) > 1 && strings.Contains(s.line, "."+strings.Join(l.path[len(l.path)-2:], ".")) || strings.Contains(s.line, ".Values."+l.path[0]+" ") {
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
	return s.left.isSpent() || slices.ContainsFunc(s.found, func(l *leaf) bool { return strings.EqualFold(textOf(l.Data), s.target.Value) })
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
	switch {
	case !differs && !result.hasFailed:
	case len(group) > 1:
		half := len(group) / 2
		return cmp.Or(s.among(ctx, group[:half]), s.among(ctx, group[half:]))
	case other != nil, s.earlier != nil && differs:
		s.found = append(s.found, group[0])
	case result.hasFailed && group[0].Data == s.target.Value && s.keysInCommon(group[0]) > 0:
		// The template takes no other value, and the field has its key and its text.
		s.found = append(s.found, group[0])
	}
	return nil
}

// tryChanging tries a group of values with their earlier data, or else with some that are a little different.
func (s *search) tryChanging(ctx context.Context, group []*leaf) (experimentResult, error) {
	replaced := make(map[*values.Value]any, len(group))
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
func (s *search) amongKeys(ctx context.Context) ([]Cause, error) {
	key := s.asked.Value
	var causes []Cause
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
			causes = []Cause{{yamlpath.Of(path...).Key(key), m[key].KeyAt, true}}
		}
		return true
	})
	return causes, err
}

// experiment is a probe for one output. It serves all fields of that.
type experiment struct {
	output *output
	name   string
}

type experimentResult struct {
	differences differences
	hasFailed   bool
	work        float64
}

// try runs the template of the field with some values replaced, unless an experiment of that name has been made.
func (s *search) try(ctx context.Context, name string, replaced map[*values.Value]any) (experimentResult, error) {
	isAlone, err := s.isIndependent.Get(ctx, s.output, func() (bool, error) {
		if s.outputs[0] == s.output {
			return true, nil
		}
		probed, err := s.probe(ctx, change{upTo: s.output, isAlone: true})
		other := probed.byName[s.output.name]
		return other != nil && other.err == nil && other.text == s.output.text, err
	})
	if err != nil {
		return experimentResult{}, err
	}
	result, err := s.experiments.Get(ctx, experiment{s.output, name}, func() (experimentResult, error) {
		probed, err := s.probe(ctx, change{replaced: replaced, upTo: s.output, isAlone: isAlone})
		found, ok := s.compare(s.output, probed)
		return experimentResult{found, !ok, probed.work}, err
	})
	// One that was known counts too, so that an answer does not depend on earlier questions.
	s.left.spend(&outcome{work: result.work})
	return result, err
}

// causes returns what was found. A key, a map or a list has a cause only if it was copied whole, with the same keys in it.
func (s *search) causes() []Cause {
	var causes []Cause
	for _, l := range s.found {
		cause := Cause{yamlpath.Of(l.path...), l.At, l.isSupplied}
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
			cause.Path, cause.At = cause.Path[:len(l.path)-s.below], whole.KeyAt.Or(whole.At)
		}
		causes = append(causes, cause)
	}
	return causes
}

// haveSameEnd compares the last steps of two paths. The numbers of items may differ.
func haveSameEnd(a, b []string, steps int) bool {
	return steps <= min(len(a), len(b)) && slices.EqualFunc(a[len(a)-steps:], b[len(b)-steps:], func(a, b string) bool {
		return a == b || strings.Trim(a+b, digits) == ""
	})
}
