package helmindex

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
)

const asHelmWrites = `apiVersion: v1
entries:
  db: []
  web:
  - annotations:
      changes: |
        - version: 9.0.0
        entries:
    dependencies:
    - name: db
      version: 8.0.0
    description: 'A long one,

      - folded'
    urls:
    - web-2.0.0.tgz
    - mirror.tgz
    version: 2.0.0
  # An older one.
  - urls: [web-1.0.0.tgz]
    version: "1.0.0"
  zoo:
  - version: 3.0.0
generated: "2026-01-01T00:00:00Z"
`

func versionsOf(t testing.TB, text, chart string) (string, error) {
	t.Helper()
	index, err := Read([]byte(text))
	if err != nil {
		return "", err
	}
	entries, err := index.Entries(chart)
	var found []string
	for _, entry := range entries {
		found = append(found, entry.Version+"="+entry.URL)
	}
	return strings.Join(found, " "), err
}

func TestLayouts(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asHelmWrites)
	const items = `{version: 2.0.0, urls: [web-2.0.0.tgz]}, {version: 1.0.0, urls: [web-1.0.0.tgz]}`
	for name, text := range map[string]string{
		"helm":   asHelmWrites,
		"CRLF":   "\ufeff---\r\n" + strings.ReplaceAll(asHelmWrites, "\n", "\r\n"),
		"UTF-16": utf16,
		"indented": "apiVersion: v1\nentries:\n    'web':\n        -\n            version: 2.0.0\n            urls: [web-2.0.0.tgz]\n" +
			"        - null\n        - {version: 1.0.0, urls: [web-1.0.0.tgz]}",
		"flow": "apiVersion: v1\nentries:\n  db:\n  - version: 1.0.0\n  web: [" + items + "]\n",
		"alias": "apiVersion: v1\nentries:\n  db:\n  - &a {version: 2.0.0, urls: [web-2.0.0.tgz]}\n  web:\n  - *a\n" +
			"  - {version: 1.0.0, urls: [web-1.0.0.tgz]}\n",
		"quote": "apiVersion: v1\nentries:\n  web:\n  - {version: 2.0.0, urls: [web-2.0.0.tgz], description: \"a\n  db:\n  - b\"}\n" +
			"  - {version: 1.0.0, urls: [web-1.0.0.tgz]}\n",
		"JSON": `{"apiVersion": "v1", "entries": {"web": [{"version": "2.0.0", "urls": ["web-2.0.0.tgz"]}, {"version": "1.0.0", "urls": ["web-1.0.0.tgz"]}]}}`,
	} {
		if got, err := versionsOf(t, text, "web"); got != "2.0.0=web-2.0.0.tgz 1.0.0=web-1.0.0.tgz" {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
	}
	if cut(asHelmWrites) == nil {
		t.Error("what helm writes is parsed whole")
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "not the index",
		"<!DOCTYPE html>\n<p>Log in</p>": "not the index",
		`{"message": "log in"}`:          "not the index",
		"\x1f\x8b\x08\xff":               "not the index",
		"apiVersion: v1\nentries: {}":    "no such chart",
		asHelmWrites:                     "no such chart",
		"apiVersion: v1\nentries:\n  db:\n  - version: \"1.0": "not the index",
	} {
		if _, err := versionsOf(t, text, "db"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// largeIndex has entries like those of a public repository.
func largeIndex(charts, versions int) string {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nentries:\n")
	for chart := range charts {
		fmt.Fprintf(&text, "  chart%d:\n", chart)
		for version := range versions {
			fmt.Fprintf(&text, `  - annotations:
      category: Database
      images: |
        - name: server
          image: registry.example/charts/server:7.2.4-debian-12-r9
        - name: exporter
          image: registry.example/charts/exporter:1.58.0-debian-12-r4
    apiVersion: v2
    appVersion: 7.2.4
    created: "2026-01-01T00:00:00.000000001Z"
    dependencies:
    - name: common
      repository: oci://registry.example/charts
      version: 2.x.x
    description: A store of keys and values, with a description that is long enough
      to be folded onto a second line.
    digest: %064d
    keywords:
    - keyvalue
    - database
    maintainers:
    - name: The project
      url: https://git.example/charts
    name: chart%[2]d
    urls:
    - https://charts.example/chart%[2]d-1.%[1]d.0.tgz
    version: 1.%[1]d.0
`, version, chart)
		}
	}
	return text.String()
}

func TestRunsGiveWhatTheWholeDoes(t *testing.T) {
	text := largeIndex(3, 900)
	whole, err := readWhole(text)
	if err != nil {
		t.Fatal(err)
	}
	for chart, runs := range cut(text) {
		entries, err := readRuns(runs)
		if err != nil || len(runs) < 2 || len(entries) != 900 || !slices.Equal(entries, whole[chart]) {
			t.Errorf("%s: %d runs give %d entries and %v", chart, len(runs), len(entries), err)
		}
	}
}

// BenchmarkFiveCharts reads them from an index of 30 MB.
func BenchmarkFiveCharts(b *testing.B) {
	text := largeIndex(100, 400)
	b.Run("kply", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			index, _ := Read([]byte(text))
			for chart := range 5 {
				if _, err := index.Entries(fmt.Sprint("chart", chart)); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			var index struct {
				Entries map[string][]struct{ Version string }
			}
			if err := yaml.Unmarshal([]byte(text), &index); err != nil {
				b.Fatal(err)
			}
		}
	})
}
