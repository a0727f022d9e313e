package celrule

import (
	"math"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/kply/kply/internal/support/matchcost"
)

// A charge is what one call takes.
type charge struct {
	// cost is what the server counts. Where that depends on more than the arguments tell, it is the least.
	cost float64
	// work is the most that the call does.
	work matchcost.Steps
}

// A price foresees the charge for a call. It may panic on arguments of the wrong type or number.
type price func(arguments) charge

const (
	// workPerByteMade is high, so that the limit on work also bounds memory.
	workPerByteMade matchcost.Steps = 16
	workPerItemMade                 = 24 * workPerByteMade
	// maxPrecision is that of format.
	maxPrecision = 100
)

// prices returns that of every function that may be called.
func prices() map[string]price {
	all := map[string]price{}
	for names, p := range map[string]price{
		`!_ -_ _-_ _*_ _/_ _%_ dyn type hasValue value first last optional.of optional.ofNonZeroValue optional.none
			getScheme getHost prefixLength family masked major minor patch sign format.named
			isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast`: func(arguments) charge {
			return charge{cost: 1}
		},
		`size`: func(a arguments) charge { return charge{1, a.text()} },
		`charAt bool int uint double duration timestamp string bytes`: func(a arguments) charge {
			return charge{1, 4 * workPerByteMade * a.text()}
		},
		`getHostname getPort getEscapedPath`: func(a arguments) charge {
			return charge{1, workPerByteMade * a.longest}
		},
		// A parsed value is no larger than the text that it was made of.
		`compareTo isLessThan isGreaterThan add sub isInteger asInteger asApproximateFloat`: func(a arguments) charge {
			return charge{1, 10_000 + workPerByteMade*a.longest}
		},
		`getQuery`: func(a arguments) charge { return charge{1, workPerItemMade * a.longest} },
		`semver isSemver validate containsIP containsCIDR ip.isCanonical`: func(a arguments) charge {
			return charge{1, 10_000 + workPerItemMade*a.text()}
		},
		// A time zone is read from a file.
		`getFullYear getMonth getDate getDayOfYear getDayOfMonth getDayOfWeek getHours getMinutes getSeconds getMilliseconds`: func(a arguments) charge {
			return charge{1, 50_000*float64(len(a.values)-1) + workPerByteMade*a.text()}
		},
		`lowerAscii upperAscii substring trim strings.quote url isURL ip isIP cidr isCIDR`: func(a arguments) charge {
			return charge{tenth(a.size(0)), 4 * workPerByteMade * a.text()}
		},
		`quantity isQuantity`: func(a arguments) charge { return charge{tenth(a.size(0)), 10_000 + a.text()*(100+a.text()/10)} },

		`_==_ _!=_ _<_ _<=_ _>_ _>=_ startsWith endsWith`: comparing,
		`@in`:                  searching,
		`_+_`:                  adding,
		`contains`:             func(a arguments) charge { return charge{tenth(a.size(0)) * tenth(a.size(1)), a.searching() / 100} },
		`matches find findAll`: func(a arguments) charge { return charge{tenth(1+a.size(0)) * math.Ceil(a.size(1)/4), a.text()} },
		`replace`:              replacing,
		`split`:                splitting,
		`join`:                 joining,
		`format`:               formatting,

		`isSorted min max sum`: func(a arguments) charge { return charge{a.traversal(), a.reading(0)} },
		`indexOf lastIndexOf`:  func(a arguments) charge { return charge{a.traversal(), a.reading(0) + a.searching()} },
		`sets.contains sets.intersects sets.equivalent`: func(a arguments) charge {
			return charge{1 + a.size(0)*a.size(1), a.size(0)*a.reading(1) + a.size(1)*a.reading(0)}
		},
		`distinct`: func(a arguments) charge { return charge{1, a.size(0) * a.reading(0)} },
		`sort @sortByAssociatedKeys`: func(a arguments) charge {
			return charge{1, 4 * a.reading(len(a.values)-1) * math.Log2(a.size(0)+2)}
		},
		`slice reverse optional.unwrap unwrapOpt`: func(a arguments) charge { return charge{1, workPerItemMade * a.size(0)} },
		`flatten`:        func(a arguments) charge { return charge{1, 64 * a.reading(0)} },
		`lists.range`:    func(a arguments) charge { return charge{1, workPerItemMade * max(float64(a.values[0].(types.Int)), 0)} },
		`cel.@mapInsert`: func(a arguments) charge { return charge{1, 4 * a.reading(1)} },
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = p
		}
	}
	for name := range namedFormats() {
		all["format."+name] = all["format.named"]
	}
	return all
}

// tenth is the server's cost of reading so many characters.
func tenth(size float64) float64 { return math.Ceil(size / 10) }

