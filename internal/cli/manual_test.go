package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/testing/peer"
)

// TestManualSessions replays the console blocks of every page, in order and in
// one folder. If the page says that they run in an example, that is a git
// repository with a copy of it. A yaml block whose first line is a comment is the file of that name.
// A diff block edits files.
// A block that starts with cat brings its own files, and gets a folder of its own.
func TestManualSessions(t *testing.T) {
	t.Setenv("LC_ALL", "C")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, name := range append(manualPages(t), "../README.md") {
		path := filepath.Join(manualDir, name)
		page := readFile(t, path)
		if !fenced("console").MatchString(page) && !shownOutput.MatchString(page) {
			continue
		}
		t.Run(strings.TrimPrefix(name, "../"), func(t *testing.T) {
			got := replayPage(t, page)
			if *update {
				putFile(t, ".", path, got)
			} else if diff := cmp.Diff(page, got); diff != "" {
				t.Errorf("-page +run:\n%s", diff)
			}
		})
	}
}

const manualDir = "../../docs"

// shownOutput matches Markdown that a command prints, which a page shows as it renders.
var shownOutput = regexp.MustCompile(`(?s)<!-- output of: (.*?) -->\n.*?<!-- end of output -->`)

// manualPages returns the paths of all pages, relative to manualDir.
func manualPages(t *testing.T) []string {
	var pages []string
	err := fs.WalkDir(os.DirFS(manualDir), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return pages
}

// replayPage returns the page with the output that its commands give now.
func replayPage(t *testing.T, page string) string {
	dir := t.TempDir()
	if example := regexp.MustCompile("`(examples/(?:shop|[a-z]+-fleet))`").FindStringSubmatch(page); example != nil {
		peer.Require(t, "git")
		if err := os.CopyFS(dir, os.DirFS("../../"+example[1])); err != nil {
			t.Fatal(err)
		}
		mustShell(t, dir, "git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm shop")
	}
	for _, block := range fenced("yaml").FindAllStringSubmatch(page, -1) {
		if file := regexp.MustCompile(`(?s)^# (\S+)\n(.*)`).FindStringSubmatch(block[1]); file != nil {
			putFile(t, dir, file[1], file[2])
		}
	}
	blocks := regexp.MustCompile(shownOutput.String() + "|" + fenced("(?:console|diff)").String())
	return blocks.ReplaceAllStringFunc(page, func(block string) string {
		if shown := shownOutput.FindStringSubmatch(block); shown != nil {
			// The status only tells of a difference. A failure prints no report, and so fails the comparison.
			out, _ := shell(t, dir, shown[1])
			return "<!-- output of: " + shown[1] + " -->\n\n" + out + "\n<!-- end of output -->"
		}
		if edit := fenced("diff").FindStringSubmatch(block); edit != nil {
			for _, file := range regexp.MustCompile(`(?m)^--- `).Split(edit[1], -1)[1:] {
				name, lines, _ := strings.Cut(file, "\n")
				applyEdit(t, dir, name, lines)
			}
			return block
		}
		session := fenced("console").FindStringSubmatch(block)[1]
		if strings.HasPrefix(session, "$ cat ") {
			return "```console\n" + replaySession(t, t.TempDir(), session) + "```"
		}
		return "```console\n" + replaySession(t, dir, session) + "```"
	})
}

// applyEdit makes the change that the lines under "--- FILE" in a diff block show.
func applyEdit(t *testing.T, dir, name, lines string) {
	var before, after strings.Builder
	for line := range strings.Lines(lines) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	text := readFile(t, filepath.Join(dir, name))
	if strings.Count(text, before.String()) != 1 {
		t.Fatalf("%s does not have these lines once:\n%s", name, &before)
	}
	putFile(t, dir, name, strings.Replace(text, before.String(), after.String(), 1))
}

// replaySession runs each command. Showing a file that is not there yet creates it.
func replaySession(t *testing.T, dir, session string) string {
	var replayed strings.Builder
	for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(session, -1)[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		if name, ok := strings.CutPrefix(command, "cat "); ok {
			if _, err := os.Stat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) {
				putFile(t, dir, name, shown)
			}
		}
		out, err := shell(t, dir, command)
		// The status of diff also tells of a difference, and a pipe hides that of kply.
		telling := !strings.HasPrefix(command, "kply diff") && !strings.Contains(command, " | ")
		if telling && (err != nil) != strings.Contains(out, "error") {
			t.Errorf("%s: the status (%v) does not fit the output:\n%s", command, err, out)
		}
		replayed.WriteString("$ " + command + "\n" + out)
	}
	return replayed.String()
}

// TestManualScripts holds the commands that need servers or other programs to the scripts that run them.
func TestManualScripts(t *testing.T) {
	scriptOf := func(command string) string { return readFile(t, filepath.Join("testdata", command, "manual.txtar")) }
	scripts := scriptOf("vendor") + scriptOf("helm") + scriptOf("function")
	blocks := slices.Concat(
		shellBlocks(t, "reference/remotes.md"), shellBlocks(t, "reference/helm.md"), shellBlocks(t, "reference/kustomize.md"))
	for _, block := range blocks {
		for command := range strings.Lines(block) {
			want := "\nexec " + command
			if variable, rest, _ := strings.Cut(command, " "); strings.Contains(variable, "=") {
				want = "\nenv " + variable + "\nexec " + rest
			}
			if !strings.Contains(scripts, want) {
				t.Errorf("no script runs %s", command)
			}
		}
	}
}

// TestInstalling runs the README's first commands, but for the one that runs
// this test, and then puts what they installed in the place of kustomize.
func TestInstalling(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it links kply twice, and makes a symbolic link")
	}
	bin, home := t.TempDir(), t.TempDir()
	t.Setenv("GOBIN", bin)
	commands := regexp.MustCompile(`(?m)^go test .*`).ReplaceAllString(shellBlock(t, "../README.md", "go run"), "")
	if got := mustShell(t, "../..", "set -e\n"+commands); !strings.Contains(got, "name: prod-web\n") {
		t.Errorf("the example is not built:\n%s", got)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	link := shellBlock(t, "gitops.md", ".local/bin")
	if got := mustShell(t, "../..", link+"~/.local/bin/kustomize build examples/shop/base"); !strings.Contains(got, "name: web\n") {
		t.Errorf("the link builds nothing:\n%s", got)
	}
}

func fenced(language string) *regexp.Regexp {
	return regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
}

// shellBlocks returns the sh blocks of a page.
func shellBlocks(t *testing.T, page string) []string {
	t.Helper()
	var blocks []string
	for _, match := range fenced("sh").FindAllStringSubmatch(readFile(t, filepath.Join(manualDir, page)), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no sh block", page)
	}
	return blocks
}

// shellBlock returns the first of them that holds some text.
func shellBlock(t *testing.T, page, holding string) string {
	t.Helper()
	for _, block := range shellBlocks(t, page) {
		if strings.Contains(block, holding) {
			return block
		}
	}
	t.Fatalf("%s shows no %s", page, holding)
	return ""
}
