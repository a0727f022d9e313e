package cli

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/testing/peer"
)

// actionFile is the part of action.yml that the tests read.
type actionFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []yaml.Node }
}

func readAction(t *testing.T) (action actionFile) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readFile(t, "../../action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	return action
}

// contexts holds the values of a workflow's expressions, such as github.event_name or inputs.strict.
type contexts map[string]string

func (c contexts) with(more contexts) contexts {
	all := maps.Clone(c)
	maps.Copy(all, more)
	return all
}

// fill evaluates the expressions in a text. Each is one name, or several with || between them.
func (c contexts) fill(text string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) (value string) {
		for name := range strings.SplitSeq(strings.Trim(expression, "${}"), "||") {
			value = cmp.Or(value, c[strings.TrimSpace(name)])
		}
		return value
	})
}

const jobToken = "token-of-the-job"

// standInGH keeps one comment in a file, and logs each call.
const standInGH = `#!/bin/sh
echo "$GH_HOST $GH_TOKEN $GH_ENTERPRISE_TOKEN" >>"$RUNNER_TEMP/hosts"
case "$*" in
*--paginate*) test ! -f "$RUNNER_TEMP/comment" || echo 7 ;;
*) test ! -f "$RUNNER_TEMP/read-only" && echo "$4 $5" >>"$RUNNER_TEMP/writes" && cp "${7#body=@}" "$RUNNER_TEMP/comment" ;;
esac
`

// runner stands in for GitHub: a repository a/b on a server, and a machine that runs the action's last step.
type runner struct {
	*testing.T
	// temp holds the rest, and the files that the action and the stand-in for gh write.
	temp, origin, workspace string
}

func newRunner(t *testing.T) runner {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	peer.Require(t, "bash")
	peer.Require(t, "git")
	temp := t.TempDir()
	r := runner{t, temp, filepath.Join(temp, "server/a/b"), filepath.Join(temp, "workspace")}
	r.install("gh", standInGH)
	t.Setenv("PATH", filepath.Join(temp, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(temp, "gitconfig"))
	t.Setenv("KPLY_CACHE", filepath.Join(temp, "cache"))
	putFile(t, temp, "gitconfig", "[user]\nname = test\nemail = test@example.invalid\n[uploadpack]\nallowAnySHA1InWant = true\n")
	return r
}

func (r runner) install(program, script string) {
	putFile(r.T, r.temp, "bin/"+program, script)
	mustShell(r.T, r.temp, "chmod +x bin/"+program)
}

// inOrigin runs a script in the server's repository, and returns what it prints.
func (r runner) inOrigin(script string) string {
	r.Helper()
	return strings.TrimSpace(mustShell(r.T, r.origin, "set -e\n"+script))
}

func (r runner) inWorkspace(script string) {
	r.Helper()
	mustShell(r.T, r.workspace, "set -e\n"+script)
}

// checkOut does what actions/checkout does. Unless it is shallow, it fetches all branches too.
func (r runner) checkOut(revision string, shallow bool) {
	r.Helper()
	commit := r.inOrigin("git rev-parse " + revision)
	wanted := "origin " + commit + " '+refs/heads/*:refs/remotes/origin/*'"
	if shallow {
		wanted = "--depth=1 origin " + commit
	}
	mustShell(r.T, r.temp, "rm -rf workspace && mkdir workspace")
	r.inWorkspace("git init -q; git remote add origin 'file://" + r.origin + "'; git fetch -q " + wanted + "; git checkout -q " + commit)
}

// job is what came of running the action.
type job struct {
	passed       bool
	log, summary string
}

func (r runner) run(given contexts) job {
	r.Helper()
	action := readAction(r.T)
	known := contexts{"github.token": jobToken, "github.server_url": "https://github.com"}
	for name, input := range action.Inputs {
		known["inputs."+name] = input.Default
	}
	known = known.with(given)

	var step struct {
		Run string
		Dir string `yaml:"working-directory"`
		Env map[string]string
	}
	if err := action.Runs.Steps[len(action.Runs.Steps)-1].Decode(&step); err != nil {
		r.Fatal(err)
	}
	actionPath, err := filepath.Abs("../..")
	if err != nil {
		r.Fatal(err)
	}
	putFile(r.T, r.temp, "summary", "")
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = filepath.Join(r.workspace, known.fill(step.Dir))
	cmd.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+actionPath, "GITHUB_WORKSPACE="+r.workspace, "GITHUB_REPOSITORY=a/b",
		"RUNNER_TEMP="+r.temp, "GITHUB_STEP_SUMMARY="+filepath.Join(r.temp, "summary"))
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+known.fill(value))
	}
	log, err := cmd.CombinedOutput()
	return job{err == nil, string(log), r.read("summary")}
}

// read returns a file in temp, or nothing if there is none.
func (r runner) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.temp, name))
	return string(data)
}
