package validate

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func FuzzPlainNames(f *testing.F) {
	for _, seed := range []string{
		"", "a", "a-", "-a", "a.b", "a..b", "a.b/c", "a/", "/a", "a/b/c", "A", strings.Repeat("a", 64), strings.Repeat("a.", 127) + "a",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, each := range []struct {
			rule   syntax
			server func(string) []string
		}{
			{dnsLabel, validation.IsDNS1123Label}, {dnsSubdomain, validation.IsDNS1123Subdomain},
			{labelKey, validation.IsQualifiedName}, {labelValue, validation.IsValidLabelValue},
		} {
			if faults := each.server(text); (each.rule(text) == "") != (len(faults) == 0) {
				t.Errorf("%q: the server says %q", text, faults)
			}
		}
	})
}
