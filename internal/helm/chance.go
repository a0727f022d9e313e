package helm

// Every function that depends on chance goes through one place, so that a run can be repeated, or be given other luck.

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/kply/kply/internal/helm/gotemplate"
)

// chance is the luck and the clock of one run.
type chance struct {
	// isReal means that sprig draws, and not a die.
	isReal bool
	// drawn holds what sprig has drawn in the first run. A probe gets the same wherever it asks the same.
	drawn map[draw][]reflect.Value
	// isOther makes every die and the clock give another result than they do without it.
	isOther bool
	now     time.Time

	// counts holds how often each template has called each function. wasUsed also knows of the clock, and of the order of maps.
	counts  map[draw]int
	wasUsed bool
}

// draw is one call of a function, told apart from others in a way that an edit elsewhere in the chart does not disturb.
type draw struct {
	template, function string
	number             int
	arguments          string
}

func newChance(release Release) *chance {
	if release.Repeatable {
		return steadyChance(false)
	}
	return &chance{isReal: true, drawn: map[draw][]reflect.Value{}, now: time.Now().UTC(), counts: map[draw]int{}}
}

func steadyChance(isOther bool) *chance {
	c := &chance{isOther: isOther, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), counts: map[draw]int{}}
	if isOther { // It differs in every unit.
		c.now = time.Date(2041, 6, 19, 13, 37, 41, 555_555_555, time.UTC)
	}
	return c
}

// again returns the same luck for another run.
func (c *chance) again() *chance {
	return &chance{drawn: c.drawn, isOther: c.isOther, now: c.now, counts: map[draw]int{}}
}

func addChance(library gotemplate.Library) {
	// With a key at hand, these check their arguments as sprig does, in no time.
	signers := maps.Clone(library)
	for name := range strings.FieldsSeq(`randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd
		encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`) {
		library[name] = library[name].Replaced(func(e *gotemplate.Execution, original any) any {
			f := randomFunction{run: runOf(e), execution: e, name: name, original: reflect.ValueOf(original)}
			if signer, ok := signers[strings.TrimSuffix(name, "WithKey")+"WithKey"]; ok {
				f.signer = reflect.ValueOf(signer.For(e))
			}
			return reflect.MakeFunc(f.original.Type(), f.call).Interface()
		})
	}
	// In Helm these have the order of a Go map.
	library["keys"] = library["keys"].Replaced(func(e *gotemplate.Execution, original any) any {
		c := runOf(e).chance
		sorted := original.(func(...map[string]any) []string)
		return func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, inSomeOrder(c, sorted(dict))...)
			}
			return keys
		}
	})
	library["values"] = library["values"].Replaced(func(e *gotemplate.Execution, original any) any {
		c := runOf(e).chance
		byKey := original.(func(map[string]any) []any)
		return func(dict map[string]any) []any { return inSomeOrder(c, byKey(dict)) }
	})
}

func inSomeOrder[T any](c *chance, sorted []T) []T {
	if len(sorted) < 2 {
		return sorted
	}
	c.wasUsed = true
	if c.isOther {
		return slices.Concat(sorted[1:], sorted[:1])
	}
	return sorted
}

type randomFunction struct {
	*run
	execution        *gotemplate.Execution
	name             string
	original, signer reflect.Value
}

func (f randomFunction) call(arguments []reflect.Value) []reflect.Value {
	c := f.chance
	c.wasUsed = true
	key := draw{template: f.current.name, function: f.name}
	c.counts[key]++
	key.number = c.counts[key]
	for _, argument := range arguments {
		key.arguments += fmt.Sprintf("%#v ", argument.Interface())
	}
	const workPerDraw, memoryPerDraw = 10_000, 512
	if err := f.execution.Pay(gotemplate.Estimate{Work: workPerDraw, Memory: float64(memoryPerDraw + len(key.arguments))}); err != nil {
		panic(err) // This ends the call, as with a Cost.
	}
	if c.isReal {
		c.drawn[key] = f.original.Call(arguments)
	}
	if results, ok := c.drawn[key]; ok {
		return results
	}
	seed := sha256.Sum256(fmt.Appendf(nil, "%q %q %#v", f.release.Namespace, f.release.Name, key))
	d := die{rand.New(rand.NewChaCha8(seed)), c.isOther}
	if f.signer.IsValid() {
		return f.certificate(d, arguments)
	}
	results := []reflect.Value{reflect.ValueOf(f.standIn(d, arguments))}
	if f.original.Type().NumOut() > 1 {
		results = append(results, reflect.Zero(reflect.TypeFor[error]()))
	}
	return results
}
