package gotemplate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"
	"testing"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kply/kply/internal/testing/yamltest"
)

func ample() Limits { return Limits{Work: 1e10, Memory: 1 << 30} }

func execute(ctx context.Context, d Dialect, data any, sources ...Source) (string, error) {
	set, err := d.Parse(ample(), sources...)
	if err != nil {
		return "", err
	}
	return set.Start(ctx, ample(), nil).Execute(sources[0].Name, data)
}

func TestResultsAreThoseOfTextTemplate(t *testing.T) {
	data := func() dict {
		return dict{
			"null": nil, "n": 2, "s": "text", "list": []any{1, nil, "a"}, "map": dict{"b": 1, "a": nil, "YAML": "a key"},
			"time": time.Unix(0, 0).UTC(), "values": values{"k": "v"}, "typed": map[string]string{"k": "v"},
		}
	}
	for _, text := range []string{
		`{{.null}} {{.absent}} {{.list}} {{.map}} {{.time}} {{.typed.absent}} {{1.5}} {{"a"}} {{.null.below}}`,
		`{{.null}} {{.list}} {{.map}} {{.time}} {{1.5}} {{$x := .null}}{{$x}} {{(.map).b}} {{default .n .null}}`,
		`{{range $i, $v := .list}}{{$i}}={{$v}} {{end}}{{range .null}}a{{else}}b{{end}}{{range $k, $v := .map}}{{$k}}{{end}}`,
		`{{$i := 0}}{{range $i = 5}}{{if eq $i 1}}{{continue}}{{else if gt $i $.n}}{{break}}{{end}}{{$i}}{{end}}{{$i}}`,
		`{{range .absent}}a{{end}}`, `{{range .s}}{{end}}`, `{{range .time}}{{end}}`,
		`{{eq .null .null}} {{eq .map .null}} {{.n | lt .n}} {{eq .s "a" .s}} {{ne .null nil}} {{eq (len .s) (len .list)}}`,
		`{{eq .absent .s}}`, `{{eq .map .map}}`, `{{lt .s .n}}`,
		`{{index .map .s}} {{index .list .n}} {{"b" | index .map}} {{index .map}} {{slice .list 1}}`,
		`{{.time.Format "2006"}} {{.s | .time.Format}} {{(.time.AddDate .n 0 0).Year}} {{(semver "1.2.3").Compare (semver "1.0.0")}}`,
		`{{.values.YAML}} {{$.values.YAML}} {{(.values).YAML | len}} {{.map.YAML}} {{with .values}}{{.YAML}}{{end}}`,
		`{{.s .n}}`, `{{1 | .s}}`, `{{upper .n}}`, `{{upper .null}}`, `{{indent 1}}`, `{{and .null (fail "no")}} {{or .s (fail "no")}}`,
		`{{define "a"}}[{{.}}]{{end}}{{template "a" .n}}{{template "a"}}{{block "b" .s}}{{.}}{{end}}`, `{{template "absent"}}`,
		`{{printf "%5d %s %v" 1 .s .null}} {{print 1 2}} {{println}} {{html "<"}} {{js "'"}} {{urlquery " " .null}}`,
		`{{regexMatch "(" "a"}} {{regexFind "t." .s}} {{regexFindAll "t" .s 1}} {{regexFindAll "z" .s -1 | toJson}} {{regexSplit "x" .s -1}}`,
		`{{regexReplaceAll "(t)" .s "$1$1"}} {{mustRegexReplaceAllLiteral "t" .s "$1"}}`, `{{mustRegexMatch "(" "a"}}`, `{{regexFind "(" "a"}}`,
		`{{regexReplaceAll "\\s+|\\b" (repeat 5000 "a  é") "-" | sha1sum}} {{regexSplit "" (repeat 5000 "é") -1 | len}}`,
		`{{untilStep 0 10 9223372036854775807}} {{untilStep 0 99999999999 -1}} {{seq 3 -1 1}} {{seq}} {{until -2}} {{repeat 99999999999 ""}}`,
		`{{$_ := set .map "me" .map}}{{$_ := merge (dict) .}}{{hasKey .map.me.me "b"}} {{kindOf .map}} {{len (append .list .map)}}`,
		`{{unset .map "b"}} {{merge .null .map}} {{set .null "a" 1}}`, `{{unset .map "b"}} {{merge .null .map}} {{merge .null .null}}`,
	} {
		for _, missingKey := range []string{"default", "zero", "error"} {
			var want strings.Builder
			plain := template.Must(template.New("t").Option("missingkey=" + missingKey).Funcs(sprig.TxtFuncMap()).Parse(text))
			wantErr := plain.Execute(&want, data())
			dialect := testDialect()
			dialect.MissingKey = missingKey
			got, err := execute(t.Context(), dialect, data(), Source{"t", text})
			if (err != nil) != (wantErr != nil) || err == nil && got != want.String() {
				t.Errorf("%s with missingkey=%s:\n got %q, %v\nwant %q, %v", text, missingKey, got, err, want.String(), wantErr)
			}
		}
	}
}

