package gotemplate

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/Masterminds/sprig/v3"
)

// Sprig returns a new Library of sprig's functions, without the three that reach
// the host: env, expandenv and getHostByName. keys and values have an order.
func Sprig() Library {
	calls := sprig.GenericFuncMap()
	calls["keys"] = sortedKeys
	calls["values"] = valuesByKey

	library := make(Library, len(calls))
	for name := range strings.FieldsSeq(constantFunctions) {
		library[name] = Constant(calls[name])
	}
	for names, cost := range sprigCosts() {
		for name := range strings.FieldsSeq(names) {
			library[name] = Priced(cost, calls[name])
		}
	}
	maps.Copy(library, regexpFunctions())
	maps.Copy(library, writingFunctions())
	return library
}

const constantFunctions = `hello plural substr trunc isAbs osIsAbs now ago unixEpoch randInt
	default empty coalesce all any ternary typeOf typeIs kindOf kindIs list tuple first mustFirst last mustLast`

// sprigCosts returns the Costs of the other functions, by their names.
func sprigCosts() map[string]Cost {
	const millisecond = 1e6
	return map[string]Cost{
		`hasPrefix hasSuffix trimPrefix trimSuffix typeIsLike get hasKey dig`:                      Linear(0.25, 1),
		`trim base dir clean ext osBase osDir osClean osExt abbrev abbrevboth`:                     Linear(4, 2),
		`b64enc b64dec b32enc b32dec sha1sum sha256sum sha512sum adler32sum encryptAES decryptAES`: Linear(8, 6).Plus(1000),
		`upper lower title untitle swapcase nospace initials wrap regexQuoteMeta`:                  Linear(30, 12),
		`snakecase camelcase kebabcase shuffle`:                                                    Linear(100, 16),
		`atoi urlParse fail uuidv4`:                                                                Linear(100, 40).Plus(1000),
		`date htmlDate toDate mustToDate duration durationRound`:                                   Linear(200, 40).Plus(1000),
		`dateModify date_modify mustDateModify must_date_modify`:                                   Linear(200, 40),
		`dateInZone date_in_zone htmlDateInZone`:                                                   Linear(200, 40).Plus(millisecond / 4),
		`semver semverCompare`:                                                                     Linear(3000, 200),
		`bcrypt htpasswd`:                                                                          Linear(4, 4).Plus(100 * millisecond),
		`derivePassword`:                                                                           Linear(20, 8).Plus(300 * millisecond),
		`genPrivateKey`:                                                                            generatingKey,
		`genCA genSelfSignedCert genSignedCert`:                                                    Cost(signing).Plus(200 * millisecond),
		`genCAWithKey genSelfSignedCertWithKey genSignedCertWithKey buildCustomCert`:               signing,
		`randAlpha randAlphaNum randAscii randNumeric randBytes`:                                   drawing,

		`contains`:                      searching,
		`trimAll trimall`:               trimming,
		`replace`:                       replacing,
		`split splitn splitList`:        splitting,
		`repeat`:                        repeating,
		`indent nindent`:                indenting,
		`wrapWith`:                      wrapping,
		`until untilStep`:               counting,
		`seq`:                           sequencing,
		`join`:                          joining,
		`sortAlpha`:                     sorting,
		`toString toStrings cat squote`: Printing,
		`quote urlJoin`:                 escaping,

		// To convert a value that is no number makes an error that quotes it.
		`int int64 float64 toDecimal add add1 sub mul div mod max min biggest maxf minf ceil floor round`: escaping,
		`addf add1f subf mulf divf`: calculating,

		`toJson mustToJson toRawJson mustToRawJson toPrettyJson mustToPrettyJson deepCopy mustDeepCopy`: Encoding,
		`fromJson mustFromJson`: Decoding,

		`rest mustRest initial mustInitial reverse mustReverse compact mustCompact concat keys values omit`: Shallow,
		`append mustAppend push mustPush prepend mustPrepend`: func(a Arguments) Estimate {
			return Shallow(a.Range(0, 1))
		},
		`chunk mustChunk`:     func(a Arguments) Estimate { return Shallow(a).plus(Estimate{Memory: memoryPerNode * a.length(1)}) },
		`slice mustSlice`:     func(a Arguments) Estimate { return escaping(a.Range(1, a.Len())) },
		`dict`:                makingDict,
		`pick pluck`:          picking,
		`has mustHas`:         func(a Arguments) Estimate { return comparing(a.Range(1, 2), 1) },
		`deepEqual`:           func(a Arguments) Estimate { return comparing(a.Range(0, 1), 1) },
		`without mustWithout`: func(a Arguments) Estimate { return comparing(a.Range(0, 1), float64(a.Len())) },
		`uniq mustUniq`:       func(a Arguments) Estimate { return comparing(a, a.length(0)/2+1) },
	}
}

// searching is the Cost of looking for the first argument in the last. Text can be made to defeat the hash that long searches use.
func searching(a Arguments) Estimate {
	sought, text := a.length(0), a.length(a.Len()-1)
	return Estimate{Work: text * (2 + min(sought, text)/1000)}
}

// occurrences counts those of the first argument in the last.
func occurrences(a Arguments) float64 {
	a.Afford(searching(a))
	return float64(strings.Count(a.Text(a.Len()-1), a.Text(0)) + 1)
}

