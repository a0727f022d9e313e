package cli

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/testing/peer"
)

func TestWorkflowsAndActionPassActionlint(t *testing.T) {
	peer.Require(t, "actionlint")
	peer.Require(t, "git")
	dir := t.TempDir()
	// actionlint reads an action only where a workflow uses it by its path.
	putFile(t, dir, "action.yml", readFile(t, "../../action.yml"))
	example := readFile(t, "../../examples/ci/pull-request.yaml")
	putFile(t, dir, ".github/workflows/kply.yaml", strings.Replace(example, "kply/kply@main", "./", 1))
	putFile(t, dir, ".github/workflows/render.yaml", readFile(t, "../../examples/ci/github-actions.yaml"))

	// Even then it does not read the steps, so they become those of a workflow with the same inputs.
	action := readAction(t)
	var workflow strings.Builder
	workflow.WriteString("on:\n  workflow_call:\n    inputs:\n")
	for name := range action.Inputs {
		workflow.WriteString("      " + name + ": {type: string}\n")
	}
	jobs, err := yaml.Marshal(map[string]any{"jobs": map[string]any{"all": map[string]any{"runs-on": "ubuntu-latest", "steps": action.Runs.Steps}}})
	if err != nil {
		t.Fatal(err)
	}
	putFile(t, dir, ".github/workflows/steps.yaml", workflow.String()+string(jobs))
	mustShell(t, dir, "git init -q && actionlint")
}

// newPullRequest makes this history, in which each commit sets the value of one folder:
//
//	start - theirs (main) - merge
//	    \                  /
//	     first - second (topic)
//
// It returns the event of a pull request that was opened at start.
func newPullRequest(t *testing.T) (runner, contexts) {
	r := newRunner(t)
	for _, dir := range []string{"first", "second", "theirs"} {
		putFile(t, r.origin, "apps/"+dir+"/kustomization.yaml", "resources: [settings.yaml]\n")
		putFile(t, r.origin, "apps/"+dir+"/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "+dir+"}\n")
	}
	r.inOrigin(`change() { echo "data: {key: value-of-$1}" >>apps/$1/settings.yaml; git commit -qam $1; }
git init -q -b main; git add .; git commit -qm start; git tag start
git checkout -qb topic; change first; change second
git checkout -q main; change theirs
git checkout -q --detach; git merge -q --no-ff -m merge topic; git tag merge`)
	return r, contexts{
		"github.event_name":                  "pull_request",
		"github.event.pull_request.number":   "3",
		"github.event.pull_request.base.ref": "main",
		"github.event.pull_request.base.sha": r.inOrigin("git rev-parse start"),
		"github.event.pull_request.head.sha": r.inOrigin("git rev-parse topic"),
	}
}

// mustShowOwnChange asks for a report with both commits of the pull request, and nothing of main.
func (r runner) mustShowOwnChange(j job) {
	r.Helper()
	shows := func(dir string) bool { return strings.Contains(j.summary, "value-of-"+dir) }
	if !j.passed || !shows("first") || !shows("second") || shows("theirs") {
		r.Errorf("passed: %t\n%s\n%s", j.passed, j.log, j.summary)
	}
}

// mustRefuse asks for a failure that gives its reason, and no report.
func (r runner) mustRefuse(j job, reason string) {
	r.Helper()
	if j.passed || j.summary != "" || !strings.Contains(j.log, "::error::") || !strings.Contains(j.log, reason) {
		r.Errorf("want a refusal with %q. passed: %t\n%s\n%s", reason, j.passed, j.log, j.summary)
	}
}

