package flux

import (
	"cmp"
	"context"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// maxSourceDepth is how long a chain of sources made of other sources may be.
const maxSourceDepth = 10

// reference names a source.
type reference struct {
	At                    source.Pos `key:"-"`
	Kind, Name, Namespace settings.Text
}

// from fills in what a reference leaves to the object that holds it.
func (r reference) from(namespace string, at source.Pos) reference {
	r.Namespace.Value, r.At = cmp.Or(r.Namespace.Value, namespace), r.Name.At.Or(r.At).Or(at)
	return r
}

func (r reference) String() string {
	return resource.ResId{Kind: r.Kind.Value, Namespace: r.Namespace.Value, Name: r.Name.Value}.String()
}

// key is what --source takes in place of a URL, for a source that has none or is not in git.
func (r reference) key() string { return r.Kind.Value + "/" + r.Name.Value }

// findData returns the ConfigMap or the Secret that r names, or nil if the cluster has none.
func (r reference) findData(run *gitops.Run) (*resource.Resource, error) {
	if kind := r.Kind.Value; kind != "ConfigMap" && kind != secret.Kind {
		return nil, diag.Errorf(r.Kind.At.Or(r.At), "expected ConfigMap or Secret, found %q", kind)
	}
	return run.Get("", r.Kind.Value, r.Namespace.Value, r.Name.Value), nil
}

// sourceSpec holds what kply needs of a GitRepository, an OCIRepository or a Bucket.
type sourceSpec struct {
	URL    settings.Text `key:"url"`
	Ignore settings.Text
	Ref    struct{ Commit, Name, Semver, Tag, Branch settings.Text }

	RecurseSubmodules bool
	Include           []include
	SparseCheckout    []settings.Text

	Endpoint, BucketName settings.Text
}

// source returns the files of a source.
func (c *Controller) source(ctx context.Context, run *gitops.Run, ref reference, depth int) (*snapshot.Snapshot, error) {
	kind := ref.Kind.Value
	switch {
	case kind == "" || ref.Name.Value == "":
		return nil, diag.Errorf(ref.At, "expected a sourceRef with a kind and a name")
	case depth > maxSourceDepth:
		return nil, diag.Errorf(ref.At, "sources are made of other sources more than %d deep, or form a cycle", maxSourceDepth)
	case kind == "ExternalArtifact":
		return c.externalArtifact(ctx, run, ref, depth)
	case kind != "GitRepository" && kind != "OCIRepository" && kind != "Bucket":
		return nil, diag.Errorf(ref.Kind.At, "expected GitRepository, OCIRepository, Bucket or ExternalArtifact, found %q", kind)
	}
	var spec sourceSpec
	object := run.Get(sourceGroup, kind, ref.Namespace.Value, ref.Name.Value)
	if object != nil {
		var err error
		if spec, err = gitops.Spec[sourceSpec](object, run.Report); err != nil {
			return nil, err
		}
	}
	url := spec.URL.Value
	if spec.BucketName.Value != "" {
		url = spec.Endpoint.Value + "/" + spec.BucketName.Value
	}
	switch tree := run.Mapped(ref.key()); {
	case tree != nil:
		return c.artifact(run, tree, spec.Ignore.Value), nil
	case kind == "GitRepository" && object != nil && url == "":
		return nil, diag.Errorf(source.Of(object.Node()), "%s has no url", ref)
	case kind == "GitRepository":
		return c.gitRepository(ctx, run, ref, spec, depth)
	case object == nil:
		return nil, gitops.Lackf(ref.At, "nothing renders %s", ref).Hint("give its folder with --source " + ref.key() + "=DIR")
	}
	if tree := run.Mapped(url); tree != nil {
		return c.artifact(run, tree, spec.Ignore.Value), nil
	}
	return nil, gitops.Lackf(ref.At, "%s is not in this repository", ref).Hint("give its folder with --source " + redact.URL(url) + "=DIR")
}

// gitRepository takes one that nothing declares, and so has no URL, for this checkout.
func (c *Controller) gitRepository(ctx context.Context, run *gitops.Run, ref reference, spec sourceSpec, depth int) (*snapshot.Snapshot, error) {
	repo := gitops.Repository{URL: spec.URL, Revision: cmp.Or(spec.Ref.Commit, spec.Ref.Name, spec.Ref.Semver, spec.Ref.Tag, spec.Ref.Branch)}
	repo.NoSubmodules = !spec.RecurseSubmodules
	repo.IsRange = spec.Ref.Semver.Value != "" && repo.Revision == spec.Ref.Semver
	found, err := run.Source(ctx, repo)
	if err != nil {
		return nil, err
	}
	tree := c.artifact(run, found.Tree, spec.Ignore.Value, settings.Values(spec.SparseCheckout)...)
	if spec.Include == nil {
		return tree, nil
	}
	return c.withIncluded(ctx, run, tree, ref, spec.Include, depth)
}
