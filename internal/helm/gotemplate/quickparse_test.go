package gotemplate

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"text/template/parse"
)

// checkQuickParser reports whether it has accepted a text, which must then have the trees that text/template gives it.
func checkQuickParser(t *testing.T, text string) bool {
	t.Helper()
	got := parseQuickly(text)
	if got == nil {
		return false
	}
	want, err := Dialect{}.parseByLibrary(text)
	if err != nil {
		t.Fatalf("%q is accepted, but %v", text, err)
	}
	for name, root := range want {
		if len(got) != len(want) || got[name] == nil || !isSameTree(text, reflect.ValueOf(got[name]), reflect.ValueOf(root)) {
			t.Fatalf("%q has another tree for %q", text, name)
		}
	}
	return true
}

// isSameTree compares of a place only its line, and not that of a list.
func isSameTree(text string, a, b reflect.Value) bool {
	a, b = followed(a), followed(b)
	switch {
	case a.Type() != b.Type():
		return false
	case a.Type() == reflect.TypeFor[parse.Pos]():
		return lineAt(text, parse.Pos(a.Int())) == lineAt(text, parse.Pos(b.Int()))
	case a.Kind() == reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = isSameTree(text, a.Index(i), b.Index(i))
		}
		return same
	case a.Kind() != reflect.Struct:
		return a.Equal(b)
	}
	for field, value := range a.Fields() {
		isUnused := field.Name == "tr" || field.Name == "Line" || field.Name == "Pos" && a.Type() == reflect.TypeFor[parse.ListNode]()
		if !isUnused && !isSameTree(text, value, b.FieldByIndex(field.Index)) {
			return false
		}
	}
	return true
}

const chartLike = `{{- /* a
comment */ -}}
{{ define "a" }}{{ $x := . }} a {{ $x.b.c }}{{ end -}}
text {{ $v := list 1 -2 1.5 3.0 "a\"}}" ` + "`b\r\n\\`" + ` true nil | first }}
{{- range $i, $e := .Values.list }}{{ if not $e }}{{ continue }}{{ else if eq $i 2 }}{{ break }}{{ else }}{{ $v = (get $ "a").b.c }}{{ end }}
{{ else }}none{{ end }}
{{ with $w := .a }}{{ template "a" $w }}{{ else with .b }}{{template "a"}}{{ end }}
{{ now.Year|printf "%d"
   | upper -}}
{{$v}}{{(.)}} `

func TestQuickParserAgreesWithTextTemplate(t *testing.T) {
	if !checkQuickParser(t, chartLike) {
		t.Fatal("ordinary syntax is declined")
	}
	pieces := strings.Split(`{{~}}~{{- ~ -}}~-~ ~`+
		"\n~`"+`~"~'~(~)~|~.~$~$v~$u~,~:=~=~:~/*~*/~0~1~.5~e~x~_~é~\~}~if ~else~end~with ~range ~nil~block `+
		`~{{end}}~{{else}}~{{break}}~{{define "a"}}~{{define "b"}}{{end}}~{{if 1}}~{{else if 1}}~{{else with 1}}~template ~+`, "~")
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range 6000 {
		text := chartLike
		for range 1 + random.IntN(2) {
			at := random.IntN(len(text))
			piece := pieces[random.IntN(len(pieces))]
			if random.IntN(4) == 0 {
				piece = ""
			}
			text = text[:at] + piece + text[min(at+random.IntN(3), len(text)):]
		}
		if checkQuickParser(t, text) {
			accepted++
		}
	}
	if accepted < 500 {
		t.Errorf("only %d texts were accepted", accepted)
	}
}

func FuzzQuickParser(f *testing.F) {
	for line := range strings.Lines(chartLike) {
		f.Add(line)
	}
	f.Add(chartLike)
	f.Fuzz(func(t *testing.T, text string) { checkQuickParser(t, text) })
}
