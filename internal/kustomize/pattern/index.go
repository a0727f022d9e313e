package pattern

import (
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// Literals returns parts that every text has in which an expression matches. There may be none.
func Literals(expression string) []string {
	if IsName(expression) {
		return strings.FieldsFunc(expression, func(r rune) bool { return r == '.' })
	}
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	return literalsIn(parsed)
}

func literalsIn(e *syntax.Regexp) (literals []string) {
	// RuneError also matches bytes that are no UTF-8.
	if e.Op == syntax.OpLiteral && e.Flags&syntax.FoldCase == 0 && !slices.Contains(e.Rune, utf8.RuneError) {
		return []string{string(e.Rune)}
	}
	if e.Op == syntax.OpConcat || e.Op == syntax.OpCapture || e.Op == syntax.OpPlus {
		for _, part := range e.Sub {
			literals = append(literals, literalsIn(part)...)
		}
	}
	return literals
}

// maxGram is the length of the longest run of bytes, or n-gram, that is indexed.
const maxGram = 8

// grams yields the runs of a length in a text. For the length 0 it yields the whole text.
func grams(text string, length int) iter.Seq[string] {
	return func(yield func(string) bool) {
		if length == 0 {
			yield(text)
			return
		}
		for i := 0; i+length <= len(text) && yield(text[i:i+length]); {
			i++
		}
	}
}

// Index holds numbered texts, so that a pattern need not be tried on all of them.
// A number may have several texts, and never loses one. The zero Index is empty.
//
// The numbers that it returns are in no order, may repeat, and must not be written.
type Index struct {
	entries []entry
	known   map[entry]bool
	// byGram has a table for each length of gram that has been asked for.
	byGram [maxGram + 1]map[string][]int
}

type entry struct {
	number int
	text   string
}

// Add gives a number one more text.
func (x *Index) Add(number int, text string) {
	e := entry{number, text}
	if x.known[e] {
		return
	}
	if x.known == nil {
		x.known = map[entry]bool{}
	}
	x.entries = append(x.entries, e)
	x.known[e] = true
	for length, table := range x.byGram {
		if table != nil {
			e.addTo(table, length)
		}
	}
}

func (e entry) addTo(table map[string][]int, length int) {
	for gram := range grams(e.text, length) {
		if numbers := table[gram]; len(numbers) == 0 || numbers[len(numbers)-1] != e.number {
			table[gram] = append(numbers, e.number)
		}
	}
}

func (x *Index) table(length int) map[string][]int {
	if x.byGram[length] == nil {
		x.byGram[length] = map[string][]int{}
		for _, e := range x.entries {
			e.addTo(x.byGram[length], length)
		}
	}
	return x.byGram[length]
}

// Equal returns the numbers that have a text.
func (x *Index) Equal(text string) []int { return x.table(0)[text] }

// Containing returns the numbers of the texts that have all the literals, and
// perhaps others. There must be a literal, and none may be empty.
func (x *Index) Containing(literals ...string) []int {
	_, numbers := x.rarestGram(literals)
	return numbers
}

func (x *Index) rarestGram(literals []string) (rarest string, numbers []int) {
	for _, literal := range literals {
		length := min(len(literal), maxGram)
		for gram := range grams(literal, length) {
			if found := x.table(length)[gram]; rarest == "" || len(found) < len(numbers) {
				rarest, numbers = gram, found
			}
		}
	}
	return rarest, numbers
}

// Set is the reverse of an Index: it holds patterns, so that a text need not be tried on all of them.
type Set struct {
	// byGram holds each pattern under the gram of its literals that the fewest others have.
	byGram  map[string][]int
	lengths []int
	always  []int
}

// NewSet numbers expressions from 0.
func NewSet(expressions []string) *Set {
	const few = 16 // So many are quicker tried than looked up.
	var all Index
	literals := make([][]string, len(expressions))
	for i := 0; i < len(expressions) && len(expressions) > few; i++ {
		literals[i] = Literals(expressions[i])
		for _, literal := range literals[i] {
			all.Add(i, literal)
		}
	}
	s := &Set{byGram: map[string][]int{}}
	for i := range expressions {
		gram, _ := all.rarestGram(literals[i])
		if gram == "" {
			s.always = append(s.always, i)
			continue
		}
		s.byGram[gram] = append(s.byGram[gram], i)
		if !slices.Contains(s.lengths, len(gram)) {
			s.lengths = append(s.lengths, len(gram))
		}
	}
	return s
}

// Candidates returns the numbers of the expressions that match somewhere in a
// text, and perhaps others. They are as those of an Index.
func (s *Set) Candidates(text string) []int {
	numbers := slices.Clip(s.always)
	for _, length := range s.lengths {
		for gram := range grams(text, length) {
			numbers = append(numbers, s.byGram[gram]...)
		}
	}
	return numbers
}
