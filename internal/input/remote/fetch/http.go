package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/parallel"
)

const (
	// answerTimeout is how long a server may take to start its answer.
	answerTimeout = time.Minute
	maxRedirects  = 10
)

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: answerTimeout,
		MaxIdleConnsPerHost:   parallel.Waiters,
		IdleConnTimeout:       30 * time.Second,
	}
}

// newClient returns one that asks a busy server twice more, and keeps credentials from the servers that it is redirected to.
func newClient(transport http.RoundTripper) *http.Client {
	policy := &retry.GenericPolicy{Retryable: isBusy, Backoff: retry.DefaultBackoff, MaxWait: 3 * time.Second, MaxRetry: 2}
	return &http.Client{
		Transport:     &retry.Transport{Base: transport, Policy: func() retry.Policy { return policy }},
		CheckRedirect: checkRedirect,
		Timeout:       timeout,
	}
}

func isBusy(response *http.Response, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true, nil
	}
	return false, nil
}

// checkRedirect is stricter than net/http, which trusts other ports and subdomains.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return errors.New("the server redirects too often")
	}
	next.Header.Del("Referer") // It has the query, which may be a token.
	if !mayShareLogin(earlier[0].URL, next.URL) {
		next.Header.Del("Authorization")
	}
	return nil
}

// mayShareLogin reports whether the login for one URL may be sent to another: it must have the same host and port, and no less TLS.
func mayShareLogin(own, other *url.URL) bool {
	port := func(u *url.URL) string {
		if u.Scheme == "https" && u.Port() == "443" || u.Scheme == "http" && u.Port() == "80" {
			return ""
		}
		return u.Port()
	}
	return strings.EqualFold(own.Hostname(), other.Hostname()) &&
		port(own) == port(other) &&
		(own.Scheme == other.Scheme || other.Scheme == "https")
}

// statusError is an answer that is no success. The server's own words are left out, since they could repeat a login.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// isRefusal reports whether an error is one that a login might mend.
func isRefusal(err error) bool {
	return errors.Is(err, statusError(http.StatusUnauthorized)) || errors.Is(err, statusError(http.StatusForbidden))
}

// get returns the body at a URL, as far as read takes it. Its errors do not hold the URL.
func get(ctx context.Context, client *http.Client, address *url.URL, read func(io.Reader) ([]byte, error)) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, errMalformedURL
	}
	// As a header, the login also follows a redirect that spells out the same server.
	if address.User != nil {
		password, _ := address.User.Password()
		request.SetBasicAuth(address.User.Username(), password)
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, statusError(response.StatusCode)
	}
	data, err := read(response.Body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errCutShort
	}
	return data, err
}

const userAgent = "kply"

var (
	errMalformedURL = errors.New("the URL is malformed")
	errCutShort     = errors.New("the download was cut short")
)

// withoutURL drops the address from an error of an http.Client. After a redirect it may be a signed one.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// atMost returns a function that reads all, and fails past a number of bytes.
func atMost(limit int64) func(io.Reader) ([]byte, error) {
	return func(from io.Reader) ([]byte, error) {
		data, err := budget.New(limit * budget.PerByte).ReadAll(from)
		if errors.Is(err, budget.ErrExceeded) {
			return nil, tooLarge(limit)
		}
		return data, err
	}
}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
}

func (f *Fetcher) getFile(ctx context.Context, r Request) ([]byte, error) {
	address, err := url.Parse(r.access.address)
	if err != nil {
		return nil, errMalformedURL
	}
	return get(ctx, newClient(f.transport()), address, budget.New(budget.Limit).ReadAll)
}

func (f *Fetcher) locateFile(r Request) *download {
	name := lock.PlainName(path.Base(r.ID.File))
	name = name[max(len(name)-64, 0):]
	return &download{pin: lock.Pin{Identity: r.ID}, fill: func(ctx context.Context, dir string) error {
		data, err := f.getFile(ctx, r)
		if err != nil {
			return err
		}
		return WriteFiles(dir, map[string]lock.File{name: {Data: data}})
	}}
}
