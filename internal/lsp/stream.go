package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// maxMessage is far beyond any file that kply would read.
const maxMessage = 256 << 20

// stream frames messages. The library's own ends the connection at the first that is malformed, where this one replies and goes on.
type stream struct {
	in *bufio.Reader

	mu  sync.Mutex
	out io.Writer
}

func (s *stream) WriteObject(message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

// ReadObject returns the next message that is well-formed.
func (s *stream) ReadObject(message any) error {
	for {
		length, err := s.readHeader()
		if err != nil {
			return err
		}
		body := make([]byte, max(length, 0))
		if _, err := io.ReadFull(s.in, body); err != nil {
			return err
		}
		switch {
		case length < 0:
			err = s.refuse(body, jsonrpc2.CodeParseError, "expected a header with a Content-Length")
		case !json.Valid(body):
			err = s.refuse(body, jsonrpc2.CodeParseError, "the message is not JSON")
		case json.Unmarshal(body, message) != nil:
			err = s.refuse(body, jsonrpc2.CodeInvalidRequest, "the message is no request and no response")
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// readHeader returns a negative length if the header has none that can be used.
func (s *stream) readHeader() (length int, _ error) {
	length = -1
	for {
		line, err := s.in.ReadString('\n')
		if err != nil || strings.TrimSpace(line) == "" {
			return length, err
		}
		// What is left of a message whose length was wrong may stand before it.
		_, value, isLength := strings.Cut(strings.ToLower(line), "content-length:")
		stated, err := strconv.Atoi(strings.TrimSpace(value))
		if isLength && err == nil && stated <= maxMessage {
			length = stated
		}
	}
}

// refuse replies to the id of a message, which is null if that cannot be read.
func (s *stream) refuse(body []byte, code int64, why string) error {
	var reply struct {
		Version string         `json:"jsonrpc"`
		ID      *jsonrpc2.ID   `json:"id"`
		Error   jsonrpc2.Error `json:"error"`
	}
	var request struct{ ID *jsonrpc2.ID }
	if json.Unmarshal(body, &request) == nil {
		reply.ID = request.ID
	}
	reply.Version = "2.0"
	reply.Error = jsonrpc2.Error{Code: code, Message: why}
	return s.WriteObject(reply)
}

// Close leaves standard input and output to the process.
func (s *stream) Close() error { return nil }
