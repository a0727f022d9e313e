package patch_test

import (
	"fmt"
	"testing"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/testing/peer"
)

func TestKindsThatAreNotServed(t *testing.T) {
	for _, c := range []struct{ apiVersion, kind, spec, patch, want string }{
		{
			"admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy",
			`{"matchConditions":[{"name":"a"}],"variables":[{"name":"a"}]}`, `{"matchConditions":[{"name":"b"}],"variables":[{"name":"b"}]}`,
			`{"matchConditions":[{"name":"b"},{"name":"a"}],"variables":[{"name":"b"}]}`,
		},
		{"autoscaling/v1", "Scale", `{"replicas":1}`, `{"replicas":2}`, `{"replicas":2}`},
		{"authentication.k8s.io/v1", "TokenRequest", `{"audiences":["a"]}`, `{"audiences":["b"]}`, `{"audiences":["b"]}`},
		{"certificates.k8s.io/v1beta1", "ClusterTrustBundle", `{"signerName":"a"}`, `{"signerName":null}`, `{}`},
		{"autoscaling/v2", "Scale", `{}`, `{}`, `null`},
	} {
		t.Run(c.apiVersion+"/"+c.kind, func(t *testing.T) {
			tr := trial{
				patchType: "strategic", patch: `{"spec":` + c.patch + "}",
				object: fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"name":"a"},"spec":%s}`, c.apiVersion, c.kind, c.spec),
			}
			got, err := tr.withKply()
			if spec := string(apiobject.JSON(got["spec"])); spec != c.want {
				t.Errorf("got %s, %v; want %s", spec, err, c.want)
			}
			t.Run("kubectl", func(t *testing.T) { tr.compareWithKubectl(t, peer.Require(t, "kubectl")) })
		})
	}
}
