package gotemplate

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/sprig/v3"
	sigsyaml "sigs.k8s.io/yaml"
)

// testDialect is like Helm's.
func testDialect() Dialect {
	functions := Sprig()
	functions["toYaml"] = Priced(Encoding, func(v any) (string, error) {
		text, err := sigsyaml.Marshal(v)
		return strings.TrimSuffix(string(text), "\n"), err
	})
	functions["fromYaml"] = Priced(DecodingYAML, func(text string) (v any, err error) {
		return v, sigsyaml.Unmarshal([]byte(text), &v)
	})
	functions["include"] = Bound(func(e *Execution) func(string, any) (string, error) { return e.Execute })
	functions["tpl"] = Bound(func(e *Execution) func(string, any) (string, error) {
		return func(text string, data any) (string, error) { return e.ExecuteText(Source{"tpl", text}, data) }
	})
	return Dialect{Functions: functions, Methods: map[string]Cost{"YAML": Encoding}}
}

func TestSprigHasABoundForEveryFunction(t *testing.T) {
	library := Sprig()
	for name := range sprig.GenericFuncMap() {
		_, isBounded := library[name]
		if reachesHost := slices.Contains([]string{"env", "expandenv", "getHostByName"}, name); isBounded == reachesHost {
			t.Errorf("%s: in the library: %t", name, isBounded)
		}
	}
	for name, f := range library {
		if f.signature == nil {
			t.Errorf("sprig has no %s", name)
		}
	}
}

// hostileValues returns values that make a careless function take all memory or time, and harmless ones to go with them.
func hostileValues() []any {
	const long, many = 1 << 18, 50_000
	loop := dict{}
	loop["a"] = loop
	var sharedLists, deep any = "x", "a b c"
	sharedMaps := dict{"x": 1}
	for range 60 {
		sharedLists = []any{sharedLists, sharedLists}
		sharedMaps = dict{"a": sharedMaps, "b": sharedMaps}
	}
	for range 900 {
		deep = []any{deep, strings.Repeat("a\n", 50)}
	}
	numbers, wide := make([]any, many), dict{}
	for i := range many {
		numbers[i] = i
		wide[fmt.Sprint(i)] = i
	}
	aliases := []string{"a0: &a0 " + strings.Repeat("x", 10_000)}
	for i := range 4 {
		aliases = append(aliases, fmt.Sprintf("a%d: &a%d [%s]", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9)))
	}
	return []any{
		0, 1, -1, 7, 20_000, 1 << 31, -1 << 31, math.MaxInt, math.MaxInt - 7, math.MinInt, 1e308, 1e-308, true, uint32(1), time.Time{},
		"", "a", " ", "rsa", "long", "1.2.3", "$0$0$0$0", "a*b|a", `(a|b|\pL){900}`, "%999999v", "%*[1]d", strings.Join(aliases, "\n"),
		strings.Repeat("a", long), strings.Repeat("é", long/2) + "ü", strings.Repeat("ü", long/2), strings.Repeat("\x00<\xff", long/3),
		strings.Repeat("a\n", long/2), strings.Repeat("aB c_", long/5), strings.Repeat("1", long), strings.Repeat("../", long/3),
		strings.Repeat("%[1]v", long/5), strings.Repeat("(a*)", 2000), "[" + strings.Repeat(`{"":{}},`, long/8) + "1]",
		strings.Repeat("[", long), strings.Repeat("1 - 2,", 80), strings.Repeat("a", 3000),
		[]any{}, []any{"a", 1}, numbers, numbers[:1000], slices.Repeat([]any{strings.Repeat("a", long)}, 1000),
		slices.Repeat([]any{1e308}, 1000), []any{loop}, sharedLists, deep,
		dict{}, dict{"path": strings.Repeat("\x00", long)}, wide, loop, sharedMaps,
	}
}

// argumentsFor draws values that fit a function's parameters. A variadic one may get many.
func argumentsFor(signature reflect.Type, values []any, random *rand.Rand) (arguments []any) {
	count := signature.NumIn()
	if signature.IsVariadic() {
		count += []int{0, 0, 1, 2, 300}[random.IntN(5)]
	}
	for i := range count {
		parameter := signature.In(min(i, signature.NumIn()-1))
		if signature.IsVariadic() && i >= signature.NumIn()-1 {
			parameter = parameter.Elem()
		}
		fitting := slices.DeleteFunc(slices.Clone(values), func(v any) bool { return !reflect.TypeOf(v).AssignableTo(parameter) })
		switch {
		case len(fitting) == 0:
			arguments = append(arguments, reflect.Zero(parameter).Interface())
		case i > signature.NumIn()+2:
			arguments = append(arguments, arguments[i-1])
		default:
			arguments = append(arguments, fitting[random.IntN(len(fitting))])
		}
	}
	return arguments
}

