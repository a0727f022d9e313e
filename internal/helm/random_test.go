package helm_test

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/yaml/node"
)

var randomCharts = flag.Int("charts", 30, "how many random charts to compare with each helm")

type dict = map[string]any

// generator makes charts whose few keys collide: nulls, globals, conditions, tags, aliases and imports.
type generator struct {
	*rand.Rand
	bench
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) table(depth int, subcharts ...string) dict {
	table := dict{}
	for range g.IntN(5) {
		switch key := pick(g, append(subcharts, "a", "b", "a", "global", "enabled", "tags", "exports")...); {
		case key == "enabled":
			table[key] = pick[any](g, true, false, nil)
		case key == "tags":
			table[key] = dict{pick(g, "t", "u"): pick(g, true, false)}
		case depth > 0 && (len(key) > 1 || g.IntN(2) == 0):
			table[key] = g.table(depth-1, subcharts...)
		case len(key) == 1:
			table[key] = pick[any](g, nil, nil, 1, "s", true, []any{nil, dict{"a": nil}})
		}
	}
	return table
}

func (g generator) dependency(name, alias string) dict {
	d := dict{"name": name, "alias": alias, "version": pick(g, "1.x", "1.x", "1.x", "1.x", "2.0.0")}
	if alias == "" {
		alias = name
	}
	d["condition"] = pick(g, "", "", alias+".enabled", "global.enabled", "a.enabled,"+alias+".enabled")
	d["tags"] = pick(g, nil, nil, []string{"t"}, []string{"t", "u"})
	d["import-values"] = pick(g, nil, nil, []any{"a"}, []any{dict{"child": pick(g, "a", "a.b"), "parent": pick(g, ".", "b", "a.b")}})
	return d
}

func (g generator) write(path string, content any) {
	text, isText := content.(string)
	if !isText {
		data, err := json.Marshal(content)
		g.must(err)
		text = string(data)
	}
	g.must(os.MkdirAll(filepath.Dir(path), 0o755))
	g.must(os.WriteFile(path, []byte(text), 0o644))
}

func subchartKeys() []string { return []string{"db", "db1", "db2", "lib", "lib1"} }

func (g generator) chart(dir string, below ...string) {
	var dependencies []dict
	if len(below) > 0 {
		name := below[0]
		g.chart(filepath.Join(dir, "charts", name), below[1:]...)
		for _, alias := range pick(g, nil, []string{""}, []string{""}, []string{name + "1"}, []string{name + "1", name + "2"}) {
			dependencies = append(dependencies, g.dependency(name, alias))
		}
	}
	g.write(dir+"/Chart.yaml", dict{"apiVersion": "v2", "name": filepath.Base(dir), "version": "1.0.0", "dependencies": dependencies})
	g.write(dir+"/values.yaml", g.table(3, subchartKeys()...))
	g.write(dir+"/templates/a.yaml", "name: {{ .Template.Name }}\nvalues: {{ toJson .Values }}\n"+
		"listed: [{{ range .Chart.Dependencies }}{{ .Name }},{{ end }}]")
}

func TestRandomChartsAgreeWithHelm(t *testing.T) {
	eachPeer(t, func(t *testing.T, program string, version helm.Version) {
		for seed := range *randomCharts {
			g := generator{rand.New(rand.NewPCG(uint64(seed), 1)), newBench(t)}
			dir := filepath.Join(t.TempDir(), "top")
			g.chart(dir, "db", "lib")
			supplied, err := json.Marshal(g.table(4, subchartKeys()...))
			g.must(err)
			g.compareWithPeer(program, version, dir, string(supplied), g.release(version, string(supplied)))
		}
	})
}

func TestSetAgreesWithHelm(t *testing.T) {
	const supplied = "{map: {a: 1}, list: [1, {a: 1}], word: a}"
	eachPeer(t, func(t *testing.T, program string, version helm.Version) {
		g := generator{bench: newBench(t)}
		dir := t.TempDir()
		g.write(dir+"/Chart.yaml", dict{"name": "top", "version": "1.0.0"})
		g.write(dir+"/templates/a.yaml", `values: {{ printf "%#v" .Values.AsMap | quote }}`)
		for _, assignment := range []string{
			`a=1000000,b=007,c=TRUE,d=null,e=,f=1.5,g=-3`, `map.b.c=x\,y,map.a\.b={1,x}`, `list[3]=x,list[1].b=2,new[1][1]=z`,
			`list[0].a=1`, `word.a=1`, `map[0]=1`, `a={1`, `a=1,b`, `a[-1]=1`,
		} {
			for syntax, flag := range map[values.Syntax]string{values.Typed: "--set=", values.Strings: "--set-string="} {
				release := g.release(version, supplied)
				path, text, _ := strings.Cut(assignment, "=")
				if release.Values.Set(values.Setting{Path: path, Text: text, Syntax: syntax}) != nil {
					release.Name = "" // So it fails, as helm must.
				}
				g.compareWithPeer(program, version, dir, supplied, release, flag+assignment)
			}
		}
	})
}

func (g generator) data(depth int) any {
	switch choice := g.IntN(5); {
	case depth > 0 && choice == 0:
		return []any{g.data(depth - 1), g.data(depth - 1)}[:g.IntN(3)]
	case depth > 0 && choice < 3:
		m := dict{}
		for range g.IntN(4) {
			m[g.text()] = g.data(depth - 1)
		}
		return m
	}
	return pick[any](g, nil, true, 0.0, -1.5, 1e6, 1e21, 1e-7, 123456789012345678.0, int64(1)<<60, g.text(), g.text(), g.text(), g.text())
}

func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(4) {
		text.WriteString(pick(g, "a", "y", "No", "1", "0x1", ".", " ", "\n", "\t", "\r", ":", "#", "-", "<<", "'", `"`, "é", "\u2028", "\u0085",
			"\x7f", "\xff", "null", "2001-01-01", strings.Repeat("a long line ", 8)))
	}
	return text.String()
}

// The templates get kply's printer and reader in place of the library's.
func TestToYamlAndFromYamlAgreeWithTheLibrary(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2)), newBench(t)}
	chart := g.bench.chart("-- templates/a.yaml --\ntext: {{ toYaml .Values.v | b64enc | quote }}\n" +
		"read: {{ toYaml .Values | fromYaml | toJson | b64enc | quote }}")
	for range 3000 {
		data := g.data(3)
		release := helm.Release{Name: "demo", Values: values.Map{"v": {Data: data}}}
		got := g.render(chart, release).Objects[0].Root

		text, _ := sigsyaml.Marshal(data)
		whole, _ := sigsyaml.Marshal(dict{"v": data})
		read := dict{}
		if err := sigsyaml.Unmarshal([]byte(strings.TrimSuffix(string(whole), "\n")), &read); err != nil {
			read["Error"] = err.Error()
		}
		readText, err := json.Marshal(read)
		g.must(err)
		encode := base64.StdEncoding.EncodeToString
		if node.Text(got, "text") != encode([]byte(strings.TrimSuffix(string(text), "\n"))) || node.Text(got, "read") != encode(readText) {
			t.Fatalf("%#v: got %s, want %q and %s", data, g.json(got), text, readText)
		}
	}
}
