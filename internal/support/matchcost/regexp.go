package matchcost

import (
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"
)

// The costs of a regular expression.
const (
	perByteParsed Steps = 500
	// perUnicodeClass is that of \pL and its like, and perFoldedRange that of a range such as (?i)[B-\x{1E900}].
	perUnicodeClass Steps = 200_000
	perFoldedRange  Steps = 5_000_000
	perInstruction  Steps = 500
	// perInstructionRun is that of one instruction on one character.
	perInstructionRun Steps = 10
	perSearch         Steps = 1000
)

// maxInstructions bounds the memory of one program.
const maxInstructions = 100_000

// Regexp is a regular expression that knows its costs. It is safe for concurrent use.
type Regexp struct {
	*regexp.Regexp
	// Compiling is what it has cost to make.
	Compiling Steps

	perByte Steps
	// resumed finds a match together with the character before it.
	resumed func() (*regexp.Regexp, error)
}

// Compile is regexp.Compile, but may fail with ErrTooCostly.
func Compile(expression string) (*Regexp, error) {
	compiling := Parsing(expression)
	if compiling > Limit {
		return nil, ErrTooCostly
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	size := instructions(tree)
	// Each thread of the matcher has a copy of the positions of all groups.
	copying := 1 + Steps(tree.MaxCap())/16
	compiling += size * (perInstruction + 256*copying)
	if compiling > Limit || size > maxInstructions {
		return nil, ErrTooCostly
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	resumed := sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(`(?s:.)(?:` + tree.String() + `)`) })
	return &Regexp{Regexp: compiled, Compiling: compiling, perByte: size * perInstructionRun * copying, resumed: resumed}, nil
}

// Parsing returns the most that it costs to find that an expression does not compile.
func Parsing(expression string) Steps {
	cost := perByteParsed * Steps(len(expression))
	cost += perUnicodeClass * Steps(strings.Count(expression, `\p`)+strings.Count(expression, `\P`))
	hasWideCharacters := strings.Contains(expression, `\x{`) || utf8.RuneCountInString(expression) < len(expression)
	if hasWideCharacters && strings.Contains(expression, "(?") {
		cost += perFoldedRange * Steps(strings.Count(expression, "-"))
	}
	return cost
}

// instructions returns about how many a tree compiles to.
func instructions(tree *syntax.Regexp) Steps {
	size := Steps(1)
	if tree.Op == syntax.OpLiteral {
		size = Steps(len(tree.Rune))
	}
	for _, sub := range tree.Sub {
		size += instructions(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= Steps(max(tree.Min, tree.Max, 1))
	}
	return size
}

// Finding returns the most that it costs to find the first match in a text.
func (r *Regexp) Finding(text string) Steps { return perSearch + r.perByte*Steps(len(text)+1) }

// FindingAll returns the most that it costs to find all matches in a text, and
// the most matches that there are. It stops counting once the cost is above limit.
//
// Each search may read to the end of the text, as those of a*b|a do in aaaa.
// Hardly any does, so for a long text a trial tells how far they read.
func (r *Regexp) FindingAll(text string, limit Steps) (cost Steps, matches int) {
	const negligible = 1e6
	if worst := r.Finding(text) * Steps(len(text)+1); worst < negligible {
		return worst, len(text) + 1
	}
	resumed, err := r.resumed()
	if err != nil {
		return limit + 1, 0
	}
	// The trial costs as much again.
	reader := &meteredReader{perRune: 2 * r.perByte, spent: r.Compiling, limit: limit}
	// The first search has no character before it.
	search := r.Regexp
	start := 0
	for {
		reader.rest = text[start:]
		reader.spent += perSearch
		match := search.FindReaderIndex(reader)
		if match == nil || reader.spent > limit {
			return reader.spent, matches
		}
		matches++
		// What ^ and \b make of the next search depends on the character before it.
		end := start + match[1]
		_, last := utf8.DecodeLastRuneInString(text[:end])
		next := end - last
		if search == resumed && next == start {
			next = end // The match was empty.
		}
		search, start = resumed, next
	}
}

// A meteredReader pretends that its text ends once it has spent its limit.
type meteredReader struct {
	rest                  string
	perRune, spent, limit Steps
}

func (m *meteredReader) ReadRune() (r rune, size int, err error) {
	m.spent += m.perRune
	if m.rest == "" || m.spent > m.limit {
		return 0, 0, io.EOF
	}
	r, size = utf8.DecodeRuneInString(m.rest)
	m.rest = m.rest[size:]
	return r, size, nil
}