func allocated() float64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.TotalAlloc)
}

// TestNoCallTakesMoreThanItPays fails, crashes or hangs if a function's Cost is too low.
// What a call allocates stands for its time too, since that is the same on every run.
func TestNoCallTakesMoreThanItPays(t *testing.T) {
	dialect := testDialect()
	signatures := map[string]reflect.Type{}
	for name, f := range dialect.Functions {
		signatures[name] = f.signature
	}
	for name := range strings.FieldsSeq("and or not len index call eq ne lt le gt ge print println html js urlquery") {
		signatures[name] = reflect.TypeOf(fmt.Sprint)
	}
	signatures["printf"] = reflect.TypeOf(fmt.Sprintf)

	limits := Limits{Work: 5e7, Memory: 16 << 20}
	rounds := 20
	if testing.Short() {
		rounds = 3
	}
	random := rand.New(rand.NewPCG(1, 2))
	values := hostileValues()
	for _, name := range slices.Sorted(maps.Keys(signatures)) {
		for range rounds {
			data, text := dict{}, "{{$_ := "+name
			arguments := argumentsFor(signatures[name], values, random)
			for i, argument := range arguments {
				data[fmt.Sprint("a", i)] = argument
				text += fmt.Sprint(" .a", i)
			}
			set, err := dialect.Parse(limits, Source{"call", text + "}}"})
			if err != nil {
				t.Fatal(err)
			}
			e := set.Start(t.Context(), limits, nil)
			before := allocated()
			_, err = e.Execute("call", data)
			taken := allocated() - before
			paid := min(e.Spent().Work, limits.Work)
			if err != nil {
				paid = limits.Work // A failure comes only once.
			}
			if taken > 8*paid+1<<19 || taken > 4*limits.Memory {
				t.Errorf("%s %s takes %.0f bytes and pays %.0f steps", name, describe(arguments), taken, e.Spent().Work)
			}
			if e.HasChangedData() {
				values = hostileValues()
			}
		}
	}
}

func describe(arguments []any) (text string) {
	for _, argument := range arguments[:min(len(arguments), 4)] {
		switch v := reflect.ValueOf(argument); v.Kind() {
		case reflect.String:
			text += fmt.Sprintf("%.12q(%d) ", argument, v.Len())
		case reflect.Map, reflect.Slice:
			text += fmt.Sprintf("%T(%d) ", argument, v.Len())
		default:
			text += fmt.Sprint(argument, " ")
		}
	}
	return fmt.Sprintf("%s[%d arguments]", text, len(arguments))
}

type values map[string]any

func (v values) YAML() (string, error) {
	text, err := sigsyaml.Marshal(v)
	return string(text), err
}

