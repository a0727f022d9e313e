package scalar_test

import (
	"encoding/json"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/scalar"
)

// FuzzPlain holds the readings of an unquoted text to the libraries.
func FuzzPlain(f *testing.F) {
	for _, s := range yamltest.Words() {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		n := &yaml.Node{Kind: yaml.ScalarNode, Value: s}
		if s == "<<" {
			n = parsedScalar("k: <<", 1)
		}
		if got, want := scalar.PlainTag(s), n.ShortTag(); got != want {
			t.Errorf("PlainTag(%q) = %s, want %s", s, got, want)
		}
		if got, want := scalar.NeedsQuotesIn11(s), kyaml.IsValueNonString(s); got != want {
			t.Errorf("NeedsQuotesIn11(%q) = %t, want %t", s, got, want)
		}
		for _, prefix := range []string{"", "!!str ", "!!int ", "!!float ", "!!bool ", "!!null ", "!!timestamp ", "!!binary ", "!own "} {
			checkYAML11(t, prefix+s, s)
			checkYAML11(t, prefix+"'"+s+"'", s)
		}
	})
}

// checkYAML11 reads a scalar as a value and as a key, if it is written so that its text is s.
func checkYAML11(t *testing.T, written, s string) {
	t.Helper()
	if n := parsedScalar("k: "+written, 1); n != nil && n.Value == s {
		want, wantErr := k8syaml.YAMLToJSON([]byte("k: " + written))
		v, err := scalar.YAML11(n)
		got := []byte(v.Text)
		if v.Kind == scalar.String {
			got, _ = json.Marshal(v.Text)
		}
		if (err != nil) != (wantErr != nil) || err == nil && `{"k":`+string(got)+"}" != string(want) {
			t.Errorf("YAML11(%s) = %s, %v; want %s, %v", written, got, err, want, wantErr)
		}
	}
	if n := parsedScalar(written+": v", 0); n != nil && n.Value == s && s != "<<" {
		want, wantErr := k8syaml.YAMLToJSON([]byte(written + ": v"))
		key, err := scalar.Key11(n)
		got, _ := json.Marshal(map[string]string{key: "v"})
		if (err != nil) != (wantErr != nil) || err == nil && string(got) != string(want) {
			t.Errorf("Key11(%s) = %s, %v; want %s, %v", written, got, err, want, wantErr)
		}
	}
}

// parsedScalar returns the key or the value of a map of one entry, if it is a scalar.
func parsedScalar(text string, index int) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) != 1 {
		return nil
	}
	m := document.Content[0]
	if m.Kind != yaml.MappingNode || len(m.Content) != 2 || m.Content[index].Kind != yaml.ScalarNode {
		return nil
	}
	return m.Content[index]
}

func BenchmarkPlainTag(b *testing.B) {
	words := strings.Fields("apiVersion name type object string description true 8080 v1 100m --verbose 1.2.3 format")
	b.ReportAllocs()
	for b.Loop() {
		for _, word := range words {
			scalar.PlainTag(word)
		}
	}
}
