package watchdog

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kply/kply/internal/support/worklog"
)

const (
	// timeLimitVariable overrides defaultTimeLimit.
	timeLimitVariable = "KPLY_TIME_LIMIT"
	defaultTimeLimit  = time.Minute

	// handoverVariable is set for a successor alone. It holds a handover.
	handoverVariable = "KPLY_WATCHDOG_HANDOVER"
	handoverFormat   = "%d %d %d"

	ownProgram = "/proc/self/exe"
)

// Watchdog watches this process.
type Watchdog struct {
	// Stderr takes the place of os.Stderr, whose text is kept back until Flush.
	Stderr *os.File
	// Verdict, if set, is the error with which the command must fail before it does any work.
	Verdict error

	timeLimit time.Duration
	log       *worklog.Log
	logFile   *os.File
	// crashPipe is kept open for the sentinel, which would otherwise read its end.
	crashPipe *os.File
	// keptBack is what takes the place of file descriptor 2, once something does.
	keptBack atomic.Pointer[os.File]
}

// A handover is what a process tells its successor: why it ends, and two of its file descriptors.
type handover struct {
	cause       cause
	log, stderr uintptr
}

// Start returns the context for all work of the process. Call Flush before the process ends.
func Start(ctx context.Context, options Options) (context.Context, *Watchdog) {
	w := &Watchdog{Stderr: os.Stderr}
	w.timeLimit, w.Verdict = timeLimit()
	if w.Verdict != nil {
		return ctx, w
	}
	if text, isSuccessor := os.LookupEnv(handoverVariable); isSuccessor {
		w.Verdict = w.succeed(text)
		return ctx, w
	}
	// Where a sandbox forbids one of the means, work goes on unwatched.
	if unix.Access(ownProgram, unix.X_OK) != nil {
		return ctx, w
	}
	logFile, err := fileInMemory("worklog")
	if err != nil {
		return ctx, w
	}
	stderr, err := unix.FcntlInt(os.Stderr.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return ctx, w
	}
	w.Stderr = os.NewFile(uintptr(stderr), os.Stderr.Name())
	w.logFile = logFile
	w.log = worklog.New(&mappedWriter{file: logFile})

	intercept := sync.OnceFunc(func() {
		if !options.ShowCrashes {
			_ = w.interceptCrashes()
		}
	})
	if !options.OwnCodeOnly || len(resourceLimits()) > 0 {
		intercept()
	}
	time.AfterFunc(busyInterval, func() {
		intercept()
		w.monitor()
	})
	return worklog.NewContext(ctx, w.log), w
}

// Flush passes on what was written to os.Stderr, as by a library or by --output /dev/stderr.
func (w *Watchdog) Flush() {
	if keptBack := w.keptBack.Load(); keptBack != nil {
		_, _ = w.Stderr.WriteString(contentOf(keptBack)) // There is nowhere to report that.
	}
}

func timeLimit() (time.Duration, error) {
	text := os.Getenv(timeLimitVariable)
	if text == "" {
		return defaultTimeLimit, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s: expected a duration such as 90s or 5m, found %q", timeLimitVariable, text)
	}
	return limit, nil
}

// restart replaces the process with its successor. It returns only if that fails.
func (w *Watchdog) restart(why cause) error {
	for _, file := range []*os.File{w.logFile, w.Stderr} {
		if _, err := unix.FcntlInt(file.Fd(), unix.F_SETFD, 0); err != nil {
			return err
		}
	}
	return syscall.Exec(ownProgram, os.Args, w.successorEnvironment(why))
}

func (w *Watchdog) successorEnvironment(why cause) []string {
	value := fmt.Sprintf(handoverFormat, why, w.logFile.Fd(), w.Stderr.Fd())
	return append(os.Environ(), handoverVariable+"="+value)
}

// succeed takes over from a predecessor, and returns the error that ended it.
func (w *Watchdog) succeed(text string) error {
	var from handover
	if _, err := fmt.Sscanf(text, handoverFormat, &from.cause, &from.log, &from.stderr); err != nil {
		return fmt.Errorf("%s is for kply's own use", handoverVariable)
	}
	var dump string
	if from.cause == crashed {
		dump = contentOf(os.Stderr)
	}
	if err := unix.Dup2(int(from.stderr), unix.Stderr); err != nil {
		return err
	}
	state := worklog.Read(contentOf(os.NewFile(from.log, "worklog")))
	cleanUp(state)
	return verdict(from.cause, dump, state, w.timeLimit)
}

func fileInMemory(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// contentOf returns as much of a fileInMemory as can be read.
func contentOf(file *os.File) string {
	content, _ := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
	return string(content)
}
