package fetch

import (
	"context"
	_ "crypto/sha256" // The digests of oras-go find their algorithms through package crypto.
	_ "crypto/sha512"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

const (
	maxManifest = 4 << 20
	// maxTagPage, maxTagPages and maxTags bound the list of a repository's tags.
	maxTagPage  = 32 << 20
	maxTagPages = 10_000
	maxTags     = 1_000_000

	tlsProbeTimeout = 5 * time.Second
)

type registryKey struct {
	host       string
	plainHTTP  bool
	configHome string
}

// registry is the connection to one OCI registry, with its tokens.
type registry struct {
	registryKey
	client *auth.Client
	logins memo.Results[string, registryLogin]
	tags   memo.Results[string, []string]
}

// ociRepository is one repository of a registry. Its errors hold no URL, and none of the server's words.
type ociRepository struct {
	*registry
	remote *remote.Repository
}

// ociRepository takes a URL oci://HOST/PATH.
func (f *Fetcher) ociRepository(ctx context.Context, address string, via access) (ociRepository, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(address, "oci://"))
	if err != nil || repository.Reference.Reference != "" {
		return ociRepository{}, errors.New("expected oci://HOST/PATH, in lower case and without a tag")
	}
	key := registryKey{repository.Reference.Host(), via.plainHTTP, via.configHome}
	connected, err := f.registries.Get(ctx, key, func() (*registry, error) { return f.connect(ctx, key), ctx.Err() })
	if err != nil {
		return ociRepository{}, err
	}
	repository.Client = connected.client
	repository.PlainHTTP = connected.plainHTTP
	repository.MaxMetadataBytes = maxTagPage
	repository.TagListMaxPages = maxTagPages
	return ociRepository{connected, repository}, nil
}

func (f *Fetcher) connect(ctx context.Context, key registryKey) *registry {
	r := &registry{registryKey: key}
	// A repository may call any registry insecure. Its login is safe from that as long as the registry has TLS.
	r.plainHTTP = (key.plainHTTP || isLoopback(key.host)) && !f.hasTLS(ctx, key.host)
	r.client = &auth.Client{
		Client: newClient(f.transport()),
		Header: http.Header{"User-Agent": {userAgent}},
		Cache:  auth.NewCache(),
		Credential: func(ctx context.Context, host string) (auth.Credential, error) {
			return r.login(ctx, host).Credential, nil
		},
	}
	return r
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// hasTLS reports whether a server takes up TLS, with whatever certificate.
func (f *Fetcher) hasTLS(ctx context.Context, host string) bool {
	ctx, cancel := context.WithTimeout(ctx, tlsProbeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "https://"+host+"/v2/", nil)
	if err != nil {
		return false
	}
	response, err := f.transport().RoundTrip(request)
	if err != nil {
		_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return isUntrusted
	}
	defer response.Body.Close()
	return true
}

func (r *registry) login(ctx context.Context, host string) registryLogin {
	found, _ := r.logins.Get(ctx, host, func() (registryLogin, error) { return findRegistryLogin(ctx, host, r.configHome), nil })
	return found
}

// explain words an error of oras-go. missing names what was asked for.
func (r *registry) explain(ctx context.Context, err error, missing string) error {
	if answer, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		err = statusError(answer.StatusCode)
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		err = statusError(http.StatusUnauthorized)
	}
	switch {
	case errors.Is(err, errdef.ErrNotFound) || errors.Is(err, statusError(http.StatusNotFound)):
		return fmt.Errorf("the registry has no %s", missing)
	case isRefusal(err):
		return diag.Errorf(source.Pos{}, "%w", err).Hint(r.login(ctx, r.host).hint(r.host))
	case errors.Is(err, content.ErrMismatchedDigest) || errors.Is(err, content.ErrTrailingData):
		return errors.New("what the registry has sent does not match its digest")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return errors.New(redact.Text(withoutURL(err).Error()))
}

// listTags asks for the tags of the repository, once.
func (o ociRepository) listTags(ctx context.Context) ([]string, error) {
	return o.tags.Get(ctx, o.remote.Reference.Repository, func() (tags []string, err error) {
		err = o.remote.Tags(ctx, "", func(page []string) error {
			tags = append(tags, page...)
			if len(tags) > maxTags {
				return fmt.Errorf("the repository has more than %d tags", maxTags)
			}
			return nil
		})
		if err != nil {
			return nil, o.explain(ctx, err, "such repository")
		}
		return tags, nil
	})
}

// manifest is what a tag or a digest names: layers, or a list of more manifests.
type manifest struct {
	Config    ocispec.Descriptor
	Layers    []ocispec.Descriptor
	Manifests []ocispec.Descriptor

	digest string
}

// manifest takes a tag or a digest.
func (o ociRepository) manifest(ctx context.Context, reference string) (manifest, error) {
	missing := "tag " + reference
	if lock.IsDigest(reference) {
		missing = "such digest"
	}
	described, body, err := o.remote.FetchReference(ctx, reference)
	if errors.Is(err, errdef.ErrInvalidReference) {
		return manifest{}, fmt.Errorf("%q is neither a tag nor a digest", reference)
	}
	if err != nil {
		return manifest{}, o.explain(ctx, err, missing)
	}
	defer body.Close()
	if described.Size > maxManifest {
		return manifest{}, fmt.Errorf("cannot read its manifest: %w", tooLarge(maxManifest))
	}
	data, err := content.ReadAll(body, described)
	if err != nil {
		return manifest{}, o.explain(ctx, err, missing)
	}
	found := manifest{digest: described.Digest.String()}
	if json.Unmarshal(data, &found) != nil {
		return manifest{}, errors.New("its manifest is malformed")
	}
	return found, nil
}

// layerOfType returns the first layer that has one of some media types.
func (m manifest) layerOfType(mediaTypes ...string) (ocispec.Descriptor, error) {
	var others []string
	for _, layer := range m.Layers {
		if slices.Contains(mediaTypes, layer.MediaType) {
			return layer, nil
		}
		others = append(others, layer.MediaType)
	}
	problem := diag.Errorf(source.Pos{}, "it has no layer of the type %s", mediaTypes[0])
	if others != nil {
		problem.Hint("its layers are " + strings.Join(slices.Compact(others), ", "))
	}
	return ocispec.Descriptor{}, problem
}

// layer returns the bytes of a layer, verified.
func (o ociRepository) layer(ctx context.Context, layer ocispec.Descriptor, limit int64) ([]byte, error) {
	if layer.Digest.Validate() != nil {
		return nil, errors.New("its manifest is malformed")
	}
	if layer.Size > limit {
		return nil, tooLarge(limit)
	}
	data, err := content.FetchAll(ctx, o.remote.Blobs(), layer)
	if err != nil {
		return nil, o.explain(ctx, err, "layer "+layer.Digest.String())
	}
	return data, nil
}