func TestMergeAgreesWithSprig(t *testing.T) {
	type record struct{ A, B string }
	// build makes a value from a list of choices, so that each side gets a copy of its own.
	var build func(choices *[]int, depth int) any
	build = func(choices *[]int, depth int) any {
		if len(*choices) == 0 {
			return 1
		}
		choice := (*choices)[0]
		*choices = (*choices)[1:]
		leaves := []any{
			nil, "", "a", 0, 2.5, false, true, []any{}, []any{1}, []string{"s"}, dict{}, dict(nil), values{},
			map[string]string{"a": "s"}, record{A: "a"}, &record{B: "b"},
		}
		if depth > 0 && (choice < len(leaves) || depth > 3) {
			return leaves[choice%len(leaves)]
		}
		d := dict{}
		for _, key := range []string{"a", "b", "c"}[choice%2 : 2+choice%3/2] {
			d[key] = build(choices, depth+1)
		}
		if depth > 0 && choice%5 == 0 {
			return values(d)
		}
		return d
	}
	yamltest.Check(t, 1000, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"}).Draw(t, "function")
		choices := rapid.SliceOfN(rapid.IntRange(0, 27), 30, 30).Draw(t, "choices")
		data := func() dict {
			rest := choices
			return dict{"a": build(&rest, 0), "b": build(&rest, 0), "c": build(&rest, 0)}
		}
		text := `{{` + name + ` .a .b .c | kindOf}}`
		want, got := data(), data()
		var wantKind strings.Builder
		wantErr := template.Must(template.New("t").Funcs(sprig.TxtFuncMap()).Parse(text)).Execute(&wantKind, want)
		kind, err := execute(t.Context(), testDialect(), got, Source{"t", text})
		// How far a merge gets before it fails depends on the order of a map.
		failed, wantFailure := err != nil || kind != "map", wantErr != nil || wantKind.String() != "map"
		if failed != wantFailure || !failed && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v, of %#v\n%s", err, wantErr, data(), cmp.Diff(want, got))
		}
	})
}

