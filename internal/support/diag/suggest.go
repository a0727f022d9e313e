package diag

import (
	"fmt"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a misspelling of, or "".
func Nearest(word string, candidates []string) string {
	best, limit := "", min(len(word)/3+1, 6)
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

// MaxSuggestions is how many Problems of one piece of work get a suggestion that
// takes a search. Else many misses among many candidates would take quadratic time.
const MaxSuggestions = 50

// Suggest is Hint for one that takes a search through the user's input. search runs when
// the Problem is concluded, and only for the first MaxSuggestions. What it finds replaces any Hint.
func (p *Problem) Suggest(search func() string) *Problem {
	p.suggest = sync.OnceValue(search)
	return p
}