func TestActionReviewsThePullRequestOrFails(t *testing.T) {
	r, event := newPullRequest(t)
	// In updated, the head is itself a merge: of main into the pull request.
	r.inOrigin("git checkout -qb updated topic; git merge -q --no-ff -m update main; git checkout -q --detach main")
	r.inOrigin("git merge -q --no-ff -m merge updated; git tag merge-of-updated")
	for _, c := range []struct {
		head, checkout string
		isReviewed     bool
	}{
		{"topic", "merge", true},
		{"topic", "topic", true},
		{"updated", "merge-of-updated", true},
		{"updated", "updated", true},
		{"topic", "main", false},
		{"topic", "start", false},
		{"topic", "topic~", false},
		{"topic", "updated", false},
		{"updated", "merge", false},
	} {
		for _, name := range []string{"pull_request", "pull_request_target"} {
			for depth, shallow := range map[string]bool{"full": false, "shallow": true} {
				t.Run(strings.Join([]string{name, c.head, c.checkout, depth}, ","), func(t *testing.T) {
					r := r
					r.T = t
					r.checkOut(c.checkout, shallow)
					j := r.run(event.with(contexts{
						"github.event_name":                  name,
						"github.event.pull_request.head.sha": r.inOrigin("git rev-parse " + c.head),
					}))
					if c.isReviewed {
						r.mustShowOwnChange(j)
					} else {
						r.mustRefuse(j, "neither the head of the pull request nor a merge of it")
					}
				})
			}
		}
	}
}

func TestActionIsNotMisledByABranchThatHasThePullRequest(t *testing.T) {
	r, event := newPullRequest(t)
	// It has been merged since, and the job is run again.
	r.checkOut("topic", false)
	r.inWorkspace("git fetch -q origin +refs/tags/merge:refs/remotes/origin/main")
	r.mustShowOwnChange(r.run(event))

	// The checkout is of a fork, whose main has the first commit.
	r.checkOut("topic", false)
	r.inWorkspace("git remote set-url origin file:///stranger/b; git update-ref refs/remotes/origin/main HEAD~")
	r.mustShowOwnChange(r.run(event))
}

func TestActionInAMergeQueue(t *testing.T) {
	r, _ := newPullRequest(t)
	// A queue that rebases has no merge commit, and the parent of its head is a part of the change.
	r.inOrigin("git checkout -q --detach topic; git rebase -q main; git tag rebased")
	for _, head := range []string{"merge", "rebased"} {
		event := contexts{
			"github.event_name":                 "merge_group",
			"github.event.merge_group.base_sha": r.inOrigin("git rev-parse main"),
			"github.event.merge_group.head_sha": r.inOrigin("git rev-parse " + head),
		}
		for _, shallow := range []bool{false, true} {
			r.checkOut(head, shallow)
			r.mustShowOwnChange(r.run(event))
		}
		r.checkOut("main", false)
		r.mustRefuse(r.run(event), "not the head of the merge group")
	}
	if calls := r.read("hosts"); calls != "" {
		t.Errorf("there is no pull request to comment on, and gh is called:\n%s", calls)
	}
}

func TestActionTakesAMergeGroupForItsBranch(t *testing.T) {
	r, _ := newPullRequest(t)
	r.inOrigin("git checkout -qb develop start")
	putFile(t, r.origin, "cluster/sync.yaml", `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: "https://git.example/acme/fleet", ref: {branch: develop}}
---
`+fluxUnit("path: apps/first"))
	r.inOrigin("git add .; git commit -qm follow; git checkout -q --detach; git cherry-pick topic~; git tag queued")
	r.checkOut("queued", false)
	r.inWorkspace("git remote add public https://git.example/acme/fleet")
	j := r.run(contexts{
		"github.event_name":                 "merge_group",
		"github.event.merge_group.base_ref": "refs/heads/develop",
		"github.event.merge_group.base_sha": r.inOrigin("git rev-parse develop"),
		"github.event.merge_group.head_sha": r.inOrigin("git rev-parse queued"),
	})
	if !strings.Contains(j.summary, "Kustomization/flux-system/unit") || !strings.Contains(j.summary, "value-of-first") {
		t.Errorf("the unit that follows develop does not get the change:\n%s\n%s", j.log, j.summary)
	}
}

func TestActionRefusesOtherEvents(t *testing.T) {
	r, _ := newPullRequest(t)
	r.checkOut("topic", false)
	for _, name := range []string{"push", "workflow_dispatch", "issue_comment", "workflow_run"} {
		r.mustRefuse(r.run(contexts{"github.event_name": name}), name+" has no pull request to review")
	}
}

