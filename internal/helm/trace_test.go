package helm_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// fieldAt follows a path with dots through the first object. With a colon at its end it returns the key.
func fieldAt(r *helm.Rendering, path string) *yaml.Node {
	path, wantsKey := strings.CutSuffix(path, ":")
	n := r.Objects[0].Root
	var key *yaml.Node
	for step := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(step); err == nil {
			n = n.Content[index]
		} else {
			key, n = n.Content[node.Index(n, step)-1], node.Get(n, step)
		}
	}
	if wantsKey {
		return key
	}
	return n
}

func (b bench) describe(places ...source.Pos) string {
	var texts []string
	for _, place := range places {
		at := b.Files.Locate(place)
		texts = append(texts, fmt.Sprintf("%s:%d", at.File, at.Line))
	}
	return strings.Join(texts, ", ")
}

func tracerOf(r *helm.Rendering) *helm.Tracer { return &helm.Tracer{Renderings: []*helm.Rendering{r}} }

const tracedChart = `-- values.yaml --
replicas: 1
limit: 1
image:
  repository: shop/web
  tag: "1.0"
type: ClusterIP
level: info
extra: {enabled: false}
-- charts/db/values.yaml --
port: 5432
-- charts/db/templates/_port.tpl --
{{ define "port" }}{{ .Values.db.port }}{{ end }}
-- templates/z.yaml --
{{ $_ := set .Values "late" (.Values.early | default "") }}
-- templates/a.yaml --
kind: Deployment
{{- if not (has .Values.type (list "ClusterIP" "NodePort")) }}{{ fail "no such type" }}{{ end }}
name: {{ .Release.Name }}
replicas: {{ .Values.replicas }}
other: {{ index .Values "limit" }}
image: {{ values .Values.image | sortAlpha | reverse | join ":" }}
type: {{ get .Values "type" }}
level: {{ get .Values "level" | upper | b64enc | sha1sum }}
port: {{ include "port" . }}
late: {{ .Values.late }}
{{- if .Values.extra.enabled }}
extra: constant
{{- end }}
resources: {{ toYaml .Values.resources | nindent 2 }}
env:
{{- range $name, $value := .Values.env }}
- {name: {{ $name }}, value: {{ $value }}}
{{- end }}
`

const tracedValues = `image: {tag: "2.0"}
type: NodePort
level: debug
early: word
extra: {enabled: true}
resources:
  limts:
    cpu: 1
env:
  HOME: /home
`

