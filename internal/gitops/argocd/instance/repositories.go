package instance

import (
	"context"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Repository finds the files of a git repository, or of an OCI artifact.
func (i *Instance) Repository(ctx context.Context, url, revision settings.Text) (gitops.Source, error) {
	switch {
	case url.Value == "":
		return gitops.Source{}, diag.Errorf(url.At, "expected a repoURL")
	case strings.HasPrefix(url.Value, "oci://"):
		return i.artifact(ctx, url, revision)
	}
	isCommit := strings.Trim(revision.Value, "0123456789abcdef") == ""
	isRange := versions.IsRange(revision.Value) && !isCommit
	return i.run.Source(ctx, gitops.Repository{URL: url, Revision: revision, IsRange: isRange, Rules: versions.ArgoCD})
}

func (i *Instance) artifact(ctx context.Context, url, revision settings.Text) (gitops.Source, error) {
	if tree := i.run.Mapped(url.Value); tree != nil {
		return gitops.Source{Tree: tree, Commit: func(context.Context) string { return "" }}, nil
	}
	wanted := fetch.Artifact{URL: url.Value, Rules: versions.ArgoCD, PlainHTTP: i.AllowsPlainHTTP(url.Value)}
	switch {
	case revision.Value == "":
		return gitops.Source{}, diag.Errorf(url.At, "expected a targetRevision beside an oci:// URL")
	case versions.IsRange(revision.Value):
		wanted.Semver = revision.Value
	default:
		wanted.Ref = versions.ToTag(revision.Value)
	}
	return i.run.Artifact(ctx, url.At, wanted)
}

// AllowsPlainHTTP reports whether the Secret of a repository, or of the credentials for a prefix, lets a registry go without TLS.
func (i *Instance) AllowsPlainHTTP(url string) bool {
	if scheme, _, hasScheme := strings.Cut(url, "://"); hasScheme && scheme != "oci" {
		return false
	}
	bare := func(url string) string { return gitops.ComparableURL("oci://" + strings.TrimPrefix(url, "oci://")) }
	namespace := i.Namespace
	return i.run.List("", "Secret", func(secret *resource.Resource) bool {
		kind := node.Text(secret.Node(), "metadata", "labels", secretTypeLabel)
		isOwn := secret.Id().Namespace == namespace || secret.Id().Namespace == ""
		if !isOwn || kind != "repository" && kind != "repo-creds" {
			return false
		}
		data := DataOf(secret)
		isPlain, _ := strconv.ParseBool(data["insecureOCIForceHttp"]) // Anything else is false.
		if kind == "repo-creds" {
			return isPlain && strings.HasPrefix(bare(url), bare(data["url"]))
		}
		return isPlain && bare(url) == bare(data["url"])
	}) != nil
}
