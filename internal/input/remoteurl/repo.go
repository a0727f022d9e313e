// Package remoteurl reads the URLs that a kustomization may give in place of a
// path. It does no I/O.
//
// A URL can hold credentials. What goes into a message, a lock or a folder name
// comes from Repo.String, Repo.PublicURL or package redact, never from the URL itself.
package remoteurl

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/kply/kply/internal/support/redact"
)

// DefaultTimeout is how long one git command may take, unless the URL says otherwise.
const DefaultTimeout = 27 * time.Second

// Repo is a folder of a git repository at a ref.
type Repo struct {
	// CloneURL is what git is given, and what origin annotations show.
	CloneURL string
	// PublicURL is CloneURL without credentials.
	PublicURL string
	// Ref is a branch, a tag or a commit. Empty means the default branch.
	Ref string
	// Path is a clean path inside the repository, "." for its top.
	Path string
	// Submodules says whether submodules are checked out too.
	Submodules bool
	// Timeout bounds each git command.
	Timeout time.Duration
}

// String spells r for a message.
func (r Repo) String() string {
	text := r.PublicURL
	if r.Path != "." {
		text += "//" + r.Path
	}
	if r.Ref != "" {
		text += "?ref=" + r.Ref
	}
	return text
}

// ParseRepo reads an entry as kustomize reads git URLs. If it is not one, the
// entry is a local path.
func ParseRepo(entry string) (Repo, bool) {
	// Nearly every entry is a local path, and ends here.
	if !strings.ContainsAny(entry, ":@") && !hasPrefixFold(entry, "github.com/") {
		return Repo{}, false
	}
	address, query, _ := strings.Cut(entry, "?")
	if hasPrefixFold(address, "git::") {
		address = address[len("git::"):]
	}
	server, rest, ok := cutServer(address)
	if !ok {
		return Repo{}, false
	}
	name, inside := cutRepository(rest, server.scheme == "file://")
	inside = path.Clean(strings.TrimPrefix(inside, "/"))
	if name == "" || inside == ".." || strings.HasPrefix(inside, "../") {
		return Repo{}, false
	}
	repo := Repo{
		CloneURL:  server.scheme + server.user + server.host + name,
		PublicURL: server.public(name),
		Path:      cmp.Or(path.Clean("/" + inside)[1:], "."),
	}
	repo.readQuery(query)
	return repo, true
}

// server is the part of a git URL before the repository's name.
type server struct {
	// scheme ends in "://", user in "@", and host in "/" or ":". Each may be empty.
	scheme, user, host string
	// web means that the URL was written with http or https, where a user name is often a token.
	web bool
}

func cutServer(address string) (s server, rest string, ok bool) {
	for _, scheme := range [...]string{"https://", "http://", "ssh://", "file://"} {
		if hasPrefixFold(address, scheme) {
			s.scheme = scheme
			address = address[len(scheme):]
			break
		}
	}
	if s.scheme == "file://" {
		return s, address, true
	}
	s.web = strings.HasPrefix(s.scheme, "http")
	if user, after, found := strings.Cut(address, "@"); found && isPlainUser(user) {
		s.user = user + "@"
		address = after
	}
	github := hasPrefixFold(address, "github.com/") || hasPrefixFold(address, "github.com:")
	if s.scheme == "" && s.user == "" && !github {
		return s, "", false
	}
	end := strings.Index(address, "/")
	if colon := strings.Index(address, ":"); s.scheme == "" && colon > 0 && (end < 0 || colon < end) {
		end = colon
	}
	if end < 0 {
		return s, "", false
	}
	s.host, rest = address[:end+1], address[end+1:]
	// GitHub has two spellings only: with a user or ssh it is scp-like, else https.
	switch {
	case github && (s.user != "" || s.scheme == "ssh://"):
		s.scheme, s.host = "", "github.com:"
	case github:
		s.scheme, s.host = "https://", "github.com/"
	}
	return s, rest, true
}

// public returns the URL of a repository on s without credentials. The user of
// an ssh URL stays, as it can choose the home folder that the path is in.
func (s server) public(name string) string {
	switch {
	case s.scheme == "file://":
		return s.scheme + name
	case s.web && s.scheme == "":
		return "git@" + s.host + name
	case s.web:
		return redact.URL(s.scheme + s.user + s.host + name)
	case strings.Contains(s.host, "@") && strings.Contains(s.host[:strings.LastIndex(s.host, "@")], ":"):
		return s.scheme + s.host[strings.LastIndex(s.host, "@")+1:] + name
	}
	return s.scheme + s.user + s.host + name
}

// isPlainUser reports whether name is a letter followed by letters, digits and dashes.
func isPlainUser(name string) bool {
	for i, c := range name {
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}

// cutRepository parts the repository's name from the path inside it. The name
// is empty if there is none.
func cutRepository(rest string, local bool) (name, inside string) {
	if before, after, found := strings.Cut(rest, "_git/"); found {
		name, inside, _ = strings.Cut(after, "/")
		return before + "_git/" + name, inside
	}
	if name, inside, found := strings.Cut(rest, "//"); found {
		return name, inside
	}
	if name, inside, found := strings.Cut(rest, ".git"); found {
		return name + ".git", inside
	}
	if local {
		return rest, ""
	}
	owner, after, found := strings.Cut(rest, "/")
	if !found {
		return "", ""
	}
	name, inside, _ = strings.Cut(after, "/")
	return owner + "/" + name, inside
}

// readQuery takes the parameters that are well formed, and defaults for the rest.
func (r *Repo) readQuery(query string) {
	r.Submodules = true
	r.Timeout = DefaultTimeout
	values, err := url.ParseQuery(query)
	if err != nil {
		return
	}
	r.Ref = cmp.Or(values.Get("ref"), values.Get("version"))
	if wanted, err := strconv.ParseBool(values.Get("submodules")); err == nil {
		r.Submodules = wanted
	}
	timeout := values.Get("timeout")
	if _, err := strconv.Atoi(timeout); err == nil {
		timeout += "s"
	}
	if limit, err := time.ParseDuration(timeout); err == nil && limit > 0 {
		r.Timeout = limit
	}
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
