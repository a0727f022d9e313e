package yamlread

import (
	"github.com/kply/kply/internal/support/budget"
)

const (
	// perDocument is what a piece, its document and its Resource take beside the nodes.
	perDocument = 320
	// perLine is for cutting a text into lines, as some warnings do.
	perLine = 16
	// largeDocument is a size in bytes.
	largeDocument = 1 << 20
)

// LibraryCost returns about the most that yaml v3 allocates for a tree of the text. It
// cannot be stopped on its way, so this counts the marks that may begin a node,
// even those in strings and comments.
func LibraryCost(text string) int64 {
	const perNode = budget.PerNode + 40 // Each has a string, and its parent's slice has room to grow.
	nodes := int64(2)
	// These are stacks, with a bit for each open bracket. inFlow stays true, since
	// a closing one may be in a string.
	var inList, hasKey uint64
	inFlow := false
	for i := range len(text) {
		switch c := text[i]; c {
		case '[':
			nodes++
			inFlow = true
			inList = inList<<1 | 1
			hasKey <<= 1
		case '{':
			nodes++
			inFlow = true
			inList <<= 1
			hasKey <<= 1
		case ']', '}', ',':
			if inFlow && hasKey&1 == 0 {
				nodes += 2
			}
			hasKey &^= 1
			if c != ',' {
				inList, hasKey = inList>>1, hasKey>>1
			}
		case ':', '?':
			// In a list, the key and the value get a map of their own.
			if inFlow || endsToken(text, i) {
				nodes += 2 + int64(inList&1)
				hasKey |= 1
			}
		case '-':
			if endsToken(text, i) {
				nodes++
			}
		}
	}
	return nodes * perNode
}

// endsToken reports whether a blank may follow text[i]. Some line breaks are not ASCII.
func endsToken(text string, i int) bool {
	return i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~'
}
