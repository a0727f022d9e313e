package yamlpath

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

func TestParseTakesEverySpelling(t *testing.T) {
	for want, spellings := range map[string][]string{
		"":                           nil,
		"a.[name=x].b":               {"a[name=x].b", `.a[name="x"].b`, "a['name'='x'].b"},
		"a.0.b":                      {"a[0].b", "a.[0].b", "/a/0/b"},
		"a.0.1":                      {"a[0][1]"},
		"labels.[a.io/name]":         {`labels.a\.io/name`, "labels['a.io/name']", `labels["a.io/name"]`, "/labels/a.io~1name"},
		"p.[port=53,protocol=UDP]":   {`p[port=53,protocol="UDP"]`},
		"args.[=--with=a,b]":         {"args[=--with=a,b]"},
		"data.[servers[0].url]":      {"/data/servers[0].url"},
		`data.["a.b=c"]`:             {"/data/a.b=c"},
		`data.["a\nb"]`:              {"/data/a\nb"},
		"data.a b.8080.x=y.~1.[].-":  {"/data/a b/8080/x=y/~01//-"},
		"[/healthz].get./not/at/top": {"/~1healthz/get/~1not~1at~1top"},
	} {
		for _, text := range append(spellings, want) {
			if path, err := Parse(text); err != nil || path.String() != want {
				t.Errorf("Parse(%q) = %s, %v, want %s", text, path, err, want)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{
		".", "a..b", "a.", "a[", "a[b", "a[b=c", "a[0]b", `a["b]`, "a['b]", `a["b"c]`, `a[b="c"d]`, `a[b="c",d]`, `a["\q"]`,
	} {
		if path, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %s, want an error", text, path)
		}
	}
}

func oddText(r *rand.Rand) string {
	pieces := []string{"a", "b", "0", "12", ".", "[", "]", "=", ",", `"`, "'", " ", `\`, "/", "~", "-", "*", "\n", "\x1b", "é", "\xff"}
	var b strings.Builder
	for range r.IntN(5) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestPrintedPathsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	same := func(a, b Step) bool { return a.Key == b.Key && slices.Equal(a.Selector, b.Selector) }
	for range 20000 {
		var path, keys Path
		for range 1 + r.IntN(4) {
			keys = keys.Key(oddText(r))
			step := keys[len(keys)-1]
			for range r.IntN(6) - 2 {
				step = Step{Selector: append(step.Selector, Field{oddText(r), oddText(r)})}
			}
			path = append(path, step)
		}
		if got, err := Parse(path.String()); err != nil || !slices.EqualFunc(got, path, same) || !isPrintable(path.String()) {
			t.Fatalf("%#v prints as %s, which reads as %#v, %v", path, path, got, err)
		}
		if got, err := Parse(keys.Pointer()); err != nil || !slices.EqualFunc(got, keys, same) {
			t.Fatalf("%#v prints as %s, which reads as %#v, %v", keys, keys.Pointer(), got, err)
		}
	}
}

const sample = `{m: {"0": zero}, s: text, none: null, l: [x, y], ports: [{port: 53, protocol: UDP, v: u}, {port: 53, v: t}]}`

func mustParse(t *testing.T, text string) (Path, *yaml.Node) {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(sample), &document); err != nil {
		t.Fatal(err)
	}
	path, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return path, document.Content[0]
}

func TestGet(t *testing.T) {
	for text, want := range map[string]string{
		"m.0": "zero", "l.0": "x", "l.-": "y", "l[=y]": "y",
		"ports[port=53].v": "u", "ports[port=53,protocol=TCP].v": "t", "ports[port=53,protocol=UDP].v": "u",
		"ports[port=53,protocol=SCTP].v": "", "l.2": "", "l.x": "", "l[]": "", "s.x": "", "none.x": "", "m[a=b]": "",
	} {
		if path, root := mustParse(t, text); node.Raw(path.Get(root)) != want {
			t.Errorf("%s is %q, want %q", text, node.Raw(path.Get(root)), want)
		}
	}
}

func TestWith(t *testing.T) {
	for text, want := range map[string]string{
		"m.0":                `m: {"0": V}`,
		"m.8080.a":           `m: {"0": zero, "8080": {a: V}}`,
		"none[0].a":          "none: [{a: V}]",
		"l.1":                "l: [x, V]",
		"l.2":                "l: [x, y, V]",
		"/l/-":               "l: [x, y, V]",
		"ports.-.v":          "{port: 53, v: V}]",
		"ports[port=80].v":   "{port: 53, v: t}, {port: 80, v: V}]",
		"env[name=A].value":  "env: [{name: A, value: V}]",
		"l.3":                "cannot set l.3: l is a list of length 2",
		"absent[1]":          "cannot set absent.1: absent is a list of length 0",
		"s.x":                "cannot set s.x: s is a string",
		"[name=x].something": "cannot set [name=x].something: the object is a map",
	} {
		path, root := mustParse(t, text)
		before, _ := yaml.Marshal(root)
		var got []byte
		if edited, err := path.With(root, node.String(source.Pos{}, "V")); err != nil {
			got = []byte(err.Error())
		} else if got, _ = yaml.Marshal(edited); node.Raw(path.Get(edited)) != "V" {
			t.Errorf("%s does not read back in %s", text, got)
		}
		if after, _ := yaml.Marshal(root); !strings.Contains(string(got), want) || string(after) != string(before) {
			t.Errorf("%s gives %s, want %s, and leaves the original as %s", text, got, want, after)
		}
	}
}
