package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kply/kply/internal/testing/peer"
)

func TestWorkflowsAndActionPassActionlint(t *testing.T) {
	peer.Require(t, "actionlint")
	peer.Require(t, "git")
	dir := t.TempDir()
	// actionlint reads an action only where a workflow uses it by its path.
	putFile(t, dir, "action.yml", readFile(t, "../../action.yml"))
	putFile(t, dir, ".github/workflows/kply.yaml", strings.Replace(readFile(t, "../../examples/ci/pull-request.yaml"), "kply/kply@main", "./", 1))
	putFile(t, dir, ".github/workflows/render.yaml", readFile(t, "../../examples/ci/github-actions.yaml"))
	mustShell(t, dir, "git init -q && actionlint")
}

// standInGH keeps one comment in a file, and logs the writes.
const standInGH = `#!/bin/sh
case "$*" in
*--paginate*) test ! -f ../comment || echo 7 ;;
*) test -z "$READ_ONLY" && echo "$4 $5" >>../writes && cp "${7#body=@}" ../comment ;;
esac
`

func TestActionKeepsOneComment(t *testing.T) {
	peer.Require(t, "bash")
	peer.Require(t, "git")
	peer.Require(t, "perl")
	top := t.TempDir()
	repo := filepath.Join(top, "repo")
	putFile(t, top, "bin/gh", standInGH)
	putFile(t, top, "review", readFile(t, "../../.ci/review-pull-request"))
	if err := os.CopyFS(repo, os.DirFS("../../examples/shop")); err != nil {
		t.Fatal(err)
	}
	mustShell(t, repo, "chmod +x ../bin/gh && git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm shop")
	const review = `PATH="$PWD/../bin:$PATH" BASE=main PULL_REQUEST=3 STRICT=true FLAGS= COMMENT=true DIRECTORY=. ` +
		`GITHUB_REPOSITORY=a/b GITHUB_STEP_SUMMARY=../summary bash ../review`
	wantInComment := func(want string) {
		t.Helper()
		if got := readFile(t, filepath.Join(top, "comment")); !strings.HasPrefix(got, "<!-- kply ") || !strings.Contains(got, want) {
			t.Errorf("want %q in the comment:\n%s", want, got)
		}
	}

	mustShell(t, repo, "perl -pi -e s/EUR/USD/ base/settings.env && "+review)
	wantInComment("USD")
	out, err := shell(t, repo, "perl -pi -e s/limits:/limts:/ overlays/production/resources.yaml && "+review)
	if err == nil || !strings.Contains(out, "::error file=overlays/production/resources.yaml") {
		t.Errorf("a mistake gives %v and:\n%s", err, out)
	}
	wantInComment("kply check has failed")
	mustShell(t, repo, "git checkout -q . && "+review)
	wantInComment("No object changes")
	if got, want := readFile(t, filepath.Join(top, "writes")), "POST repos/a/b/issues/3/comments\n"+strings.Repeat("PATCH repos/a/b/issues/comments/7\n", 2); got != want {
		t.Errorf("got the writes:\n%s", got)
	}
	if out := mustShell(t, repo, "READ_ONLY=1 "+review); !strings.Contains(out, "::warning::") {
		t.Errorf("a comment that was not written goes unsaid:\n%s", out)
	}
}
