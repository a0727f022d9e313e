package scalar_test

import (
	"strings"
	"testing"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// TestOrderMatchesLibraries compares pairs, on which the libraries leave nothing to chance.
func TestOrderMatchesLibraries(t *testing.T) {
	part := rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(strings.Fields("0 1 0 2 9 a Z _ - ~ é ê ٣ 9999999999")), 0, 4),
		func(pieces []string) string { return strings.Join(pieces, "") })
	yamltest.Check(t, 3000, func(t *rapid.T) {
		prefix := part.Draw(t, "prefix")
		a, b := prefix+part.Draw(t, "a"), prefix+part.Draw(t, "b")
		for order, marshal := range map[scalar.Order]func(any) ([]byte, error){scalar.NaturalV2: yaml2.Marshal, scalar.NaturalV3: yaml.Marshal} {
			entries := []scalar.Entry{{Key: node.String(source.Pos{}, a)}, {Key: node.String(source.Pos{}, b)}}
			if repeated := order.Sort(entries) > 0; repeated != (a == b) {
				t.Fatalf("%q and %q: repeated is %t", a, b, repeated)
			}
			out, err := marshal(map[string]string{entries[0].Key.Value: "first", entries[1].Key.Value: "last"})
			if err != nil || !strings.HasSuffix(string(out), "last\n") {
				t.Fatalf("order %d: the library gives %v:\n%s", order, err, out)
			}
		}
	})
}