func trimming(a Arguments) Estimate {
	return Estimate{Work: a.length(0) + a.length(1)*(8+a.length(0))}
}

func replacing(a Arguments) Estimate {
	count := occurrences(a)
	return searching(a).plus(Estimate{Work: 30 * count, Memory: a.length(2) + count*a.length(1)})
}

func splitting(a Arguments) Estimate {
	count := occurrences(a)
	return searching(a).plus(Estimate{Work: 300 * count, Memory: 2 * memoryPerNode * count})
}

func repeating(a Arguments) Estimate {
	return Estimate{Memory: float64(max(a.Int(0), 0)) * a.length(1)}
}

func indenting(a Arguments) Estimate {
	lines := float64(strings.Count(a.Text(1), "\n") + 2)
	return Estimate{Work: 30*lines + 2*a.length(1), Memory: 3 * (a.length(1) + lines*float64(max(a.Int(0), 1)))}
}

func wrapping(a Arguments) Estimate {
	// Two lines in a row are longer together than the width.
	lines := 2*a.length(2)/float64(max(a.Int(0), 1)) + 1
	return Estimate{Work: 30 * a.length(2), Memory: 3 * (a.length(2) + lines*(a.length(1)+1))}
}

func drawing(a Arguments) Estimate {
	count := float64(max(a.Int(0), 1))
	return Estimate{Work: 2000 * count, Memory: 16 * count}
}

func counting(a Arguments) Estimate {
	if a.Len() == 1 {
		return numbers(math.Abs(float64(a.Int(0))))
	}
	return numbers(stepsBetween(a.Int(0), a.Int(1), a.Int(2)))
}

func sequencing(a Arguments) Estimate {
	if a.Len() < 1 || a.Len() > 3 {
		return Estimate{}
	}
	first, last := 1, a.Int(a.Len()-1)
	if a.Len() > 1 {
		first = a.Int(0)
	}
	direction := 1
	if last < first {
		direction = -1
	}
	step := direction
	if a.Len() == 3 {
		step = a.Int(1)
	}
	// As in sprig, the end wraps around if it overflows.
	count := stepsBetween(first, last+direction, step)
	return Estimate{Work: 400 * count, Memory: 2 * memoryPerNode * count}
}

func numbers(count float64) Estimate { return Estimate{Work: 20 * count, Memory: 24 * count} }

// stepsBetween returns how many numbers sprig counts from start. If the one after the last overflows, it may never stop.
func stepsBetween(start, stop, step int) float64 {
	var distance, stride, room uint64
	switch {
	case start < stop && step > 0:
		distance, stride, room = uint64(stop-start), uint64(step), uint64(math.MaxInt-stop)
	case start > stop && step < 0:
		distance, stride, room = uint64(start-stop), uint64(-step), uint64(stop-math.MinInt)
	default:
		return 0
	}
	if overshoot := (stride - distance%stride) % stride; overshoot > room {
		return math.MaxUint64
	}
	return float64(distance/stride) + 1
}

func joining(a Arguments) Estimate {
	return Printing(a.Range(1, 2)).plus(Estimate{Memory: a.length(0) * a.length(1)})
}

func sorting(a Arguments) Estimate {
	s := a.Size()
	return printing(s).plus(Estimate{Work: (30*s.Nodes + s.Text/8) * math.Log2(s.Nodes+1)})
}

// calculating is the Cost of exact decimal arithmetic, where each operand may add hundreds of digits.
func calculating(a Arguments) Estimate {
	operands := float64(a.Len() + 1)
	return escaping(a).plus(Estimate{Work: 20_000*operands + 1000*operands*operands, Memory: 4096 * operands})
}

// makingDict pays for printing the keys. The values are not read.
func makingDict(a Arguments) Estimate {
	total := Estimate{Memory: 4 * memoryPerNode}
	for i := 0; i < a.Len(); i += 2 {
		total = total.plus(Printing(a.Range(i, i+1)))
	}
	return total
}

func picking(a Arguments) Estimate {
	count := float64(a.Len())
	return Estimate{Work: count * (100 + a.textLength()/4), Memory: 2 * memoryPerNode * (count + 2)}
}

// comparing is the Cost of comparing a value, or each of its items, with so many others. None takes longer than the value is large.
func comparing(a Arguments, others float64) Estimate {
	s := a.Size()
	workPerNode := 30.0
	if s.Depth > 1 {
		workPerNode = 300
	}
	return Estimate{Work: others * (workPerNode*s.Nodes + s.Text/8), Memory: memoryPerNode * s.Nodes}
}

func generatingKey(a Arguments) Estimate {
	estimate := Linear(4, 4)(a).plus(Estimate{Work: 1e6, Memory: 4096})
	if slices.Contains([]string{"", "rsa", "dsa"}, a.Text(0)) {
		estimate.Work += 2e9
	}
	return estimate
}

// signing is the Cost of making a certificate. To use an RSA key takes as the cube of its length.
func signing(a Arguments) Estimate {
	s := a.Size()
	cube := s.Longest * s.Longest * s.Longest
	return Estimate{Work: 5e6 + cube/300 + 5000*s.Nodes + 100*s.Text, Memory: 8192 + 16*s.Bytes()}
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
