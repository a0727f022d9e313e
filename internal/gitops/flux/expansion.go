package flux

import (
	"errors"
	"strings"

	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/matchcost"
)

// An expansion is the most that it takes to substitute a text.
type expansion struct {
	length float64
	// matching is the work of its patterns.
	matching matchcost.Steps
	// hasStar means that the result may hold one.
	hasStar bool
}

// foresee pays for the patterns of a text, and bounds its length once it is substituted.
// Nested replacements multiply, so a short one could fill the memory.
func (v *variables) foresee(text string) (length int64, err error) {
	// The parser copies the whole text for each dollar that is escaped.
	if copied := float64(strings.Count(text, "$$")) * float64(len(text)); copied/32 > matchcost.Limit {
		return 0, errors.New("this text has too many $$ to be substituted")
	}
	tree, notParsed := v.parse(text).tree()
	if notParsed != nil {
		return int64(len(text)), nil //nolint:nilerr // Substituting says what is wrong.
	}
	e := v.expansionOf(tree.Root)
	return int64(e.length), v.matching.Spend(e.matching)
}

func (v *variables) expansionOf(nodes ...parse.Node) (all expansion) {
	for _, node := range nodes {
		var e expansion
		switch node := node.(type) {
		case *parse.TextNode:
			e = expansion{length: float64(len(node.Value)), hasStar: strings.Contains(node.Value, "*")}
		case *parse.ListNode:
			e = v.expansionOf(node.Nodes...)
		case *parse.FuncNode:
			e = v.expansionOfVariable(node)
		}
		all.length = min(all.length+e.length, budget.Limit)
		all.matching += e.matching
		all.hasStar = all.hasStar || e.hasStar
	}
	return all
}

func (v *variables) expansionOfVariable(node *parse.FuncNode) expansion {
	value, _ := v.lookUp(node.Param)
	length := float64(len(value))
	e := v.expansionOf(node.Args...)
	e.matching += e.length / 8 // Each level copies its arguments.
	switch node.Name {
	case "//":
		e.length += length * e.length
	case "#", "##", "%", "%%":
		// The pattern is tried on every prefix, and after a star at every place in that.
		tries := length
		if e.hasStar {
			tries += length * length / 2
		}
		e.matching += 2 * tries * e.length
	}
	e.length += length
	e.hasStar = e.hasStar || strings.Contains(value, "*")
	return e
}
