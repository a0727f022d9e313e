package flux

import (
	"cmp"
	"context"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remote/versions"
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
	r.Namespace.Value = cmp.Or(r.Namespace.Value, namespace)
	r.At = r.Name.At.Or(r.At).Or(at)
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
	At     source.Pos    `key:"-"`
	URL    settings.Text `key:"url"`
	Ignore settings.Text
	Ref    struct{ Commit, Digest, Name, Semver, SemverFilter, Tag, Branch settings.Text }

	RecurseSubmodules bool
	Include           []include
	SparseCheckout    []settings.Text

	Insecure      bool
	LayerSelector struct{ MediaType, Operation settings.Text }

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
		spec, err = gitops.Spec[sourceSpec](object, run.Report)
		if err != nil {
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
	if kind == "Bucket" {
		return nil, gitops.Lackf(ref.At, "%s is not in this repository", ref).
			Hint("give its folder with --source " + redact.URL(url) + "=DIR")
	}
	if err := spec.checkOCIURL(ref); err != nil {
		return nil, err
	}
	found, err := c.ociRepository(ctx, run, spec, false)
	return found.Tree, err
}

// gitRepository takes one that nothing declares, and so has no URL, for this checkout.
func (c *Controller) gitRepository(
	ctx context.Context, run *gitops.Run, ref reference, spec sourceSpec, depth int,
) (*snapshot.Snapshot, error) {
	found, err := run.Source(ctx, spec.repository())
	if err != nil {
		return nil, err
	}
	tree := c.artifact(run, found.Tree, spec.Ignore.Value, settings.Values(spec.SparseCheckout)...)
	if spec.Include == nil {
		return tree, nil
	}
	return c.withIncluded(ctx, run, tree, ref, spec.Include, depth)
}

// repository picks the ref as the controller does, which tries a tag before a range although its API says otherwise.
func (s sourceSpec) repository() gitops.Repository {
	repo := gitops.Repository{URL: s.URL, NoSubmodules: !s.RecurseSubmodules, Rules: versions.Flux}
	switch ref := s.Ref; {
	case ref.Commit.Value != "":
		repo.Revision = ref.Commit
	case ref.Name.Value != "":
		repo.Revision = ref.Name
	case ref.Tag.Value != "":
		repo.Revision = ref.Tag
		repo.FullRef = "refs/tags/" + ref.Tag.Value
	case ref.Semver.Value != "":
		repo.Revision = ref.Semver
		repo.IsRange = true
	default:
		repo.Revision = ref.Branch
		repo.FullRef = "refs/heads/" + cmp.Or(strings.TrimPrefix(ref.Branch.Value, "refs/heads/"), "master")
	}
	return repo
}
