package validate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
)

// These are the words in which the rules of the built-in kinds are written.
// Apart from require and exactlyOne, each passes over a field that is not set.

// require reports each of the keys whose field is absent or empty.
func (f *field) require(keys ...string) {
	for _, key := range keys {
		each := f.get(key)
		if isEmpty(each.effective()) {
			each.missing()
		}
	}
}

// forbid reports a field that is set. The condition ends the phrase "not allowed ...".
func (f *field) forbid(condition string) *diag.Problem {
	if !f.isSet() {
		return &f.scratch.unreported
	}
	return f.reportAt(f.object.KeyAt(f.path()), "%s: not allowed %s", f, condition)
}

// atMostOne reports all but one of the keys that are set, and whether any is.
func (f *field) atMostOne(keys ...string) bool {
	var set []*field
	for _, key := range keys {
		if f.has(key) && f.get(key).isSet() {
			set = append(set, f.get(key))
		}
	}
	for i := 1; i < len(set); i++ {
		if !set[0].isPending() {
			set[i].forbid("together with "+set[0].key).Also(f.object.KeyAt(set[0].path()), set[0].key+" is set here")
		}
	}
	return len(set) > 0
}

func (f *field) exactlyOne(keys ...string) {
	if !f.atMostOne(keys...) && !slices.ContainsFunc(f.pick(keys...), (*field).isClosed) {
		f.expected("one of the fields " + strings.Join(keys, ", "))
	}
}

// keysBut returns the keys of a map apart from some.
func (f *field) keysBut(others ...string) []string {
	return slices.DeleteFunc(apiobject.Keys(apiobject.MapAt(f.value)), func(key string) bool {
		return slices.Contains(others, key) || f.schema.Properties[key] == nil
	})
}

func (f *field) oneOf(choices ...string) {
	if !f.isSet() || f.is(choices...) {
		return
	}
	list := strings.Join(choices, ", ")
	hint := diag.DidYouMean(f.text(), choices)
	if f.text() != "" && f.mayBeNewer(f.text(), choices) {
		f.doubt(f.object.At(f.path()), hint, "only these choices for %s: %s", f, list)
	} else {
		f.expected("one of " + list).Hint(hint)
	}
}

// follows checks a text. An empty one counts where the server can tell it from none.
func (f *field) follows(rule syntax) {
	if text, isText := f.value.(string); isText && f.isSet() && rule(text) != "" {
		f.expected(rule(text))
	}
}

func (f *field) itemsFollow(rule syntax) {
	for _, item := range f.items() {
		item.follows(rule)
	}
}

func (f *field) keysFollow(rule syntax) {
	for _, entry := range f.entries() {
		if expected := rule(entry.key); expected != "" {
			entry.invalidKey(expected)
		}
	}
}

func (f *field) invalidKey(expected string) *diag.Problem {
	return f.asKey().reportAt(f.object.KeyAt(f.path()), "invalid key %s: expected %s", f, expected)
}

func (f *field) between(least, most int64) *diag.Problem {
	switch n, ok := f.value.(int64); {
	case !ok || least <= n && n <= most:
		return &f.scratch.unreported
	case most == math.MaxInt64:
		return f.expected(fmt.Sprint("at least ", least))
	}
	return f.expected(fmt.Sprintf("a number from %d to %d", least, most))
}

func (f *field) atLeast(least int64) { f.between(least, math.MaxInt64) }

func (f *field) notNegative(keys ...string) {
	for _, key := range keys {
		if f.has(key) {
			f.get(key).atLeast(0)
		}
	}
}

func (f *field) portNumber() { f.between(1, math.MaxUint16) }

// port checks the number or the name of a port.
func (f *field) port() {
	if _, err := strconv.Atoi(f.text()); err == nil {
		f.expected("a number, or a name with a letter in it").Hint("remove the quotes")
	}
	f.portNumber()
	f.follows(portName)
}

// amount checks a count or a percentage, and returns its number.
func (f *field) amount(mostPercent int64) (n int64, ok bool) {
	f.atLeast(0)
	text, isText := f.effective().(string)
	if !isText {
		return f.integer()
	}
	digits, isPercent := strings.CutSuffix(text, "%")
	n, _ = strconv.ParseInt(digits, 10, 64)
	switch {
	case !isPercent || digits == "" || strings.Trim(digits, "0123456789") != "":
		f.expected("a number without quotes, or a percentage such as 25%")
	case n > mostPercent:
		f.expected(fmt.Sprintf("at most %d%%", mostPercent))
	default:
		return n, true
	}
	return 0, false
}

// quantity returns a quantity as precisely as the server keeps it.
func (f *field) quantity() (resource.Quantity, bool) {
	quantity, ok := apiobject.Quantity(f.value)
	quantity.RoundUp(resource.Milli)
	return quantity, ok
}

func (f *field) positiveQuantity() {
	if quantity, ok := f.quantity(); ok && quantity.Sign() <= 0 {
		f.expected("more than 0")
	}
}

func (f *field) notNegativeQuantity() {
	if quantity, ok := f.quantity(); ok && quantity.Sign() < 0 {
		f.expected("at least 0")
	}
}

// notAbove compares two quantities or integers, if both are there.
func (f *field) notAbove(limit *field) {
	own, hasOwn := apiobject.Quantity(f.effective())
	most, hasMost := apiobject.Quantity(limit.effective())
	own.RoundUp(resource.Milli)
	most.RoundUp(resource.Milli)
	if hasOwn && hasMost && own.Cmp(most) > 0 {
		f.expected("at most "+limit.String()).Also(f.object.At(limit.path()), "the bound")
	}
}

// unique reports each field whose text an earlier one has.
func unique(fields []*field) {
	uniqueBy(fields, "value", (*field).text)
}

// uniqueBy reports each field whose identity an earlier one has. An empty identity counts for nothing.
func uniqueBy(fields []*field, what string, identity func(*field) string) {
	if len(fields) < 2 {
		return
	}
	first := map[string]*field{}
	for _, f := range fields {
		switch id := identity(f); {
		case id == "":
		case first[id] == nil:
			first[id] = f
		default:
			f.fail("duplicate %s", what).Also(f.object.At(first[id].path()), "first given here")
		}
	}
}

// valuesOf returns an identity that is made of some fields, defaults included.
func valuesOf(keys ...string) func(*field) string {
	return func(f *field) string {
		var values []any
		for _, each := range f.pick(keys...) {
			values = append(values, each.effective())
		}
		if values[0] == nil || values[0] == int64(0) && f.kind.BuiltIn {
			return ""
		}
		return string(apiobject.JSON(values))
	}
}
