package jsonnet

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	gojsonnet "github.com/google/go-jsonnet"
)

// metered evaluates a program that has a few thousandths of the work left, and returns why the meter stopped it.
func metered(ctx context.Context, t *testing.T, program string) error {
	t.Helper()
	m := newMeter(ctx)
	m.restart()
	m.work = maxWork * 0.9975
	vm := gojsonnet.MakeVM()
	if err := observe(vm, m); err != nil {
		t.Fatal(err)
	}
	if _, err := vm.EvaluateAnonymousSnippet("main.jsonnet", program); err != nil && m.failure == nil {
		t.Fatal(err)
	}
	return m.failure
}

func TestLimits(t *testing.T) {
	const doubled = "local twice(x, n) = if n == 0 then x else twice(x + x, n - 1); "
	const shared = "local f(n) = if n == 0 then 1 else local x = f(n - 1); [x, { a: x }]; "
	for program, want := range map[string]string{
		"local f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); f(60)":                "too many steps",
		"local f(n) = f(n) tailstrict; f(0)":                                           "too many steps",
		"std.set(std.range(1, 1e5))":                                                   "too many steps",
		doubled + "local s = twice('a', 20); [std.md5(s) for i in std.range(1, 1000)]": "too many steps",
		doubled + "twice([1], 60)":                                                     "too many steps",
		doubled + "twice('a', 60)":                                                     "too large",
		doubled + "twice({}, 60)":                                                      "too large",
		doubled + "std.join(twice('a', 16), std.makeArray(1e4, function(i) ''))":       "too large",
		doubled + "local s = twice('a', 16); std.strReplace(s, 'a', s)":                "too large",
		shared + "f(60)":                                  "too many steps",
		shared + "std.length('' + f(60))":                 "too many steps",
		shared + "std.length(std.manifestYamlDoc(f(60)))": "too many steps",
		"local o = { me:: self, ['i' + 't']:: self, a: self.me.it.b, b: 1 }; [o, o]": "",
		"std.range(0, 2e9)":          "too large",
		"std.range(to=0, from=-2e9)": "too large",
		"std.repeat('a', 2e9)":       "too large",
		"local a = std.range(1, 2000); std.foldl(function(sum, i) sum + a[std.length(a) - i], a, 0)":   "",
		"std.manifestYamlDoc({ ['k%d' % i]: std.base64(std.toString(i)) for i in std.range(1, 100) })": "",
	} {
		err := metered(t.Context(), t, program)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", program, err, want)
		}
	}
}

func TestALargeTextIsRefusedBeforeItIsMade(t *testing.T) {
	const text = "local twice(x, n) = if n == 0 then x else twice(x + x, n - 1); local s = twice('a', 14); "
	for _, call := range []string{"std.strReplace(s, 'a', s)", "std.join(s, std.makeArray(2e4, function(i) ''))"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := metered(t.Context(), t, text+call)
		runtime.ReadMemStats(&after)

		megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20
		if err == nil || megabytes > 100 {
			t.Errorf("%s: got %v after %d MB", call, err, megabytes)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := metered(ctx, t, "local f(n) = f(n) tailstrict; f(0)"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSyntaxErrorsShowNoString(t *testing.T) {
	_, err := gojsonnet.SnippetToAST("main.jsonnet", "local 'hunter2'")
	if !strings.Contains(err.Error(), "hunter2") || strings.Contains(withoutStrings(err.Error()), "hunter2") {
		t.Errorf("%v becomes %s", err, withoutStrings(err.Error()))
	}
}
