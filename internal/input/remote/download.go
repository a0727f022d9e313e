package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/kply/kply/internal/support/budget"
)

const downloadTimeout = 2 * time.Minute

// download returns the body of an http or https URL. Its errors do not hold the URL.
func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	response, err := (&http.Client{Timeout: downloadTimeout}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return budget.New(budget.Limit).ReadAll(response.Body)
}
