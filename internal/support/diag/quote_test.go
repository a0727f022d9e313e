package diag

import (
	"strings"
	"testing"

	"github.com/kply/kply/internal/support/source"
)

func TestQuoterShowsOnlyWhatIsNoSecret(t *testing.T) {
	for _, text := range []string{
		"secretsGenerator: [{name: s, literals: [p=hunter2]}]",
		"resources:\n- shown\nSecretGenerators:\n- name: s\n  files:\n  - hunter2",
		"configMapGenerator:\n- literals:\n  - a=shown\nscrtGen:\n- literals:\n  - p=hunter2",
		"generatr:\n- name: s\n  litrals:\n  - p=hunter2",
		"name: s\nliterals: [hunter2]",
		"# note: x\nPASS = hunter2\nhunter2",
		"URL=a: hunter2\nhunter2",
		"a: shown\nexport P = hunter2",
		"user: shown\ndbPassword: hunter2",
		"{\n\"user\": \"shown\",\n\"api_key\": \"hunter2\"\n}",
		"spec:\n  args:\n  - a=shown\n  secretName: shown\n  secret: {name: shown}",
		"patches:\n- patch: |\n    args:\n    - a=shown",
	} {
		f := new(source.Set).Add("f", text)
		for i, line := range f.Lines() {
			shown := quoted(f, i+1)
			if strings.Contains(shown, "hunter2") || strings.Contains(line, "shown") && shown != line {
				t.Errorf("%q in %q is quoted as %q", line, text, shown)
			}
		}
	}
}
