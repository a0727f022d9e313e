package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/kply/kply/internal/input/remote/fetch/helmindex"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

// maxIndex is five times what Flux allows by default.
const maxIndex = 250 << 20

// helmRepository is a web server with an index.yaml.
type helmRepository struct {
	// base ends in a slash, and has the login if there is one.
	base   *url.URL
	client *http.Client
	index  *helmindex.Index
	// loginErr is why helm's logins could not be read. It matters only if the server wants one.
	loginErr error
}

func (f *Fetcher) chartInRepository(ctx context.Context, r Request, pinned *lock.Pin) (packedChart, error) {
	repository, err := f.helmRepository(ctx, r.access.address)
	if err != nil {
		return packedChart{}, err
	}
	entries, err := repository.index.Entries(r.ID.Chart)
	if err != nil {
		return packedChart{}, err
	}
	var listed []string
	for _, entry := range entries {
		listed = append(listed, entry.Version)
	}
	wanted := wantedRange(r.ID)
	if pinned != nil && !slices.Contains(listed, wanted) {
		wanted = pinnedVersion(pinned)
	}
	chosen, err := choose(r, func(rules versions.Rules) (string, error) {
		highest, err := rules.InIndex(listed, wanted)
		if err != nil {
			return "", noSuchVersion(err, listed)
		}
		if rules == versions.Flux {
			return helmindex.Newest(entries, highest), nil
		}
		return highest[0], nil
	})
	if err != nil {
		return packedChart{}, err
	}
	return repository.packed(entries[slices.Index(listed, chosen.version)], chosen)
}

// noSuchVersion adds what there is to an error of package versions.
func noSuchVersion(err error, listed []string) error {
	if !errors.Is(err, versions.ErrNoMatch) {
		return err
	}
	problem := diag.Errorf(source.Pos{}, "the server has no such version")
	if latest, err := versions.Helm.Highest(listed, "*"); err == nil {
		problem.Hint("its latest is " + latest[0])
	}
	return problem
}

func (h *helmRepository) packed(entry helmindex.Entry, chosen choice) (packedChart, error) {
	if entry.URL == "" {
		return packedChart{}, fmt.Errorf("the index has no URL for version %s", entry.Version)
	}
	address, err := h.resolve(entry.URL)
	if err != nil {
		return packedChart{}, fmt.Errorf("the index has a malformed URL for version %s", entry.Version)
	}
	packed := packedChart{choice: chosen}
	if entry.Digest != "" {
		packed.contentID = redact.URL(address.String()) + " " + entry.Digest
	}
	packed.get = func(ctx context.Context) ([]byte, error) { return h.get(ctx, address, atMost(maxPackedChart)) }
	return packed, nil
}

// resolve follows a link of the index. The login and the query of base go only to its own server.
func (h *helmRepository) resolve(link string) (*url.URL, error) {
	written, err := url.Parse(link)
	if err != nil {
		return nil, err
	}
	address := h.base.ResolveReference(written)
	if !mayShareLogin(h.base, address) {
		return address, nil
	}
	address.User = cmp.Or(address.User, h.base.User)
	if !written.IsAbs() {
		address.RawQuery = h.base.RawQuery
	}
	return address, nil
}

func (h *helmRepository) get(ctx context.Context, address *url.URL, read func(io.Reader) ([]byte, error)) ([]byte, error) {
	data, err := get(ctx, h.client, address, read)
	if err == nil {
		return data, nil
	}
	problem := diag.Errorf(source.Pos{}, "%s: %w", redact.URL(address.String()), err)
	switch {
	case !isRefusal(err):
	case !mayShareLogin(h.base, address):
		problem.Hint("kply sends the login of a repository to no other server")
	case h.base.User == nil && h.loginErr != nil:
		problem.Hint(h.loginErr.Error())
	case h.base.User == nil:
		problem.Hint("log in with `helm repo add NAME " + redact.URL(h.base.String()) + " --username USER`")
	default:
		problem.Hint("the server has refused the login")
	}
	return nil, problem
}

// helmRepository reads the index of a repository, once.
func (f *Fetcher) helmRepository(ctx context.Context, address string) (*helmRepository, error) {
	base, err := url.Parse(address)
	if err != nil {
		return nil, errMalformedURL
	}
	base = base.JoinPath("/")
	return f.indexes.Get(ctx, base.String(), func() (*helmRepository, error) {
		h, err := f.logIn(base)
		if err != nil {
			return nil, err
		}
		data, err := h.get(ctx, h.base.JoinPath("index.yaml"), atMost(maxIndex))
		if err != nil {
			return nil, err
		}
		h.index, err = helmindex.Read(data)
		return h, err
	})
}

// logIn applies what helm repo add has stored for a repository. A login in its URL wins.
func (f *Fetcher) logIn(base *url.URL) (*helmRepository, error) {
	added, loginErr := addedRepository(base)
	if base.User == nil && added.Username+added.Password != "" {
		base.User = url.UserPassword(added.Username, added.Password)
	}
	config, err := added.tlsConfig()
	if err != nil {
		return nil, err
	}
	transport := byServer{server: base, own: f.transport(), others: f.transport()}
	if config != nil {
		transport.own = newTransport()
		transport.own.TLSClientConfig = config
	}
	return &helmRepository{base: base, client: newClient(transport), loginErr: loginErr}, nil
}

// byServer keeps the certificates for one server from all others, also after a redirect.
type byServer struct {
	server      *url.URL
	own, others *http.Transport
}

func (t byServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if mayShareLogin(t.server, request.URL) {
		return t.own.RoundTrip(request)
	}
	return t.others.RoundTrip(request)
}