func TestRunawaysMeetALimit(t *testing.T) {
	const (
		memory = "needs more than 16 MiB"
		steps  = "too many steps"
		itself = "holds itself"
		calls  = "call each other too deep"

		loop   = `{{$d := dict}}{{$_ := set $d "a" $d}}`
		shared = `{{$l := list 1}}{{range 60}}{{$l = list $l $l}}{{end}}`
		texts  = `{{$a := repeat 3000000 "a"}}{{$b := repeat 3000000 "a"}}`
	)
	limits := Limits{Work: 1e8, Memory: 16 << 20}
	for _, c := range []struct{ text, want string }{
		{`{{range 9999999999}}{{end}}`, steps},
		{`{{range 9999999999}}{{continue}}{{end}}`, steps},
		{`{{range 9999999999}}` + strings.Repeat("x", 1000) + `{{end}}`, memory},
		{`{{range 9999999999}}{{if true}}` + strings.Repeat("{{$x := 1}}", 5000) + `{{end}}{{end}}`, steps},
		{`{{define "f"}}{{if .}}{{template "f" sub . 1}}{{template "f" sub . 1}}{{end}}{{end}}{{template "f" 60}}`, steps},
		{`{{define "f"}}{{template "f"}}{{end}}{{template "f"}}`, calls},
		{`{{define "f"}}{{range 1}}{{range 1}}{{template "f"}}{{end}}{{end}}{{end}}{{template "f"}}`, calls},
		{`{{define "f"}}{{include "f" .}}{{end}}{{include "f" .}}`, calls},
		{`{{$t := "{{tpl . .}}"}}{{tpl $t $t}}`, calls},
		{`{{range $i := 999999999}}{{$_ := tpl (printf "{{%d}}" $i) 1}}{{end}}`, memory},
		{`{{define "f"}}{{$s := repeat 4000000 "a"}}{{template "f"}}{{end}}{{template "f"}}`, memory},
		{strings.Repeat("{{if 1}}", 11_000) + strings.Repeat("{{end}}", 11_000), "nested too deep"},
		{strings.Repeat("{{if 1}}", 60_000), "more than 50000 actions"},
		{`{{list ` + strings.Repeat("1 ", 200_000) + `}}`, memory},
		{strings.Repeat("{{$a:=$}}", 20_000), steps},

		{`{{$s := "\\"}}{{range 40}}{{$s = js $s}}{{end}}`, memory},
		{`{{$s := "x"}}{{range 99}}{{$s = print $s $s}}{{end}}`, memory},
		{`{{$s := "1"}}{{range 99}}{{$s = (toDate "2006" "2020").Format (print $s $s)}}{{end}}`, "gives a method"},
		{`{{$s := "1"}}{{range 99}}{{$s = print $s $s | (toDate "2006" "2020").Format}}{{end}}`, "gives a method"},
		{`{{join (repeat 100000 "a") (until 10000)}}`, memory},
		{`{{printf (repeat 5000 "%1000000[1]d") 1}}`, memory},
		{`{{printf "%999999d" (until 1000)}}`, memory},
		{`{{$s := repeat 100000 "a"}}{{wrapWith 1 $s $s}}`, memory},
		{`{{untilStep 9223372036854775800 9223372036854775807 100}}`, memory},
		{`{{seq -9223372036854775800 -100 -9223372036854775807}}`, memory},
		{`{{until 100000 | uniq}}`, steps},
		{`{{regexFindAll "a*b|a" (repeat 100000 "a") -1}}`, steps},
		{`{{regexSplit "^a*c|\\Ba*b|a" (repeat 100000 "a") -1}}`, steps},
		{`{{$s := repeat 10000 "a"}}{{regexReplaceAll "" $s $s}}`, memory},
		{`{{regexMatch (repeat 200 "a{1000}") ""}}`, "too long to match"},
		{`{{genPrivateKey "rsa"}}`, steps},
		{`{{fromYaml (printf "a: &a %s\nb: [%s]" (repeat 10000 "x") (repeat 10000 "*a,"))}}`, memory},

		{loop + `{{$d}}`, itself},
		{loop + `{{int $d}}`, itself},
		{loop + `{{eq $d $d}}`, itself},
		{loop + `{{$d | ne $d}}`, itself},
		{loop + `{{dict $d 1}}`, itself},
		{loop + `{{merge $d $d}}`, itself},
		{`{{$d := dict}}{{$_ := merge $d (dict "a" $d) $d}}`, itself},
		{`{{$_ := set .Values "a" .Values}}{{.Values.YAML}}`, itself},
		{shared + `{{$l}}`, memory},
		{shared + `{{toJson $l}}`, memory},
		{shared + `{{$_ := set .Values "a" $l}}{{with $.Values.YAML}}{{end}}`, memory},
		{`{{$d := dict "x" 1}}{{range 60}}{{$d = dict "a" $d "b" $d}}{{end}}{{$_ := merge $d $d}}`, memory},
		{`{{$l := list}}{{range 9999999999}}{{$l = list $l}}{{end}}`, steps},

		{texts + `{{range 10000}}{{if eq $a $b}}{{end}}{{end}}`, steps},
		{texts + `{{range 10000}}{{$_ := index $.Values $a}}{{end}}`, steps},
		{`{{$d := split "" (repeat 10000 "a")}}{{range 10000}}{{range $d}}{{break}}{{end}}{{end}}`, steps},
	} {
		set, err := testDialect().Parse(limits, Source{"t", c.text})
		if err == nil {
			_, err = set.Start(t.Context(), limits, nil).Execute("t", dict{"Values": values{}})
		}
		if limit, _ := errors.AsType[LimitError](err); !strings.Contains(string(limit), c.want) {
			t.Errorf("%.100s: got %.200v, want %q", c.text, err, c.want)
		}
	}
}