func TestActionFetchesTheBaseWithTheToken(t *testing.T) {
	r, event := newPullRequest(t)
	backend := cgi.Handler{
		Path: peer.Require(t, "git"), Args: []string{"http-backend"}, InheritEnv: []string{"GIT_CONFIG_GLOBAL"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Join(r.temp, "server"), "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password != jobToken {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, request)
	}))
	defer server.Close()

	for _, checkout := range []string{"merge", "topic"} {
		r.checkOut(checkout, true)
		r.inWorkspace("git remote set-url origin " + server.URL + "/a/b; git config credential.helper 'store --file ../stored'")
		// The token is not for another server, and so the base stays out of reach.
		r.mustRefuse(r.run(event), "fetch-depth: 0")
		r.mustShowOwnChange(r.run(event.with(contexts{"github.server_url": server.URL})))
	}
	if strings.Contains(r.read("stored")+r.read("workspace/.git/config"), jobToken) {
		t.Error("the token is left on disk")
	}
}

func TestActionCommentsOnItsOwnServer(t *testing.T) {
	r, event := newPullRequest(t)
	r.checkOut("merge", false)
	for _, host := range []string{"github.com", "acme.ghe.com", "git.example"} {
		putFile(t, r.temp, "hosts", "")
		r.mustShowOwnChange(r.run(event.with(contexts{"github.server_url": "https://" + host})))
		if got, want := r.read("hosts"), strings.Repeat(host+" "+jobToken+" "+jobToken+"\n", 2); got != want {
			t.Errorf("gh has got:\n%s", got)
		}
	}
}

func TestActionKeepsOneComment(t *testing.T) {
	r, event := newPullRequest(t)
	r.checkOut("merge", false)
	wantInComment := func(want string) {
		t.Helper()
		if got := r.read("comment"); !strings.HasPrefix(got, "<!-- kply ") || !strings.Contains(got, want) {
			t.Errorf("want %q in the comment:\n%s", want, got)
		}
	}

	r.mustShowOwnChange(r.run(event))
	wantInComment("value-of-first")
	r.inWorkspace("echo 'dta: {}' >>apps/first/settings.yaml")
	if j := r.run(event); j.passed || !strings.Contains(j.log, "::error file=apps/first/settings.yaml") {
		t.Errorf("a mistake passes: %t\n%s", j.passed, j.log)
	}
	wantInComment("kply check has failed")
	r.inWorkspace("git checkout -q HEAD~ .")
	r.run(event)
	wantInComment("No object changes")
	r.run(event.with(contexts{"inputs.comment": "false"}))
	if got, want := r.read("writes"), "POST repos/a/b/issues/3/comments\n"+strings.Repeat("PATCH repos/a/b/issues/comments/7\n", 2); got != want {
		t.Errorf("got the writes:\n%s", got)
	}

	putFile(t, r.temp, "read-only", "")
	if j := r.run(event); !j.passed || !strings.Contains(j.log, "::warning::") {
		t.Errorf("a comment that was not written must be a warning. passed: %t\n%s", j.passed, j.log)
	}
}

func TestActionInAWorkingDirectory(t *testing.T) {
	r, event := newPullRequest(t)
	r.checkOut("merge", true)
	inApps := event.with(contexts{"inputs.working-directory": "./apps/"})
	r.mustShowOwnChange(r.run(inApps))
	r.inWorkspace("echo 'dta: {}' >>apps/first/settings.yaml")
	if j := r.run(inApps); j.passed || !strings.Contains(j.log, "::error file=apps/first/settings.yaml") {
		t.Errorf("a mistake passes: %t\n%s", j.passed, j.log)
	}

	r.inWorkspace("mv apps moved; ln -s moved apps")
	for _, dir := range []string{"apps", "./apps/", "apps/theirs"} {
		r.mustRefuse(r.run(event.with(contexts{"inputs.working-directory": dir})), "symbolic link")
	}
}

func TestActionFailsOnDataLoss(t *testing.T) {
	r, event := newPullRequest(t)
	guarded := event.with(contexts{"inputs.fail-on": "data-loss"})
	r.checkOut("topic", false)
	r.mustShowOwnChange(r.run(guarded))

	claim := "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}"
	r.inOrigin("git checkout -q topic; echo '" + claim + "' >apps/first/settings.yaml; git commit -qam claim; git tag claim")
	r.inOrigin("git rm -qr apps/first; git commit -qm loss")
	losing := contexts{
		"github.event.pull_request.base.sha": r.inOrigin("git rev-parse claim"),
		"github.event.pull_request.head.sha": r.inOrigin("git rev-parse topic"),
	}
	r.checkOut("topic", false)
	if j := r.run(guarded.with(losing)); j.passed || !strings.Contains(j.summary, "The job fails") {
		t.Errorf("passed: %t\n%s\n%s", j.passed, j.log, j.summary)
	}
	if j := r.run(event.with(losing)); !j.passed {
		t.Errorf("without the input, it fails:\n%s", j.log)
	}
}

