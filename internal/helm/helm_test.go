package helm_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func versions() []helm.Version { return []helm.Version{helm.Helm4, helm.Helm3} }

// bench loads charts and values into one Set.
type bench struct {
	testing.TB
	*helm.Loader
}

func newBench(t testing.TB) bench { return bench{t, &helm.Loader{Files: new(source.Set)}} }

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(diag.Resolve(b.Files, err))
	}
}

func (b bench) release(version helm.Version, supplied string) helm.Release {
	b.Helper()
	file, err := yamlread.Decode(b.Files, "supplied.yaml", []byte(supplied))
	b.must(err)
	read, err := version.ReadValues(file, new(diag.Reporter))
	b.must(err)
	return helm.Release{Name: "demo", Namespace: "shop", Values: read, APIVersions: []string{"monitoring.coreos.com/v1"}, Repeatable: true}
}

// objects returns the JSON of each object, as Kubernetes reads it.
func (b bench) objects(fsys fs.FS, version helm.Version, release helm.Release) ([]string, error) {
	files, err := new(chartfiles.Reader).Folder(fsys)
	if err != nil {
		return nil, err
	}
	chart, err := b.Load(helm.Source{Files: files}, version)
	if err != nil {
		return nil, err
	}
	rendering, err := chart.Render(b.Context(), release)
	if err != nil {
		return nil, err
	}
	crds, err := chart.CRDs(b.Context(), release.Values)
	var texts []string
	for _, object := range slices.Concat(crds, rendering.Objects) {
		texts = append(texts, b.json(object.Root))
	}
	return texts, err
}

func (b bench) json(root *yaml.Node) string {
	b.Helper()
	read, err := yamlread.AsYAML11(root, new(diag.Reporter))
	b.must(err)
	text, err := emit.JSON(nil, read)
	b.must(err)
	return string(text)
}

// Each testdata/NAME.txtar holds files of values for the chart testdata/charts/NAME, and in the file want what comes of
// each, and of none. To keep that short, an object is written out only where it first appears.
func TestCharts(t *testing.T) {
	yamltest.Golden(t, func(t *testing.T, inputs map[string]string, _ bool) string {
		var out strings.Builder
		isWritten := map[string]bool{}
		eachCase(t, inputs, func(dir, name, supplied string) {
			for _, version := range versions() {
				b := newBench(t)
				objects, err := b.objects(os.DirFS(dir), version, b.release(version, supplied))
				fmt.Fprintf(&out, "# %s, Helm %d: %d objects\n", name, version, len(objects))
				for _, text := range append(objects, yamltest.Messages(b.Files, new(diag.Reporter), err)) {
					if text != "" && !isWritten[text] {
						fmt.Fprintln(&out, strings.TrimSpace(strings.TrimPrefix(text, `{"apiVersion":"v1",`)))
					}
					isWritten[text] = true
				}
			}
		})
		return out.String()
	})
}

func eachCase(t *testing.T, inputs map[string]string, visit func(dir, name, supplied string)) {
	dir := filepath.Join("testdata", "charts", strings.TrimSuffix(filepath.Base(t.Name()), ".txtar"))
	visit(dir, "defaults", "")
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if name != "want" {
			visit(dir, name, inputs[name])
		}
	}
}

func eachPeer(t *testing.T, test func(t *testing.T, program string, version helm.Version)) {
	t.Run("helm4", func(t *testing.T) {
		t.Parallel()
		test(t, peer.Require(t, "helm"), helm.Helm4)
	})
	t.Run("helm3", func(t *testing.T) {
		t.Parallel()
		test(t, peer.RequireHelm3(t), helm.Helm3)
	})
}

