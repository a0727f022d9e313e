package celrule

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

func check(env *Environment, object apiobject.Map, rules ...string) (err error) {
	budget := env.NewBudget(object)
	self := budget.NewSubject(nil, object)
	for i := 0; i < len(rules) && err == nil; i++ {
		err = budget.Check(rules[i], self)
	}
	return err
}

func numbers(count int) []any {
	list := make([]any, count)
	for i := range list {
		list[i] = int64(i)
	}
	return list
}

func TestEveryFunctionHasAPrice(t *testing.T) {
	l, err := newLanguage()
	if err != nil {
		t.Fatal(err)
	}
	// No parser has made these for years.
	known := map[string]bool{"in": true, "_in_": true, "__not_strictly_false__": true}
	for name := range l.declared {
		if l.prices[name] == nil && !isInterpreted(name) && !known[name] {
			t.Errorf("%s has no price", name)
		}
	}
	for name := range l.own {
		if l.prices[name] == nil {
			t.Errorf("%s has no price", name)
		}
	}
	for name := range l.prices {
		if l.declared[name] == nil && l.own[name] == nil && !isRegexpFunction(name) {
			t.Errorf("there is no function %s", name)
		}
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	object := apiobject.Map{"n": int64(0), "s": "text", "l": numbers(3), "m": apiobject.Map{}}
	var env Environment
	for want, rules := range map[error][]string{
		nil: {
			`self.absent == 1 || true`, `self.l.map(a, self.l.map(b, a + b)).flatten().distinct() == [0, 1, 2, 3, 4]`,
			`type(self.s) == string && self.s.indexOf('x') == 2 && self.l.indexOf(2) == 2 && matches(self.s, 'x')`,
			`self.?absent.orValue(1) in [1, 2] && optional.of(1).optMap(a, a + 1).value() == 2 && optional.none().or(self.?n).hasValue()`,
			`self.l.transformMap(i, v, v * 2)[2] == 4 && self.s.findAll('t', 1) == ['t'] && timestamp('2020-02-01T00:00:00Z').getMonth() == 1`,
			`self.l.filter(a, a > 0).sortBy(a, -a) == [2, 1] && sets.contains(self.l, [1]) && strings.quote('a') == '"a"' && 1 < 1.5`,
		},
		ErrFalse:       {`self.n > 0`},
		ErrAbsentField: {`self.absent == 1`, `self.m.a.b == 1`, `(self.n > 0 ? self.s : self.absent) == ''`, `self.l.all(a, self.absent)`},
		ErrFailed: {
			`1 / self.n == 1`, `1 % self.n == 1`, `self.l[3] == 1`, `self.m['a'] == 1`, `int(self.s) == 1`, `self.s.substring(9) == ''`,
			`9223372036854775807 + self.l[1] > 0`, `quantity(self.s).isLessThan(quantity('1'))`, `[].min() == 1`, `self.?absent.value()`,
		},
		ErrTransition: {`self == oldSelf`, `isSemver(oldSelf)`},
		ErrUnsupported: {
			`self.s + 1 == 2`, `self.n.trim() == ''`, `self.s && true`, `self.n`, `other.field == 1`, `isPrime(self.n)`, `self.s.isSorted()`,
			`self.n.all(a, a)`, `self.s.matches(1)`, `size()`, `1 +`, `quantity('1') < quantity('1')`,
			`format.uuid().validate('a').hasValue()`, `Thing{a: 1} == 1`,
		},
	} {
		for _, rule := range rules {
			if got := check(&env, object, rule); !errors.Is(got, want) {
				t.Errorf("%s: got %v, want %v", rule, got, want)
			}
		}
	}
}

func TestCostlyRulesAreStopped(t *testing.T) {
	long := strings.Repeat("a", 100_000)
	object := apiobject.Map{"s": long, "huge": strings.Repeat(long, 10), "l": numbers(200), "many": numbers(50_000), "m": apiobject.Map{"a": "b"}}
	doubled := func(start, step string) string { return "[" + start + "]" + strings.Repeat(".map(a, "+step+")", 50) }
	for want, rules := range map[error][]string{
		ErrRuleCost: {
			`self.l.all(a, self.l.all(b, !self.s.matches('(a|b)*c')))`,
			`self.l.all(a, self.l.all(b, self.l.all(c, true)))`,
			`self.huge.contains(self.s + 'b')`,
			`sets.equivalent(self.many, self.many)`,
			doubled("self.s", "a + a") + ".size() == 1",
		},
		ErrObjectWork: {
			`self.s.replace('a', self.s) == ''`,
			`self.many.map(a, '').join(self.s) == ''`,
			`self.huge.indexOf(self.s + 'b') == 1`,
			`self.s.findAll('a*b|a').size() == 1`,
			`self.s.matches('(a|b){1000}(a|b){1000}c')`,
			`'a'.matches('` + strings.Repeat("a{1000}", 200) + `')`,
			`self.many.distinct().size() == 1`,
			`lists.range(999999999).size() == 1`,
			`quantity(self.huge.replace('a', '1')).isLessThan(quantity('1'))`,
			`self.many.all(a, self.m[?self.huge].hasValue() || true)`,
			`self.many.all(a, ` + strings.Repeat("true && ", 5000) + `true)`,
			`'%s'.format([self.many.map(a, self.huge)]) == ''`,
			doubled("[1]", "a + a") + ".size() == 1",
			doubled("1", "[a, a]") + ".all(a, a == a)",
		},
	} {
		for _, rule := range rules {
			if testing.Short() && strings.Contains(rule, ".all(") {
				continue
			}
			if got := check(new(Environment), object, rule); !errors.Is(got, want) {
				t.Errorf("%.80s: got %v, want %v", rule, got, want)
			}
		}
	}
}

func TestRulesCountTogether(t *testing.T) {
	object := apiobject.Map{"s": strings.Repeat("a", 8000)}
	rules := make([]string, 20)
	for i := range rules {
		rules[i] = fmt.Sprintf("self.s.contains(self.s) || %d > 0", i)
	}
	if got := check(new(Environment), object, rules...); !errors.Is(got, ErrObjectCost) {
		t.Errorf("got %v for the rules of one object", got)
	}

	var env Environment
	const ordinary, slow = `self.s.matches('^[a-z]*$')`, `self.s.matches('^b(a|b){1000}') || true`
	for range 1000 {
		if err := check(&env, object, ordinary); err != nil || env.overdrawn.Load() > 1e5 {
			t.Fatalf("got %v, and %d steps beyond the allowances of ordinary objects", err, env.overdrawn.Load())
		}
	}
	var got error
	for n := 0; n < 100 && got == nil; n++ {
		got = check(&env, object, slow)
	}
	if !errors.Is(got, ErrRunWork) {
		t.Errorf("got %v for many slow objects", got)
	}
	if err := check(&env, object, ordinary); err != nil {
		t.Errorf("got %v for an ordinary object after them", err)
	}
}

func TestOnce(t *testing.T) {
	var env Environment
	schema := new(apischema.Schema)
	calls := 0
	costOf := func(value any) float64 {
		b := env.NewBudget(nil)
		b.Once(schema, value, func() bool {
			calls++
			return b.Check("self.a == 1", b.NewSubject(nil, value)) == nil
		})
		return b.cost
	}
	first := costOf(map[string]any{"a": int64(1)})
	if again := costOf(map[string]any{"a": int64(1)}); calls != 1 || again != first || first == 0 {
		t.Errorf("an equal value: %d calls, and the costs %v and %v", calls, first, again)
	}
	costOf(map[string]any{"a": "1"})
	costOf(map[string]any{"a": "1"})
	if calls != 3 {
		t.Errorf("another value, which breaks the rule: %d calls in all, want 3", calls)
	}
}