func TestActionHandsOnItsInputs(t *testing.T) {
	r, event := newPullRequest(t)
	r.checkOut("merge", false)
	r.mustShowOwnChange(r.run(event.with(contexts{
		"inputs.strict": "true", "inputs.fetch": "true",
		"inputs.flags": "--allow-partial --validate --keep-going --strict\n--kube-version 1.33 --require-schemas --root apps --show-secrets",
	})))
	for _, c := range []struct{ input, value, reason string }{
		{"strict", "yes", "strict takes true or false"},
		{"fetch", "1", "fetch takes true or false"},
		{"flags", "--against=HEAD", "cannot have --against"},
		{"fail-on", "loss", "fail-on takes data-loss"},
		{"flags", "-o json", "cannot have -o"},
	} {
		r.mustRefuse(r.run(event.with(contexts{"inputs." + c.input: c.value})), c.reason)
	}
	privileged := event.with(contexts{"github.event_name": "pull_request_target", "inputs.flags": "--enable-alpha-plugins"})
	r.mustRefuse(r.run(privileged), "this repository's token")

	// This stand-in tells what kply is given.
	r.install("kply", "#!/bin/sh\necho \"$*\" >>\"$RUNNER_TEMP/calls\"; env >>\"$RUNNER_TEMP/calls\"; echo report\n")
	t.Setenv("GITHUB_TOKEN", jobToken)
	for value, want := range map[string]int{"false": 0, "true": 2} {
		putFile(t, r.temp, "calls", "")
		r.run(event.with(contexts{"inputs.fetch": value}))
		calls := r.read("calls")
		if got := strings.Count(calls, " --fetch "); got != want || calls == "" {
			t.Errorf("with fetch: %s, %d commands get --fetch", value, got)
		}
		if strings.Contains(calls, jobToken) {
			t.Error("kply gets the token")
		}
	}
}

func TestActionFailsIfKplyGivesNoAnswer(t *testing.T) {
	r, event := newPullRequest(t)
	r.checkOut("merge", false)
	for _, status := range []string{"1", "2", "137"} {
		r.install("kply", "#!/bin/sh\ntest $1 = check || exit "+status+"\n")
		if j := r.run(event); j.passed || !strings.Contains(j.summary, "could not compare") {
			t.Errorf("with the status %s, passed: %t\n%s", status, j.passed, j.summary)
		}
	}
}

func TestBinaryKeyFollowsEveryFile(t *testing.T) {
	peer.Require(t, "bash")
	peer.Require(t, "git")
	dir := t.TempDir()
	putFile(t, dir, ".ci/binary-key", readFile(t, "../../.ci/binary-key"))
	putFile(t, dir, "internal/a/a.go", "package a\n")
	keyIn := func(dir string) string { return mustShell(t, dir, "bash .ci/binary-key") }
	keys := []string{keyIn(dir)}

	elsewhere := t.TempDir()
	if err := os.CopyFS(elsewhere, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	mustShell(t, elsewhere, "git init -q")
	if key := keyIn(elsewhere); key != keys[0] {
		t.Errorf("the same files have the keys %q and %q", keys[0], key)
	}
	for _, edit := range []string{
		"echo >>internal/a/a.go",
		"mv internal/a/a.go internal/a/a_linux.go",
		"echo >go.sum",
		"echo {} >internal/a/embedded.json",
	} {
		mustShell(t, dir, edit)
		keys = append(keys, keyIn(dir))
	}
	keys = append(keys, mustShell(t, dir, "GOOS=plan9 bash .ci/binary-key"))
	if distinct := slices.Compact(slices.Sorted(slices.Values(keys))); len(distinct) != len(keys) {
		t.Errorf("an edit leaves the key as it was: %q", keys)
	}
}