func TestErrorsHaveAPlace(t *testing.T) {
	helpers := Source{
		"chart/_h:1.tpl",
		"\n{{define \"bad\"}}\n{{fail \"no\"}}{{end}}\n{{define \"loop\"}}\n\n{{range 1e0 | int | add 9999999999}}{{end}}{{end}}",
	}
	for text, want := range map[string]Error{
		"\n\n{{if}}":             {Place: Place{"a.yaml", 3}, Message: "missing value for if"},
		"\n{{env \"HOME\"}}":     {Place: Place{"a.yaml", 2}, Message: `function "env" not defined`},
		"\n{{template \"x\"}}":   {Place: Place{"a.yaml", 2}, Message: `template "x" not defined`},
		"\n{{template \"bad\"}}": {Place: Place{helpers.Name, 3}, Message: `at <fail "no">: error calling fail: no`},
		"\n{{include \"loop\" .}}": {
			Place: Place{helpers.Name, 6}, Message: "the template takes too many steps", Callers: []Place{{"a.yaml", 2}},
		},
		"{{tpl \"\\n{{include `bad` .}}\" .}}": {
			Place: Place{helpers.Name, 3}, Message: `at <fail "no">: error calling fail: no`, Callers: []Place{{"tpl", 2}, {"a.yaml", 1}},
		},
	} {
		limits := Limits{Work: 1e6, Memory: 1 << 20}
		set, err := testDialect().Parse(limits, Source{"a.yaml", text}, helpers)
		if err == nil {
			_, err = set.Start(t.Context(), limits, nil).Execute("a.yaml", nil)
		}
		got, ok := errors.AsType[*Error](err)
		if !ok || got.Place != want.Place || got.Message != want.Message || !reflect.DeepEqual(got.Callers, want.Callers) {
			t.Errorf("%q: got %#v, want %#v", text, err, want)
		}
	}
}

func TestDefinitions(t *testing.T) {
	dialect := testDialect()
	dialect.Left, dialect.Right = "<<", ">>"
	got, err := execute(t.Context(), dialect, nil,
		Source{"main", `<<include "a" .>> <<tpl "<<define \"a\">>own<<end>><<include \"b\" .>>" .>> <<template "b">> <<tpl "{{1}}" .>>`},
		Source{"first", `<<define "a">>first<<end>><<define "b">>(<<template "a">>)<<end>>`},
		Source{"second", `<<define "a">>second<<end>><<define "b">> <<end>>`})
	if want := "second (own) (second) {{1}}"; got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestExecutionsShareASetAndNothingElse(t *testing.T) {
	dialect := testDialect()
	dialect.Functions["release"] = Constant(func() string { return "" })
	set, err := dialect.Parse(ample(), Source{"t", `{{define "r"}}{{release}}{{end}}{{range 50}}{{include "r" . | upper}}{{end}}`})
	if err != nil {
		t.Fatal(err)
	}
	spent := make([]Limits, 8)
	var running sync.WaitGroup
	for i := range spent {
		running.Go(func() {
			name := fmt.Sprint(i)
			e := set.Start(t.Context(), ample(), Library{"release": Constant(func() string { return name })})
			if got, err := e.Execute("t", nil); got != strings.Repeat(name, 50) || err != nil {
				t.Errorf("execution %d: got %q, %v", i, got, err)
			}
			spent[i] = e.Spent()
		})
	}
	running.Wait()
	for _, each := range spent {
		if each != spent[0] || each.Work == 0 {
			t.Errorf("the executions have spent %v", spent)
		}
	}
}

func TestCancellingStopsALoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	dialect := Dialect{Functions: Library{"cancel": Constant(func() string { cancel(); return "" })}}
	if _, err := execute(ctx, dialect, nil, Source{"t", `{{range 1000}}{{cancel}}{{end}}`}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkOverhead runs a template in the manner of a chart's, with and without bounds.
func BenchmarkOverhead(b *testing.B) {
	const text = `{{define "name"}}{{printf "%s-%s" .release .name | trunc 63 | trimSuffix "-"}}{{end}}
{{range $i := 50}}name: {{template "name" $}}{{range $k, $v := $.labels}}
  {{$k}}: {{$v | quote}}{{end}}{{if and $.name (not (hasKey $ "off"))}}{{$.name | default "x" | nindent 4}}{{end}}{{end}}`
	data := dict{"release": "demo", "name": "web", "labels": dict{"a": "b", "c": "d"}}
	b.Run("plain", func(b *testing.B) {
		plain := template.Must(template.New("t").Funcs(sprig.TxtFuncMap()).Parse(text))
		for b.Loop() {
			if err := plain.Execute(io.Discard, data); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bounded", func(b *testing.B) {
		set, err := testDialect().Parse(ample(), Source{"t", text})
		for b.Loop() && err == nil {
			_, err = set.Start(b.Context(), ample(), nil).Execute("t", data)
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}
