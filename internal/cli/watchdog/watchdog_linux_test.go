package watchdog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/child"
	"github.com/kply/kply/internal/support/scratch"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
)

const scenarioVariable = "WATCHDOG_TEST_SCENARIO"

var kept [][]byte

func recurse(depth int) int { return recurse(depth+1) + 1 } //nolint:staticcheck // It is to overflow the stack.

// limitTo lets the process map so many more bytes.
func limitTo(resource int, more int64) {
	statm, _ := os.Open("/proc/self/statm")
	used := readUsage(statm).writable
	if resource == unix.RLIMIT_AS {
		used = readUsage(statm).mapped
	}
	limit := uint64(used + more)
	_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit})
}

func hoard() {
	for {
		kept = append(kept, make([]byte, 1<<16))
	}
}

func compute(d time.Duration) {
	for began := time.Now(); time.Since(began) < d; {
		runtime.Gosched()
	}
}

// scenarios holds what a watched process does as its one unit.
func scenarios() map[string]func(context.Context) {
	return map[string]func(context.Context){
		"one allocation": func(context.Context) {
			limitTo(unix.RLIMIT_DATA, 1<<30)
			kept = append(kept, make([]byte, 1<<40))
		},
		"data limit": func(context.Context) {
			limitTo(unix.RLIMIT_DATA, 100<<20)
			hoard()
		},
		"address limit": func(context.Context) {
			limitTo(unix.RLIMIT_AS, 200<<20)
			hoard()
		},
		"stack": func(context.Context) {
			debug.SetMaxStack(1 << 20)
			fmt.Println(recurse(0))
		},
		"panic": func(context.Context) {
			go panic("unforeseen")
			select {}
		},
		"late panic": func(context.Context) {
			for !strings.Contains(os.Getenv("GODEBUG"), "tracebacklabels") {
				time.Sleep(busyInterval)
			}
			go panic("late")
			select {}
		},
		"loop": func(context.Context) { compute(time.Hour) },
		"child": func(ctx context.Context) {
			script := child.Command{
				Path: "/bin/sh",
				Args: []string{"-c", "echo $$ >../pid.new; mv ../pid.new ../pid; exec sleep 60"},
				Env:  os.Environ(),
			}
			go func() { _, _ = script.Output(ctx) }()
			for _, err := os.Stat("../pid"); err != nil; _, err = os.Stat("../pid") {
				time.Sleep(10 * time.Millisecond)
			}
			compute(time.Hour)
		},
		"wait": func(context.Context) {
			fmt.Fprintln(os.Stderr, "a library's line")
			time.Sleep(time.Second)
		},
		"garbage": func(context.Context) {
			debug.SetGCPercent(-1)
			limitTo(unix.RLIMIT_DATA, 300<<20)
			time.Sleep(idleInterval)
			for range 1 << 13 {
				kept = [][]byte{make([]byte, 1<<16)}
			}
		},
	}
}

// watched is a command with one unit, beside an older one that waits.
func watched(scenario func(context.Context)) int {
	ctx, dog := Start(context.Background(), Options{OwnCodeOnly: os.Getenv("OWN_CODE_ONLY") != ""})
	defer dog.Flush()
	if dog.Verdict != nil {
		fmt.Fprintln(dog.Stderr, dog.Verdict)
		return 1
	}
	_, remove, _ := scratch.Dir(ctx, ".", "")
	defer remove()
	folder, _ := atomicfile.OpenFolder(ctx, ".")
	defer folder.Close()
	_ = folder.Stage("new/deep/out.yaml", []byte("half"))
	if os.Getenv("BYSTANDER") != "" {
		_, end := worklog.Begin(ctx, "waiting", source.Location{File: "other.yaml", Line: 9})
		defer end()
	}
	ctx, end := worklog.Begin(ctx, "rendering this unit", source.Location{File: "unit.yaml", Line: 2})
	defer end()
	scenario(ctx)
	return 0
}

func TestMain(m *testing.M) {
	if name := os.Getenv(scenarioVariable); name != "" {
		os.Exit(watched(scenarios()[name]))
	}
	os.Exit(m.Run())
}

func hasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestAProcessEndsWithALocatedErrorAndLeavesNothing(t *testing.T) {
	const (
		memory = "unit.yaml:2: error: kply ran out of memory while rendering this unit\n"
		slow   = "unit.yaml:2: error: kply passed its limit of 0.2 seconds of computing while rendering this unit\n"
		short  = timeLimitVariable + "=200ms"
	)
	for _, c := range []struct {
		scenario, setting, want string
		status                  int
		limitsMemory            bool
	}{
		{"one allocation", "BYSTANDER=1", memory, 1, true},
		{"one allocation", "GOMAXPROCS=1", memory, 1, true},
		{"data limit", "GOMAXPROCS=2", memory, 1, true},
		{"address limit", "GOMAXPROCS=2", memory, 1, true},
		{"stack", "BYSTANDER=1", memory, 1, false},
		{"late panic", "OWN_CODE_ONLY=1", "unit.yaml:2: error: kply crashed while rendering this unit: late\n", 1, false},
		{"panic", "GOMAXPROCS=1", "unit.yaml:2: error: kply crashed while rendering this unit: unforeseen\n", 1, false},
		{"loop", short, slow, 1, false},
		{"child", short, slow, 1, false},
		{"wait", short, "a library's line\n", 0, false},
		{"garbage", "GOMAXPROCS=2", "", 0, true},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			if c.limitsMemory && hasRaceDetector() {
				t.Skip("the race detector maps memory of its own")
			}
			dir := filepath.Join(t.TempDir(), "work")
			if err := os.Mkdir(dir, 0o700); err != nil {
				t.Fatal(err)
			}
			program, _ := os.Executable()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, program)
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), scenarioVariable+"="+c.scenario, c.setting)
			said, _ := cmd.CombinedOutput()
			if string(said) != c.want || cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("got %s and %.500q, want status %d and %q", cmd.ProcessState, said, c.status, c.want)
			}
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%v stay behind", left)
			}
			text, _ := os.ReadFile(filepath.Join(dir, "../pid"))
			if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && !errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
				t.Error("the child still runs")
			}
		})
	}
}

func TestJudge(t *testing.T) {
	const gib = 1 << 30
	for name, c := range map[string]struct {
		// second returns the state after so many seconds.
		second func(n int) sample
		want   cause
		after  int
	}{
		"one unit computes":    {func(n int) sample { return sample{cpu: time.Duration(n) * time.Second, begun: 1} }, outOfTime, 61},
		"on many processors":   {func(n int) sample { return sample{cpu: time.Duration(n) * time.Minute, begun: 1} }, outOfTime, 61},
		"on a loaded machine":  {func(n int) sample { return sample{cpu: time.Duration(n) * time.Second / 10, begun: 1} }, outOfTime, 601},
		"a slow fetch":         {func(int) sample { return sample{begun: 1} }, none, 0},
		"no unit is under way": {func(n int) sample { return sample{cpu: time.Duration(n) * time.Second, begun: 1, ended: 1} }, none, 0},
		"a large repository": {func(n int) sample {
			return sample{cpu: time.Duration(n) * time.Second, memory: int64(n) * gib / 100, begun: 2 + n/50, ended: n / 50}
		}, none, 0},
		"one unit grows":              {func(n int) sample { return sample{memory: int64(n) * gib, begun: 1} }, outOfMemory, 4},
		"many units fill the machine": {func(n int) sample { return sample{memory: int64(n) * gib, begun: n + 1, ended: n} }, outOfMemory, 17},
	} {
		j := judge{timeLimit: time.Minute, ceiling: 16 * gib}
		got, after := none, 0
		for n := 0; n < 1000 && got == none; n++ {
			now := c.second(n)
			now.at = time.Time{}.Add(time.Duration(n) * time.Second)
			if got = j.see(now); got != none {
				after = n
			}
		}
		if got != c.want || after != c.after {
			t.Errorf("%s: got cause %d after %d seconds, want %d after %d", name, got, after, c.want, c.after)
		}
	}
}

func TestSystemLimitIsTheLowestOfTheCgroups(t *testing.T) {
	machine := systemLimit(fstest.MapFS{})
	if machine == math.MaxInt64 {
		t.Error("the machine's memory is not known")
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"version 2": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "5000\n",
		}, 5000},
		"version 1 in a container": {map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/x\n0::/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "7000\n",
		}, 7000},
		"no limit": {map[string]string{
			"proc/self/cgroup": "4:memory:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, machine},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := systemLimit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