// compareWithPeer holds the objects and their order to those of helm template, or the failure to its failure.
func (b bench) compareWithPeer(program string, version helm.Version, dir, supplied string, release helm.Release, flags ...string) {
	b.Helper()
	command := exec.CommandContext(b.Context(), program, append([]string{
		"template", "demo", dir, "--namespace=shop", "--include-crds", "--values=-",
		"--kube-version=" + helm.DefaultKubeVersion, "--api-versions=monitoring.coreos.com/v1",
	}, flags...)...)
	var complaint bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(supplied), &complaint
	printed, wantErr := command.Output()
	got, err := b.objects(os.DirFS(dir), version, release)
	if (err == nil) != (wantErr == nil) {
		b.Errorf("%s with %s %v: got the error %v, and helm says %s", dir, supplied, flags, err, &complaint)
	}
	if err != nil || wantErr != nil {
		return
	}
	var want []string
	for _, document := range regexp.MustCompile(`(?m)^---`).Split(string(printed), -1) {
		text, err := sigsyaml.YAMLToJSON([]byte(document))
		b.must(err)
		if string(text) != "null" {
			want = append(want, string(text))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		b.Errorf("%s with %s %v:\n%s", dir, supplied, flags, diff)
	}
}

func TestChartsAgreeWithHelm(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	eachPeer(t, func(t *testing.T, program string, version helm.Version) {
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				archive, err := txtar.ParseFile(path)
				b := newBench(t)
				b.must(err)
				inputs := map[string]string{}
				for _, f := range archive.Files {
					inputs[f.Name] = string(f.Data)
				}
				eachCase(t, inputs, func(dir, _, supplied string) {
					release := b.release(version, supplied)
					release.Repeatable = false
					b.compareWithPeer(program, version, dir, supplied, release)
				})
			})
		}
	})
}

// chart loads one from a txtar archive. Each folder gets a Chart.yaml if it has none.
func (b bench) chart(archive string) *helm.Chart {
	b.Helper()
	files := chartfiles.Files{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		files[f.Name] = f.Data
		if dir, _, isTemplate := strings.Cut(f.Name, "templates/"); isTemplate && files[dir+"Chart.yaml"] == nil {
			files[dir+"Chart.yaml"] = []byte("{apiVersion: v2, version: 1.0.0, name: " + filepath.Base("shop/"+dir) + "}")
		}
	}
	chart, err := b.Load(helm.Source{Files: files}, helm.Helm4)
	b.must(err)
	return chart
}

func (b bench) render(chart *helm.Chart, release helm.Release) *helm.Rendering {
	b.Helper()
	rendering, err := chart.Render(b.Context(), release)
	b.must(err)
	return rendering
}

func TestReleasesShareAChartAndNothingElse(t *testing.T) {
	b := newBench(t)
	chart := b.chart(`-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, annotations: {a: b}, dependencies: [{name: db, version: 1.x, alias: store}]}
-- values.yaml --
map: {list: [{seen: ""}]}
-- values.schema.json --
{"required": ["own"]}
-- file.txt --
-- charts/db/templates/a.yaml --
-- templates/a.yaml --
{{ $item := first .Values.map.list }}
{{ $_ := set $item "seen" (print $item.seen .Values.own) }}
{{ $_ := set .Values.store "seen" (print (.Values.store.seen | default "") .Values.own) }}
{{ $_ := merge (dict "a" .Chart.Annotations) (dict "a" (split "," .Values.own)) }}
seen: {{ $item.seen }} {{ .Values.store.seen }} {{ .Chart.Annotations._0 }}
`)
	var running sync.WaitGroup
	for i := range 16 {
		release := b.release(helm.Helm4, fmt.Sprint("own: r", i))
		running.Go(func() {
			rendering, err := chart.Render(t.Context(), release)
			if want := fmt.Sprintf(`{"seen":"r%[1]d r%[1]d r%[1]d"}`, i); err != nil || b.json(rendering.Objects[0].Root) != want {
				t.Errorf("release %d sees another's values, or fails: %v", i, err)
			}
		})
	}
	running.Wait()
}

