package yamlread_test

import (
	"errors"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func countNodes(n *yaml.Node) int64 {
	count := int64(1)
	for _, child := range n.Content {
		count += countNodes(child)
	}
	return count
}

func TestLibraryCostCoversTheNodes(t *testing.T) {
	for _, unit := range []string{
		"a,", "a: b,", "{a},", "[a],", "[],", "{a,b},", "? a,", `"a":1,`, `"]",`, `":",`, "a:b,", "a: ,", "[a: b],", "*x,", "[]: [],",
	} {
		for _, brackets := range []string{"[]", "{}"} {
			checkCost(t, "- &x a\n- "+brackets[:1]+strings.Repeat(unit, 100)+brackets[1:])
		}
	}
	for _, line := range []string{"-\n", "- a\n", "a:\n", "?\n", "- a:\n", "- - -\n", "- ? a\n  : b\n", "-\u0085"} {
		checkCost(t, strings.Repeat(line, 100))
	}
}

func checkCost(t *testing.T, text string) {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Errorf("%.40q: %v", text, err)
	} else if cost, nodes := yamlread.LibraryCost(text), countNodes(&document); cost < nodes*budget.PerNode {
		t.Errorf("%.40q: %d bytes for %d nodes", text, cost, nodes)
	}
}

func TestNodesArePaidFor(t *testing.T) {
	for name, text := range map[string]string{
		"list":        strings.Repeat("- a\n", 10_000),
		"map":         strings.Repeat("a:\n", 10_000),
		"flow":        "[" + strings.Repeat("1,", 10_000) + "]",
		"the library": "&a [" + strings.Repeat("1,", 10_000) + "]",
		"documents":   strings.Repeat("a\n---\n", 10_000),
	} {
		rep := new(diag.Reporter).Spending(budget.New(1 << 20))
		if _, err := yamlread.Documents(new(source.Set).Add("f", text), rep); !errors.Is(err, budget.ErrExceeded) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
