package suite

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/kply/kply"
)

// TestFilesAsPeopleSaveThem saves each file of a tree in each way, and wants the output of the clean tree.
func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := map[string]string{
		"kustomization.yaml": "resources:\n- größe.yaml\nconfigMapGenerator:\n- name: env\n  envs: [app.env]\npatches:\n- path: merge.yaml\n" +
			"- path: json.yaml\n  target: {name: b}\nreplacements:\n- path: copy.yaml\nconfigurations: [specs.yaml]\n",
		"größe.yaml": configMap + "data:\n  text: |\n    zwei\n    Größen\n  x: y\n---\n" + strings.Replace(configMap, ": a", ": b", 1),
		"merge.yaml": configMap + "data:\n  patched: 日本\n",
		"json.yaml":  "- op: add\n  path: /data\n  value: {x: z}\n",
		"copy.yaml":  "source: {name: a, fieldPath: data.x}\ntargets:\n- select: {name: b}\n  fieldPaths: [data.x]\n",
		"specs.yaml": "namePrefix:\n- path: data/x\n",
		"app.env":    "A=ä\nLONG=" + strings.Repeat("x", 100_000) + "\nB=2\n",
	}
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		}
	}
	ways := map[string]func(string) string{
		"BOM":              func(text string) string { return "\uFEFF" + text },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"markers":          func(text string) string { return "---\n" + text + "...\n" },
		"empty documents":  func(text string) string { return text + "---\n# nothing\n---\n" },
	}
	want, _ := buildOutcome(t, kply.Options{FS: tree(clean)})
	if !strings.Contains(want, "B: \"2\"") {
		t.Fatalf("the clean tree gives:\n%.2000s", want)
	}
	for way, save := range ways {
		for name, text := range clean {
			if name == "app.env" && (way == "markers" || way == "empty documents") {
				continue
			}
			t.Run(way+"/"+name, func(t *testing.T) {
				files := tree(clean)
				files[name].Data = []byte(save(text))
				got, diagnostics := buildOutcome(t, kply.Options{FS: files})
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s\n%.2000s", describeDiagnostics(diagnostics), diff)
				}
			})
		}
	}
}

func TestGeneratorFilesKeepTheirBytes(t *testing.T) {
	got, _ := buildOutcome(t, kply.Options{FS: tree(map[string]string{
		"kustomization.yaml": "configMapGenerator: [{name: a, files: [text, wide]}]\n", "text": "\uFEFFa\r\n", "wide": "\xff\xfea\x00",
	})})
	for _, want := range []string{`text: "\uFEFF\x61\r\n"`, "wide: //5hAA=="} {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in:\n%s", want, got)
		}
	}
}

// TestJSONPatchEscapes covers JSON that is not YAML.
func TestJSONPatchEscapes(t *testing.T) {
	files := withObject(configMap, "patches: [{path: patch.json, target: {name: a}}]\n")
	files["patch.json"] = "[\n\t{\"op\": \"add\", \"path\": \"\\/text\", \"value\": \"\\ud83d\\ude00 \\\\/\"}\n]\n"
	if got, diagnostics := buildOutcome(t, kply.Options{FS: tree(files)}); !strings.Contains(got, `text: "\U0001F600 \\/"`) {
		t.Errorf("got:\n%s%s", got, describeDiagnostics(diagnostics))
	}
}