func TestErrorsNameTheTemplateAndItsLine(t *testing.T) {
	const helpers = "-- templates/_h.tpl --\n{{ define \"port\" }}\n{{ required \"give a port\" .Values.port }}{{ end }}\n-- templates/a.yaml --\n"
	for template, want := range map[string]string{
		"a: 1\nb: {{ include \"port\" . }}":                  "templates/_h.tpl:2: error: give a port\n  templates/a.yaml:2: it is called from here",
		"\n{{ tpl `{{ .a.b }}` . }}":                         "templates/a.yaml:2: error: in a text given to tpl, at <.a.b>: nil pointer",
		"\n\n{{ env \"HOME\" }}":                             `templates/a.yaml:3: error: function "env" not defined`,
		"{{ range 3 }}\na{{ . }}: 1\n{{ end }}\nb: [\nc: 1:": "templates/a.yaml:5: error: in what this template prints, on line",
		"\nmetadata:\n  name: {{ list 1 }}":                  "a.yaml:3: error: in what this template prints, on line 3: expected a string",

		`{{ repeat 9000000000 "ab" | len }}`:                                            "templates/a.yaml:1: error: the template needs more than",
		`{{ $d := dict }}{{ $_ := set $d "a" $d }}{{ toYaml $d }}`:                      "holds itself",
		`{{ $d := dict }}{{ $_ := set $d "a" $d }}{{ deepCopy $d }}`:                    "holds itself",
		`{{ $l := list 1 }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}`: "needs more than",
		`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`:               "include each other",
		`{{ .Files.Glob (repeat 12 "{a,b}") }}`:                                         "too long to match",
	} {
		b := newBench(t)
		_, err := b.chart(helpers+template).Render(t.Context(), b.release(helm.Helm4, ""))
		if got := yamltest.Messages(b.Files, new(diag.Reporter), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

func TestImportsThatRunAwayMeetALimit(t *testing.T) {
	b := newBench(t)
	chart := b.chart(`-- Chart.yaml --
name: shop
version: 1.0.0
dependencies: [{name: db, version: 1.x, import-values: [{child: a.b, parent: p}, {child: a, parent: p.q}]}]
-- charts/db/values.yaml --
a: {b: {c: 1}}
-- charts/db/templates/a.yaml --
`)
	if _, err := chart.Render(t.Context(), b.release(helm.Helm4, "")); !strings.Contains(fmt.Sprint(err), "come to more than") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingStopsARelease(t *testing.T) {
	b := newBench(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := b.chart("-- templates/a.yaml --\n{{ range 99999999999 }}{{ end }}").Render(ctx, b.release(helm.Helm4, ""))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestASchemaAtAURLIsAGap(t *testing.T) {
	b := newBench(t)
	chart := b.chart("-- templates/a.yaml --\n-- values.schema.json --\n" + `{"properties": {"a": {"$ref": "https://a.example/s.json"}}}`)
	if gaps := b.render(chart, b.release(helm.Helm4, "b: 1")).SchemaGaps; gaps != nil {
		t.Errorf("without the value: got %v", gaps)
	}
	if gaps := b.render(chart, b.release(helm.Helm4, "a: 1")).SchemaGaps; len(gaps) != 1 || gaps[0].URL != "https://a.example/s.json" {
		t.Errorf("with the value: got %v", gaps)
	}
}

func TestVersionAndDefaultsCanBeReplaced(t *testing.T) {
	b := newBench(t)
	chart := b.chart("-- values.yaml --\n{a: 1, b: 1}\n-- templates/a.yaml --\nv: {{ .Chart.Version }} {{ .Values }}")
	edited := chart.WithVersion("1.0.0+abc").WithDefaults(b.release(helm.Helm4, "a: 2").Values)
	for c, want := range map[*helm.Chart]string{edited: `{"v":"1.0.0+abc map[a:2]"}`, chart: `{"v":"1.0.0 map[a:1 b:1]"}`} {
		if got := b.json(b.render(c, b.release(helm.Helm4, "")).Objects[0].Root); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnOutlinedCRDKeepsItsTextAndItsPlaces(t *testing.T) {
	archive := "-- templates/crd.yaml --\n{{- if true }}\n{{/* a line */}}\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" +
		"metadata:\n  name: {{ .Release.Name }}\nspec:\n  versions:\n" + strings.Repeat("  - name: v1\n    served: true\n", 400) + "{{- end }}\n"
	whole, outlined := newBench(t), newBench(t)
	outlined.Outlines = new(outline.Reader)
	want := whole.render(whole.chart(archive), whole.release(helm.Helm4, "")).Objects[0].Root
	root := outlined.render(outlined.chart(archive), outlined.release(helm.Helm4, "")).Objects[0].Root
	if !outline.Is(root) {
		t.Fatal("it is no outline")
	}
	got := outline.RestOf(root).Whole(root)
	second := outlined.Files.Locate(source.Of(node.Get(got, "spec", "versions").Content[1]))
	if outlined.json(got) != whole.json(want) || second.File != "templates/crd.yaml" || second.Line != 11 {
		t.Errorf("the text differs, or the second version is at %s", second)
	}
}

// BenchmarkRelease renders one of many releases of a chart.
func BenchmarkRelease(b *testing.B) {
	on := newBench(b)
	files, err := new(chartfiles.Reader).Folder(os.DirFS("testdata/charts/dependencies"))
	on.must(err)
	chart, err := on.Load(helm.Source{Files: files}, helm.Helm4)
	on.must(err)
	release := on.release(helm.Helm4, "second: {enabled: true}")
	for b.Loop() {
		on.render(chart, release)
	}
}
