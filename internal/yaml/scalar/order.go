package scalar

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Order is a way to sort the keys of a map.
type Order uint8

const (
	// ByBytes is the order of encoding/json.
	ByBytes Order = iota
	// NaturalV2 is the order of yaml v2: signs come before digits and digits
	// before letters, and numbers go by their value.
	NaturalV2
	// NaturalV3 differs in that after a digit, letters come first.
	NaturalV3
)

// Sort orders entries by key. If two keys are equal it returns the index of the
// later one, which follows the other, and otherwise 0.
//
// The natural orders have cycles (v10 < v1a < v2 < v10), on which the libraries'
// result is left to chance. So the entries are first put in a total order, which
// is the answer too unless numbers have to be compared. The result depends only
// on the set of keys.
func (o Order) Sort(entries []Entry) (duplicate int) {
	unsorted, numeric := o.check(entries)
	if unsorted > 0 {
		slices.SortStableFunc(entries, func(a, b Entry) int {
			c, _ := o.compare(a.Key.Value, b.Key.Value)
			return c
		})
		duplicate, numeric = o.check(entries)
		if duplicate > 0 {
			return duplicate
		}
	}
	if numeric {
		slices.SortStableFunc(entries, func(a, b Entry) int {
			c, at := o.compare(a.Key.Value, b.Key.Value)
			if at < 0 {
				return c
			}
			return cmp.Or(compareNumbers(a.Key.Value, b.Key.Value, at), c)
		})
	}
	return 0
}

// check returns the first entry that is not above the one before it, or 0, and
// whether any neighbours differ in a number.
func (o Order) check(entries []Entry) (unsorted int, numeric bool) {
	for i := 1; i < len(entries); i++ {
		c, at := o.compare(entries[i-1].Key.Value, entries[i].Key.Value)
		if c >= 0 {
			return i, false
		}
		numeric = numeric || at >= 0
	}
	return 0, numeric
}

// compare is a total order that goes by the first character to differ. Where
// the library would compare numbers instead, numberAt is the offset of that
// character, and elsewhere -1.
func (o Order) compare(a, b string) (c, numberAt int) {
	if o == ByBytes {
		return strings.Compare(a, b), -1
	}
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	if i == len(a) || i == len(b) {
		return len(a) - len(b), -1
	}
	if isASCIILetter(a[i]) && isASCIILetter(b[i]) {
		return int(a[i]) - int(b[i]), -1
	}
	for i > 0 && !utf8.RuneStart(a[i]) {
		i--
	}
	ra, _ := utf8.DecodeRuneInString(a[i:])
	rb, _ := utf8.DecodeRuneInString(b[i:])
	if letter := unicode.IsLetter(ra); letter != unicode.IsLetter(rb) {
		before, _ := utf8.DecodeLastRuneInString(a[:i])
		if letter == (o == NaturalV3 && unicode.IsDigit(before)) {
			return -1, -1
		}
		return 1, -1
	}
	if unicode.IsDigit(ra) || unicode.IsDigit(rb) {
		return int(ra - rb), i
	}
	return int(ra - rb), -1
}

func isASCIILetter(c byte) bool { return (c|0x20)-'a' <= 'z'-'a' }

// compareNumbers compares the runs of digits from an offset on, by value and
// then by length. Values overflow as they do in the libraries.
func compareNumbers(a, b string, at int) int {
	// A zero counts if the number has begun before it.
	var lead int64
	if a[at] == '0' || b[at] == '0' {
		if last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(a[:at], "0")); unicode.IsDigit(last) {
			lead = 1
		}
	}
	valueA, lengthA := number(lead, a[at:])
	valueB, lengthB := number(lead, b[at:])
	return cmp.Or(cmp.Compare(valueA, valueB), lengthA-lengthB)
}

func number(lead int64, s string) (value int64, length int) {
	value = lead
	for _, r := range s {
		if !unicode.IsDigit(r) {
			break
		}
		value = value*10 + int64(r-'0')
		length++
	}
	return value, length
}
