package patch_test

import (
	"testing"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/testing/peer"
)

func TestFilesAreReadAsKubectlReadsThem(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	for _, c := range []struct{ name, object, patch, want string }{
		{"an object's last line is ended", head + "data:\n  k: |\n    run", "{}", "run\n"},
		{"a patch's is not", head, "data:\n  k: |\n    run", "run"},
		{"JSON in Latin-1", `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"k":"` + "caf\xe9" + `"}}`, "{}", "caf\uFFFD"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := trial{patchType: "merge", object: c.object, patch: c.patch}
			if got, err := tr.withKply(); apiobject.Text(got, "data", "k") != c.want {
				t.Errorf("got %v, %v; want %q", got, err, c.want)
			}
			t.Run("kubectl", func(t *testing.T) { tr.compareWithKubectl(t, peer.Require(t, "kubectl")) })
		})
	}
}