func comparing(a arguments) charge {
	due := charge{tenth(min(a.size(0), a.size(1))), a.text()}
	if isCollection(a.values[0]) && isCollection(a.values[1]) {
		due.work = a.reading(0) + a.reading(1)
	}
	if _, isParsed := a.values[0].(parsed); isParsed {
		due.work = 10_000 + workPerByteMade*a.longest
	}
	return due
}

func searching(a arguments) charge {
	if _, isList := a.values[1].(traits.Lister); !isList {
		return charge{1, a.text()}
	}
	if isCollection(a.values[0]) {
		return charge{a.size(1), a.reading(1) + a.size(1)*a.reading(0)}
	}
	return charge{a.size(1), a.size(1) * (workPerNode/2 + a.text()*workPerByteHashed)}
}

func adding(a arguments) charge {
	switch a.values[0].(type) {
	case types.String, types.Bytes:
		return charge{tenth(a.size(0) + a.size(1)), workPerByteMade * a.text()}
	case traits.MutableLister:
		return charge{1, workPerItemMade * a.size(1)}
	case traits.Lister:
		return charge{1, workPerItemMade * (a.size(0) + a.size(1))}
	}
	return charge{cost: 1}
}

func replacing(a arguments) charge {
	made := a.text() + a.occurrences()*(1+textLength(a.values[2]))
	return charge{tenth(2 * a.size(0)), workPerByteMade * made}
}

func splitting(a arguments) charge {
	return charge{tenth(2 * a.size(0)), a.text() + workPerItemMade*a.occurrences()}
}

func joining(a arguments) charge {
	// The server counts by the result.
	return charge{0, 2*workPerByteMade*(a.reading(0)/4+a.size(0)*a.text()) + a.reading(0)}
}

func formatting(a arguments) charge {
	const workPerClause = 100_000
	clauses := float64(strings.Count(text(a.values[0]), "%"))
	return charge{tenth(a.size(0)), workPerClause*clauses + workPerByteMade*(a.text()+8*a.reading(1))}
}

// arguments are those of one call, with its receiver first.
type arguments struct {
	*evaluation
	values []ref.Val
}

// size is the server's: the characters of a string, the items of a collection, and otherwise 1.
func (a arguments) size(i int) float64 {
	if sized, ok := a.values[i].(traits.Sizer); ok {
		return float64(sized.Size().(types.Int))
	}
	return 1
}

// text returns the length of all that are strings.
func (a arguments) text() (length float64) {
	for _, value := range a.values {
		length += textLength(value)
	}
	return length
}

// searching returns the work of trying the second argument at every offset of the first, if both are strings.
func (a arguments) searching() matchcost.Steps {
	return textLength(a.values[0]) * (100 + textLength(a.values[1]))
}

// occurrences counts how often the second argument occurs in the first.
func (a arguments) occurrences() float64 {
	stopOn(a.work(a.searching() / 100))
	return float64(strings.Count(text(a.values[0]), text(a.values[1])) + 1)
}

// traversal is the server's cost of reading the receiver.
func (a arguments) traversal() (cost float64) {
	if _, isList := a.values[0].(traits.Lister); !isList {
		return math.Floor(a.size(0) / 10)
	}
	for _, item := range itemsOf(a.values[0]) {
		if _, isSized := item.(traits.Sizer); isSized {
			cost += math.Floor(textLength(item) / 10)
		} else {
			cost++
		}
	}
	return cost
}

func isCollection(value ref.Val) bool {
	switch value.(type) {
	case traits.Lister, traits.Mapper, *types.Optional:
		return true
	}
	return false
}

// reading returns the work of comparing all of argument i. A part that is shared counts each time.
func (a arguments) reading(i int) matchcost.Steps { return a.readingOf(a.values[i]) }

func (e *evaluation) readingOf(value ref.Val) matchcost.Steps {
	stopOn(e.work(workPerNode))
	total := workPerNode + textLength(value)
	switch value := value.(type) {
	case *types.Optional:
		if value.HasValue() {
			total += e.readingOf(value.GetValue())
		}
	case traits.Lister:
		for it := value.Iterator(); it.HasNext() == types.True; {
			total += e.readingOf(it.Next())
		}
	case traits.Mapper:
		for it := value.Iterator(); it.HasNext() == types.True; {
			key := it.Next()
			stopOn(e.work(workPerByteHashed * textLength(key)))
			total += e.readingOf(key) + e.readingOf(value.Get(key))
		}
	}
	if set, ok := value.(unordered); ok {
		// Each item is looked for among all, but most differ at once.
		total *= 1 + float64(set.Size().(types.Int))/2
	}
	return total
}
