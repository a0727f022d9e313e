package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a misspelling of, or "".
func Nearest(word string, candidates []string) string {
	best := ""
	limit := min(len(word)/3+1, 6)
	lower := strings.ToLower(word)
	for _, candidate := range candidates {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) > limit {
			continue
		}
		distance := levenshtein.ComputeDistance(lower, strings.ToLower(candidate))
		if distance < limit || distance == limit && (best == "" || candidate < best) {
			best, limit = candidate, distance
		}
	}
	return best
}

// DidYouMean returns a hint that offers the nearest candidate, or "" if none is near.
func DidYouMean(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return ""
}

// IsTypo reports whether a word is another but for case, separators, one letter, or two letters that have changed places.
// That is closer than Nearest asks for, and is a sign of a mistake by itself. Digits and single letters tell things apart on purpose.
func IsTypo(word, other string) bool {
	const shortest = 3
	difference := lengthWithoutSeparators(word) - lengthWithoutSeparators(other)
	if word == other || difference > 1 || difference < -1 {
		return false
	}
	word, other = strings.ToLower(word), strings.ToLower(other)
	start := 0
	for start < min(len(word), len(other)) && word[start] == other[start] {
		start++
	}
	end := 0
	for start+end < min(len(word), len(other)) && word[len(word)-1-end] == other[len(other)-1-end] {
		end++
	}
	written, meant := word[start:len(word)-end], other[start:len(other)-end]
	switch {
	case difference == 0 && withoutSeparators(written) == withoutSeparators(meant):
		return true
	case max(len(word), len(other)) < shortest || strings.ContainsAny(written+meant, "0123456789"):
		return false
	case len(written) == 1 && len(meant) == 1:
		startsWord := start == 0 || isSeparator(rune(word[start-1]))
		endsWord := end == 0 || isSeparator(rune(word[start+1]))
		return !startsWord || !endsWord
	case len(written) == 2 && len(meant) == 2:
		return written[0] == meant[1] && written[1] == meant[0]
	}
	return len(written)+len(meant) == 1
}

func isSeparator(c rune) bool { return c == '-' || c == '_' || c == '.' }

func lengthWithoutSeparators(text string) (length int) {
	for _, c := range text {
		if !isSeparator(c) {
			length++
		}
	}
	return length
}

func withoutSeparators(text string) string {
	if !strings.ContainsFunc(text, isSeparator) {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, isSeparator), "")
}

// MaxSuggestions is how many Problems of one piece of work get a suggestion that
// takes a search. Else many misses among many candidates would take quadratic time.
const MaxSuggestions = 50

// Suggest is Hint for one that takes a search through the user's input. search runs when
// the Problem is concluded, and only for the first MaxSuggestions. What it finds replaces any Hint.
func (p *Problem) Suggest(search func() string) *Problem {
	p.suggest = sync.OnceValue(search)
	return p
}

// Shortlist is for candidates that many pieces of work search. If they are many, the function
// that it returns leaves those that begin or end most like a word: a typo spares one of its ends.
func Shortlist(candidates []string) func(word string) []string {
	const around = 32
	if len(candidates) <= 4*around {
		return func(string) []string { return candidates }
	}
	near := func(sorted []string, word string, compare func(a, b string) int) []string {
		i, _ := slices.BinarySearchFunc(sorted, word, compare)
		return sorted[max(i-around, 0):min(i+around, len(sorted))]
	}
	byStart, byEnd := slices.Sorted(slices.Values(candidates)), slices.SortedFunc(slices.Values(candidates), compareEnds)
	return func(word string) []string {
		return slices.Concat(near(byStart, word, strings.Compare), near(byEnd, word, compareEnds))
	}
}

// compareEnds orders texts as if they were written backwards.
func compareEnds(a, b string) int {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if order := cmp.Compare(a[len(a)-i], b[len(b)-i]); order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}
