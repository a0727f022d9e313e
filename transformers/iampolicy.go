package transformers

import (
	"fmt"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// IAMPolicy generates a ServiceAccount that acts as a Google service account.
func IAMPolicy(p settings.IAMPolicy) (*resource.Resource, error) {
	if p.Cloud.Value != "gke" {
		return nil, diag.Errorf(p.Cloud.At.Or(p.At), "expected cloud gke, found %q", p.Cloud.Value)
	}
	account := p.ServiceAccount
	address := fmt.Sprintf("%s@%s.iam.gserviceaccount.com", account.Name.Value, account.ProjectID.Value)
	metadata := node.WithPath(metadataOf(p.KubernetesService.Name, p.KubernetesService.Namespace),
		node.String(account.Name.At.Or(p.At), address), "annotations", "iam.gke.io/gcp-service-account")
	r, err := resource.New(object(p.At, "ServiceAccount", metadata))
	return r, diag.At(p.At, err)
}
