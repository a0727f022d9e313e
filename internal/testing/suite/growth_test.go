package suite

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kply/kply/internal/testing/peer"
)

// A shape is a command line with its input, both of which can be made at any size.
//
// In the text of either, what stands between « and » is repeated, with its number for each #.
// So is a file that has a # in its name.
type shape struct {
	name string
	// size is the smaller of the two.
	size    int
	command string
	// status is the exit status that shows the command to have done the work that is meant.
	status int
	files  files
	// committed, if set, is what git holds.
	committed files
	// request, if set, is what an editor asks of the command.
	request *editorRequest
}

type files map[string]string

func (f files) and(others files) files {
	all := maps.Clone(f)
	maps.Copy(all, others)
	return all
}

func shapes() []shape {
	return slices.Concat(buildShapes(), mistakeShapes(), editShapes(), reviewShapes(), kubeShapes(), checkShapes(), clusterCheckShapes(), renderShapes(),
		chartShapes(), generatedShapes(), editorShapes(), limitShapes())
}

// BenchmarkGrowth runs each shape at one size and at ten times that, and reports the ratio
// of the CPU times. That is to stay under 15, but for the shapes under limits.
func BenchmarkGrowth(b *testing.B) {
	program := buildProgram(b, "./cmd/kply")
	for _, s := range shapes() {
		b.Run(s.name, func(b *testing.B) {
			var small, large time.Duration
			for b.Loop() {
				small += s.cost(b, program, s.size)
				large += s.cost(b, program, 10*s.size)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(large.Milliseconds())/float64(b.N), "large-ms")
			b.ReportMetric(float64(large)/float64(small), "large/small")
		})
	}
}

// BenchmarkStartup reports the CPU time of kply version, as a multiple of an empty Go program's. That is to stay under six.
func BenchmarkStartup(b *testing.B) {
	// Releases are linked statically, as an empty program always is.
	b.Setenv("CGO_ENABLED", "0")
	sources := b.TempDir()
	files{"main.go": "package main\n\nfunc main() {}\n"}.write(b, sources, 1)
	emptyProgram := buildProgram(b, filepath.Join(sources, "main.go"))
	program := buildProgram(b, "./cmd/kply")

	var empty, version time.Duration
	for b.Loop() {
		empty += shape{}.cost(b, emptyProgram, 1)
		version += shape{command: "version"}.cost(b, program, 1)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(version.Seconds()*1000/float64(b.N), "version-ms")
	b.ReportMetric(float64(version)/float64(empty), "version/empty")
}

func buildProgram(b *testing.B, source string) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "program")
	goCommand(b, "build", "-trimpath", "-o", program, source)
	return program
}

func (s shape) cost(b *testing.B, program string, size int) time.Duration {
	b.Helper()
	return s.costIn(b, program, s.write(b, size), size)
}

func (s shape) costIn(b *testing.B, program, dir string, size int) time.Duration {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
	defer cancel()
	var messages strings.Builder
	cmd := exec.CommandContext(ctx, program, strings.Fields(atSize(s.command, size))...)
	cmd.Dir, cmd.Stderr = dir, &messages
	var err error
	if s.request != nil {
		err = s.request.ask(b, cmd)
	} else {
		err = cmd.Run()
	}
	if cmd.ProcessState.ExitCode() != s.status {
		b.Fatalf("at size %d, expected status %d: %v\n%.600s", size, s.status, err, messages.String())
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// write returns a new folder that holds the input.
func (s shape) write(b *testing.B, size int) string {
	b.Helper()
	dir := b.TempDir()
	if s.committed != nil {
		s.committed.write(b, dir, size)
		for _, args := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm a", "rm -rq ."} {
			cmd := exec.CommandContext(b.Context(), peer.Require(b, "git"), strings.Fields(args)...)
			if cmd.Dir = dir; cmd.Run() != nil {
				b.Fatalf("git %s failed", args)
			}
		}
	}
	s.files.write(b, dir, size)
	return dir
}

func (f files) write(b *testing.B, dir string, size int) {
	b.Helper()
	for name, text := range f {
		text, copies := atSize(text, size), 1
		if strings.Contains(name, "#") {
			copies = size
		}
		for i := range copies {
			path := filepath.Join(dir, withNumber(name, i))
			if os.MkdirAll(filepath.Dir(path), 0o750) != nil || os.WriteFile(path, []byte(withNumber(text, i)), 0o600) != nil {
				b.Fatalf("cannot write %s", path)
			}
		}
	}
}

func atSize(text string, size int) string {
	var out strings.Builder
	for text != "" {
		var once, repeated string
		once, text, _ = strings.Cut(text, "«")
		repeated, text, _ = strings.Cut(text, "»")
		out.WriteString(once)
		for i := range size {
			out.WriteString(withNumber(repeated, i))
		}
	}
	return out.String()
}

func withNumber(text string, i int) string { return strings.ReplaceAll(text, "#", strconv.Itoa(i)) }
