package gotemplate

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"
)

type version struct{ Major int }

func (v *version) String() string { return fmt.Sprint("v", v.Major) }

func (v version) Plus(n int64) (int64, error) {
	if n < 0 {
		return 0, errors.New("negative")
	}
	return int64(v.Major) + n, nil
}

type cluster struct {
	Version version
	Names   []string
	None    *version
}

func randomData() dict {
	return dict{
		"a": dict{"a": dict{"a": 1.0}, "b": nil, "s": "x"}, "b": nil, "s": "text", "e": "", "n": 2, "w": int64(2), "f": 2.0, "nan": math.NaN(),
		"t": true, "l": []any{nil, dict{"a": "b"}, 1}, "none": []any(nil), "v": values{"a": dict{}, "s": "y"},
		"m": map[string]string{"s": "z", "k": ""}, "C": &cluster{Version: version{1}, Names: []string{"p", "q"}}, "u": uint8(2),
	}
}

// writer makes templates of few names, so that every kind of value meets every use.
type writer struct{ *rand.Rand }

func (w writer) pick(choices string) string {
	all := strings.Fields(choices)
	return all[w.IntN(len(all))]
}

func (w writer) operand(depth int) string {
	switch choice := w.IntN(10); {
	case choice < 2:
		return w.pick(`0 1 -1 1.0 2.5 0x1 1e1 'a' "a" "s" "" true false nil . $ $x $x $y list`)
	case choice < 4 && depth > 0:
		return "(" + w.pipeline(depth-1) + ")" + strings.Trim(w.pick("_ _ _ .a .s .a.a"), "_")
	}
	return strings.Trim(w.pick("_ _ $ $ $x $y"), "_") + w.pick(`.a .a .a.a .a.b .a.b.c .b .z .z.a .s .s .e .n .w .f .nan .t .l .none .v .v.a .v.z.a .v.YAML
		.m .m.s .m.z .u .C.Version .C.Version.Major .C.Version.String .C.Names .C.None .C.None.Major .Major .String`)
}

func (w writer) pipeline(depth int) string {
	commands := []string{w.operand(depth)}
	if w.IntN(2) == 0 {
		commands = nil
	}
	for len(commands) == 0 || w.IntN(4) == 0 {
		name, arity, _ := strings.Cut(w.pick(`and/2 or/2 not/1 len/1 index/2 index/3 slice/2 eq/2 eq/3 ne/2 lt/2 le/2 gt/2 ge/2 print/2 default/2
			upper/1 trunc/2 hasKey/2 get/2 list/2 dict/2 kindOf/1 typeOf/1 toJson/1 ternary/3 empty/1 quote/1 until/1 first/1 add/2
			$.C.Version.Plus/1 .a/1`), "/")
		count := int(arity[0]-'0') - min(len(commands), 1)
		if w.IntN(20) == 0 {
			count = w.IntN(3)
		}
		for range count {
			name += " " + w.operand(depth)
		}
		commands = append(commands, name)
	}
	return strings.Join(commands, " | ")
}

func (w writer) action(depth int, inLoop bool) string {
	switch choice := w.IntN(12); {
	case choice < 2 && depth > 0:
		return "{{" + w.pick("if with") + " " + w.pipeline(1) + "}}" + w.action(depth-1, inLoop) + "{{else}}" + w.action(depth-1, inLoop) + "{{end}}"
	case choice < 5 && depth > 0:
		declared := strings.Trim(w.pick("_ $x:= $x,$y:= $x_= $x,$y_="), "_")
		over := w.pick("$.l $.a $.m $.v $.C.Names $.n $.w $.none $.b " + strings.ReplaceAll(w.operand(0), " ", ""))
		return "{{range " + strings.ReplaceAll(declared, "_", " ") + " " + over + "}}" + w.action(depth-1, true) + "{{$x}},{{else}}" +
			w.action(depth-1, inLoop) + "{{end}}{{$y}}"
	case choice == 5:
		return "{{$x " + w.pick(":= =") + " " + w.pipeline(1) + "}}{{$x.a}}"
	case choice == 6 && inLoop:
		return "{{" + w.pick("break continue") + "}}"
	case choice == 7:
		return `{{template "show" ` + w.pipeline(1) + "}}"
	}
	return "{{" + w.pipeline(2) + "}}"
}

func TestRandomTemplatesAgreeWithTextTemplate(t *testing.T) {
	w := writer{rand.New(rand.NewPCG(1, 2))}
	dialect := testDialect()
	functions := sprig.TxtFuncMap()
	data := randomData()
	succeeded := 0
	for range 12_000 {
		text := `{{define "show"}}{{.}}{{$.s}}{{end}}{{$x := .a}}{{$y := .b}}` + w.action(2, false)
		dialect.MissingKey = w.pick("zero zero default error")
		var want strings.Builder
		plain, wantErr := template.New("t").Option("missingkey=" + dialect.MissingKey).Funcs(functions).Parse(text)
		if wantErr == nil {
			wantErr = plain.Execute(&want, data)
		}
		got, err := execute(t.Context(), dialect, data, Source{"t", text})
		if (err != nil) != (wantErr != nil) || err == nil && got != want.String() {
			t.Fatalf("%s with missingkey=%s:\n got %q, %v\nwant %q, %v", text, dialect.MissingKey, got, err, want.String(), wantErr)
		}
		if err == nil {
			succeeded++
		}
	}
	if succeeded < 3000 {
		t.Errorf("only %d templates succeeded", succeeded)
	}
}

func TestLineMap(t *testing.T) {
	const text = "{{/* a\ncomment */ -}}\na\n{{- range 2 }}\n  b{{ . }}\n{{- end }}\n  {{- include `c` . | nindent 2 }}\n\n" +
		"{{ template `c` }}d{{ define `c` }}c\nc{{ end }}"
	set, err := testDialect().Parse(ample(), Source{"t", text})
	if err != nil {
		t.Fatal(err)
	}
	output, lineMap, err := set.Start(t.Context(), ample(), nil).ExecuteMapped("t", nil)
	if err != nil || output != "a\n  b0\n  b1\n  c\n  c\n\nc\ncd" {
		t.Fatalf("got %q, %v", output, err)
	}
	if diff := cmp.Diff([]int{3, 5, 5, 7, 7, 8, 9, 9}, lineMap.Lines()); diff != "" {
		t.Error(diff)
	}
}
