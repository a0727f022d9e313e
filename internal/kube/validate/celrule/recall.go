package celrule

import (
	"strconv"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/matchcost"
)

// The objects of a cluster have many small parts in common, such as a route's parent and its default match.

// maxRecalled bounds the text of such a part.
const maxRecalled = 200

type part struct {
	schema *apischema.Schema
	text   string
}

// bill is what the rules of a part have cost.
type bill struct {
	cost float64
	work matchcost.Steps
}

// Once calls check, which reports whether all rules of a schema hold for a value, unless they have held for an equal one.
// They are paid for either way, so that no verdict depends on the order of the objects.
func (b *Budget) Once(schema *apischema.Schema, value any, check func() bool) {
	text := appendValue(make([]byte, 0, maxRecalled), value)
	if len(text) > maxRecalled || b.err != nil {
		check()
		return
	}
	key := part{schema, string(text)}
	paid, hasHeld := b.environment.held.Peek(key)
	if hasHeld && b.cost+paid.cost <= maxObjectCost && b.spent+paid.work <= b.covered {
		b.cost += paid.cost
		b.spent += paid.work
		return
	}
	before := bill{b.cost, b.spent}
	if check() && b.err == nil {
		b.environment.held.Get(key, func() (bill, bool) { return bill{b.cost - before.cost, b.spent - before.work}, true })
	}
}

// appendValue gives no two values the same text. It stops soon after maxRecalled.
func appendValue(text []byte, value any) []byte {
	if len(text) > maxRecalled {
		return text
	}
	switch value := value.(type) {
	case apiobject.Map:
		text = append(text, '{')
		for _, key := range apiobject.Keys(value) {
			text = appendValue(appendValue(text, key), value[key])
		}
		return append(text, '}')
	case []any:
		text = append(text, '[')
		for _, item := range value {
			text = appendValue(text, item)
		}
		return append(text, ']')
	case string:
		text = append(strconv.AppendInt(append(text, 's'), int64(len(value)), 10), ':')
		return append(text, value[:min(len(value), maxRecalled)]...)
	case int64:
		return strconv.AppendInt(append(text, 'i'), value, 10)
	case float64:
		return strconv.AppendFloat(append(text, 'd'), value, 'g', -1, 64)
	case bool:
		return strconv.AppendBool(append(text, 'b'), value)
	}
	return append(text, 'n')
}
