package remoteurl

import (
	"io/fs"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/kply/kply/internal/support/redact"
)

var spellings = []struct{ entry, clone, path, ref string }{
	{"github.com/acme/shop", "https://github.com/acme/shop", ".", ""},
	{"GitHub.com/acme/shop/deploy/base?ref=v1", "https://github.com/acme/shop", "deploy/base", "v1"},
	{"github.com:acme/shop.git/base", "https://github.com/acme/shop.git", "base", ""},
	{"http://github.com/acme/shop//base/", "https://github.com/acme/shop", "base", ""},
	{"git::https://github.com/acme/shop//base?version=v2", "https://github.com/acme/shop", "base", "v2"},
	{"git@github.com:acme/shop.git//base?version=a&ref=b", "git@github.com:acme/shop.git", "base", "b"},
	{"git@github.com/acme/shop/base", "git@github.com:acme/shop", "base", ""},
	{"ssh://git@github.com/acme/shop?ref=feature/x", "git@github.com:acme/shop", ".", "feature/x"},
	{"ssh://github.com/acme/shop", "github.com:acme/shop", ".", ""},
	{"ssh://git@git.example:2222/group/sub/shop.git/base", "ssh://git@git.example:2222/group/sub/shop.git", "base", ""},
	{"deploy-1@git.example:group/sub/shop//a/b", "deploy-1@git.example:group/sub/shop", "a/b", ""},
	{"me@git.example:/srv/shop.git", "me@git.example:/srv/shop.git", ".", ""},
	{"HTTPS://git.example/group/sub/shop", "https://git.example/group/sub", "shop", ""},
	{"https://me@dev.example/org/project/_git/shop/a/b?ref=v1", "https://me@dev.example/org/project/_git/shop", "a/b", "v1"},
	{"https://dev.example/org/_git/shop//a", "https://dev.example/org/_git/shop", "a", ""},
	{"https://git.example/a/b.github.io/c", "https://git.example/a/b.git", "hub.io/c", ""},
	{"https://git.example/a/b//c/../d?ref=a%2Bb", "https://git.example/a/b", "d", "a+b"},
	{"https://git.example/a/b?ref=v1;x", "https://git.example/a/b", ".", ""},
	{"file:///srv/git/shop", "file:///srv/git/shop", ".", ""},
	{"file:///srv/git/shop//base?ref=main", "file:///srv/git/shop", "base", "main"},
	{"file:///srv/me@home/shop.git/base", "file:///srv/me@home/shop.git", "base", ""},
}

func TestParseRepo(t *testing.T) {
	for _, want := range spellings {
		got, ok := ParseRepo(want.entry)
		if !ok || got.CloneURL != want.clone || got.Path != want.path || got.Ref != want.ref {
			t.Errorf("%s: got %q, %q, %q, %v", want.entry, got.CloneURL, got.Path, got.Ref, ok)
		}
	}
}

func TestWhatIsNoRepo(t *testing.T) {
	for _, entry := range []string{
		"", "base", "../base", "/srv/shop.git", "git.example/a/b", "git.example:a/b", "a@b", "1@git.example:a/b",
		"https://git.example", "https://git.example/one", "git://git.example/a/b", "ext::sh -c x", "git::ext::sh -c x/y",
		"-u@git.example:a/b", "file://", "https://git.example/a/b//../c", "https://git.example/a/b/c/../../d",
	} {
		if got, ok := ParseRepo(entry); ok {
			t.Errorf("%s: read as %s", entry, got)
		}
	}
}

func TestParameters(t *testing.T) {
	for query, want := range map[string]Repo{
		"":                           {Submodules: true, Timeout: DefaultTimeout},
		"timeout=90&submodules=0":    {Timeout: 90 * time.Second},
		"timeout=1m30s":              {Submodules: true, Timeout: 90 * time.Second},
		"timeout=-4&submodules=nope": {Submodules: true, Timeout: DefaultTimeout},
	} {
		got, _ := ParseRepo("file:///shop?" + query)
		if got.Submodules != want.Submodules || got.Timeout != want.Timeout {
			t.Errorf("%s: got submodules %v and timeout %v", query, got.Submodules, got.Timeout)
		}
	}
}

func TestCredentialsStayPrivate(t *testing.T) {
	for entry, want := range map[string]string{
		"https://me:hunter2@git.example/a/b//c?ref=v1": "https://git.example/a/b//c?ref=v1",
		"https://hunter2@git.example/a/b":              "https://git.example/a/b",
		"https://x_hunter2@github.com/a/b":             "https://github.com/a/b",
		"https://hunter2@github.com/a/b":               "git@github.com:a/b",
		"https://me:p@hunter2@git.example:8443/a/b":    "https://git.example:8443/a/b",
		"https://me:x/hunter2@git.example/a/b.git":     "https://git.example/a/b.git",
		"ssh://me:hunter2@git.example/a/b":             "ssh://git.example/a/b",
		"https://git.example/a/b?token=hunter2":        "https://git.example/a/b",
		"https://git.example/a/b?hunter2":              "https://git.example/a/b",
	} {
		if got, _ := ParseRepo(entry); got.String() != want {
			t.Errorf("%s: shown as %s, want %s", entry, got, want)
		}
		if got := redact.Text("fatal: cannot reach '" + entry + "': 403"); strings.Contains(got, "hunter2") || !strings.HasSuffix(got, "': 403") {
			t.Errorf("%s: redacted as %s", entry, got)
		}
	}
}

func TestIsFile(t *testing.T) {
	for entry, want := range map[string]bool{
		"https://files.example/a.yaml": true, "HTTP://files.example/a": true,
		"http.yaml": false, "file:///a.yaml": false, "https://bad host/a": false,
	} {
		if IsFile(entry) != want {
			t.Errorf("IsFile(%q) is not %v", entry, want)
		}
	}
}

func FuzzParseRepo(f *testing.F) {
	for _, spelling := range spellings {
		f.Add(spelling.entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		repo, ok := ParseRepo(entry)
		if !ok {
			return
		}
		if strings.HasPrefix(repo.CloneURL, "-") || strings.HasPrefix(repo.CloneURL, "ext::") {
			t.Errorf("git would not take %q for a URL", repo.CloneURL)
		}
		if utf8.ValidString(entry) && !fs.ValidPath(repo.Path) {
			t.Errorf("path %q is not inside the repository", repo.Path)
		}
	})
}