func TestOrigin(t *testing.T) {
	b := newBench(t)
	r := b.render(b.chart(tracedChart), b.release(helm.Helm4, tracedValues))
	for path, want := range map[string]string{
		"kind":                "templates/a.yaml:1",
		"name":                "templates/a.yaml:3",
		"replicas":            "values.yaml:1",
		"replicas:":           "templates/a.yaml:4",
		"other":               "values.yaml:2",
		"image":               "values.yaml:4, supplied.yaml:1",
		"type":                "supplied.yaml:2",
		"level":               "supplied.yaml:3",
		"port":                "charts/db/values.yaml:1",
		"late":                "supplied.yaml:4",
		"extra":               "templates/a.yaml:12",
		"resources.limts:":    "supplied.yaml:7",
		"resources.limts":     "supplied.yaml:7",
		"resources.limts.cpu": "supplied.yaml:8",
		"env.0.name":          "supplied.yaml:10",
	} {
		at := source.Of(fieldAt(r, path))
		origins := tracerOf(r).Origins(t.Context(), at)
		if origins == nil {
			origins = []source.Pos{at}
		}
		if got := b.describe(origins...); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestOriginOfChange(t *testing.T) {
	b := newBench(t)
	chart := b.chart(tracedChart)
	before := b.render(chart, b.release(helm.Helm4, "level: debug"))
	r := b.render(chart, b.release(helm.Helm4, tracedValues))
	for path, want := range map[string]string{
		"image": "supplied.yaml:1",
		"type":  "supplied.yaml:2",
		"extra": "supplied.yaml:5",
		"level": "templates/a.yaml:8",
	} {
		origin := tracerOf(r).OriginOfChange(t.Context(), source.Of(fieldAt(r, path)), tracerOf(before))
		if got := b.describe(origin); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

// Past the first few fields of an output, one probe finds the rest. The bound on a Tracer's work would not allow one for each.
func TestOriginsOfManyFields(t *testing.T) {
	const count = 3000
	const template = `-- templates/a.yaml --
{{ if gt (len .Values.k7) 2 }}{{ fail "too long" }}{{ end }}
{{ toYaml .Values }}
`
	supplied := func(letter string, number int) string {
		var text strings.Builder
		for i := range count {
			if i%2 == 0 {
				fmt.Fprintf(&text, "k%d: %d\n", i, number)
			} else {
				fmt.Fprintf(&text, "k%d: %s%d\n", i, letter, i%10)
			}
		}
		return text.String()
	}
	b := newBench(t)
	chart := b.chart(template)
	before := tracerOf(b.render(chart, b.release(helm.Helm4, supplied("a", 1))))
	r := b.render(chart, b.release(helm.Helm4, supplied("b", 2)))
	ofValues := tracerOf(r)
	ofChanges := tracerOf(r)
	for i := range count {
		at := source.Of(fieldAt(r, "k"+strconv.Itoa(i)))
		got := b.describe(ofValues.Origin(t.Context(), at), ofChanges.OriginOfChange(t.Context(), at, before))
		if want := fmt.Sprintf("supplied.yaml:%[1]d, supplied.yaml:%[1]d", i+1); got != want {
			t.Fatalf("k%d: got %s, want %s", i, got, want)
		}
	}
}

// withSecrets marks all under the key secret.
func (b bench) withSecrets(supplied string) helm.Release {
	release := b.release(helm.Helm4, supplied)
	release.Values.Walk(func(path []string, v *values.Value) bool {
		if path[0] == "secret" {
			v.At = v.At.Secret()
		}
		return true
	})
	return release
}

func publicTexts(n *yaml.Node) (texts []string) {
	if node.IsScalar(n) && !secret.Is(n) {
		return []string{n.Value}
	}
	for _, child := range n.Content {
		texts = append(texts, publicTexts(child)...)
	}
	return texts
}

func TestWhatDependsOnASecretIsMarked(t *testing.T) {
	const supplied = `{open: public, secret: {word: "p@ss/W0rd", marks: "!?", pin: 4711, flag: true, mode: fast,
  json: '{"user": {"name": "ada"}}', encoded: YTogYg==}}`
	for template, want := range map[string]string{
		`a: {{ .word | urlquery }}`:                                                "a",
		`a: {{ .word | toJson | b64enc | sha256sum }}`:                             "a",
		`{a: {{ .word | trunc 1 }}, b: {{ len .word }}, c: "{{ .marks }}"}`:        "a b c",
		`a: "{{ regexReplaceAll "[[:alnum:]]" .word "" }}"`:                        "a",
		`{a: {{ div .pin 100 }}, b: {{ .flag }}, c: {{ ternary 1 2 .flag }}}`:      "a b c",
		`{ {{ .word | quote }}: kept, a: b}`:                                       "kept a b",
		`a: [first, {{ range splitList "/" .word }}{{ . }}, {{ end }}last]`:        "a first last",
		`a: {{ htpasswd "user" .word }}`:                                           "a",
		"a: {{ randAlpha 9 | len }}\nb: {{ .word }}":                               "a 9 b",
		"{{ b64dec .encoded }}\nc: {{ $.Values.open }}":                            "c public",
		"{{ if eq .mode `fast` }}\na: written\nb: {{ .mode }}\n{{ end }}\nc: d":    "a written b c d",
		"{{ if .flag }}\na: {{ $.Values.open }}\n{{ end }}":                        "a public",
		"a: {{ (fromJson .json).user.name }}\nb: {{ $.Values.open }}\nc: d":        "a b c d",
		"kind: Secret\nmetadata: {name: {{ .mode }}}\n---\na: {{ $.Values.open }}": "kind Secret metadata name a public",
	} {
		for _, isRepeatable := range []bool{true, false} {
			b := newBench(t)
			release := b.withSecrets(supplied)
			release.Repeatable = isRepeatable
			var got []string
			for _, object := range b.render(b.chart("-- templates/a.yaml --\n{{ with .Values.secret }}\n"+template+"\n{{ end }}"), release).Objects {
				got = append(got, publicTexts(object.Root)...)
				if strings.Contains(b.Files.Printed(source.Of(object.Root)), "fast") {
					t.Errorf("%s: messages name the object", template)
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: %q are public, want %s", template, got, want)
			}
		}
	}
}

func TestErrorsTellNoSecret(t *testing.T) {
	const schema = "\n-- values.schema.json --\n" + `{"properties": {"secret": {"properties": {"word": {"pattern": "^x"}}}}}`
	for template, want := range map[string]string{
		`{{ fail (upper .Values.secret.word) }}`:                                            "a.yaml:1: error: HIDDEN",
		`{{ if hasPrefix "h" .Values.secret.word }}{{ fail "no" }}{{ end }}`:                "a.yaml:1: error: no",
		`{{ if hasSuffix "2" .Values.secret.word }}{{ fail .Values.secret.word }}{{ end }}`: "a.yaml:1: error: the template fails here with",
		`{{ tpl (printf "{{ %s }}" .Values.secret.word) . }}`:                               `function "hidden" not defined`,
		"\na: *{{ .Values.secret.word }}":                                                   "a.yaml:2: error: in what this template prints",
		schema:                                                                              "supplied.yaml:1:10: error: the value secret.word",
	} {
		b := newBench(t)
		_, err := b.chart("-- templates/a.yaml --\n"+template).Render(t.Context(), b.withSecrets("secret: {word: hunter2}"))
		got := yamltest.Messages(b.Files, new(diag.Reporter), err)
		if !strings.Contains(got, want) || strings.Contains(strings.ToLower(got), "hunter") {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

func TestVolatile(t *testing.T) {
	const archive = `-- values.yaml --
map: {a: 1, b: 2}
-- templates/a.yaml --
{{ $ca := genCAWithKey "ca" 1 (genPrivateKey "ecdsa") }}
password: {{ randAlphaNum 8 }}
length: {{ randAlphaNum 8 | len }}
coin: {{ randInt 0 2 }}
year: {{ now.Year }}
implied: {{ date "2006" "not a time" }}
fixed: {{ date "2006-01-02 15" 86400 }}
unsorted: {{ keys .Values.map | join "," }}
sorted: {{ keys .Values.map | sortAlpha | join "," }}
certificate: {{ (genSignedCertWithKey "a" nil (list "a.example") 1 $ca $ca.Key).Cert | quote }}
decrypted: {{ encryptAES "key" "text" | decryptAES "key" }}
sum: {{ include "shop/templates/b.yaml" . | sha1sum }}
-- templates/b.yaml --
id: {{ (lookup "v1" "Secret" "a" "b").id | default uuidv4 }}
`
	printed := map[bool][]string{}
	for _, isRepeatable := range []bool{true, true, false, false} {
		b := newBench(t)
		release := b.release(helm.Helm4, "")
		release.Repeatable = isRepeatable
		r := b.render(b.chart(archive), release)
		fields, err := r.Volatile(t.Context())
		b.must(err)
		var got []string
		for _, field := range fields {
			got = append(got, field.Path.String())
		}
		if want := "password coin year implied unsorted certificate sum id"; strings.Join(got, " ") != want || !fields[len(fields)-1].MayBeKept {
			t.Errorf("got %v, want %s", fields, want)
		}
		printed[isRepeatable] = append(printed[isRepeatable], b.json(r.Objects[0].Root))
	}
	if printed[true][0] != printed[true][1] || printed[false][0] == printed[false][1] {
		t.Errorf("only a repeatable release must print the same twice: %v", printed)
	}
}

func TestUnread(t *testing.T) {
	const archive = `-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.x, alias: store, condition: store.wanted}]}
-- values.yaml --
replicaCount: 1
debug: false
image: {tag: a}
minAvailable: 1
labels: {team: a}
ingress: {enabled: false, hosts: []}
storage: large
shared: &shared {a: 1}
store: {shared: *shared, Size: 2}
-- charts/db/values.yaml --
{size: 1, storage: small, shared: {}}
-- charts/db/templates/a.yaml --
db: {{ .Values.size }} {{ .Values.storage }} {{ .Values.shared }} {{ .Values.global.domain }}
-- templates/a.yaml --
a: {{ .Values.replicaCount }} {{ .Values.image.tag }} {{ .Values.debug }} {{ .Values.minAvailable }}
labels: {{ toJson .Values.labels }}
{{ range .Values.mounts }}mount: {{ .readOnly }}{{ end }}
{{ if .Values.ingress.enabled }}host: {{ .Values.ingress.host }} {{ .Values.ingress.hosts }}{{ end }}
`
	own := []string{"storage 3 store.storage", "store.Size 1 store.size"}
	for supplied, want := range map[string][]string{
		"{replicaCount: 2, labels: {teams: b}, ingress: {host: a}, store: {wanted: true}, global: {domain: a}}": nil,

		"replicacount: 1":           {"replicacount 1 replicaCount"},
		"dbeug: true":               {"dbeug 1 debug"},
		"imgae: {tag: b}":           {"imgae 1 image"},
		"image.tag: b":              {"[image.tag] 2 image.tag"},
		"size: 5":                   {"size 3 store.size"},
		"db: {size: 5}":             {"db 1 store"},
		"global: {domian: a}":       {"global.domian 1 global.domain"},
		"mounts: [{readonly: yes}]": {"mounts.0.readonly 1 mounts.0.readOnly"},
		"maxUnavailable: 1":         nil,
	} {
		b := newBench(t)
		unread, err := b.render(b.chart(archive), b.release(helm.Helm4, supplied)).Unread(t.Context())
		b.must(err)
		got := map[bool][]string{}
		for _, u := range unread {
			got[u.IsSupplied] = append(got[u.IsSupplied], fmt.Sprint(u.Path, " ", u.Mistake, " ", u.Meant))
			if isSupplied := b.Files.Locate(u.At).File == "supplied.yaml"; isSupplied != u.IsSupplied {
				t.Errorf("%s is at %s", u.Path, b.Files.Locate(u.At))
			}
		}
		if diff := cmp.Diff(want, got[true]) + cmp.Diff(own, got[false]); diff != "" {
			t.Errorf("%s:\n%s", supplied, diff)
		}
	}
}
