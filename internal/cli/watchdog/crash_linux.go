package watchdog

import (
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// dumpWanted is how much of a crash report is let through. That reaches the header of the goroutine at fault.
// A whole report is several times as long, so the runtime does not get to its end, where it would exit.
const dumpWanted = 3000

// A sentinel holds all that it takes to start the successor, since nothing can be allocated during a crash.
type sentinel struct {
	// crashes is the end of a pipe that the runtime writes to only when it crashes.
	crashes uintptr
	buffer  [dumpWanted]byte
	// inherited holds the file descriptors that the successor needs.
	inherited   [2]uintptr
	program     *byte
	arguments   []*byte
	environment []*byte
}

// interceptCrashes turns a crash of the Go runtime into a restart. The runtime
// prints its report to file descriptor 2, so that becomes a file in memory.
func (w *Watchdog) interceptCrashes() error {
	keptBack, err := fileInMemory("stderr")
	if err != nil {
		return err
	}
	readEnd, writeEnd, err := lockstepPipe()
	if err != nil {
		return err
	}

	// Until the sentinel stands, a crash must take its usual course: it would wait at the pipe for good.
	w.crashPipe = writeEnd
	if err := w.postSentinel(readEnd, writeEnd); err != nil {
		return err
	}
	if err := debug.SetCrashOutput(writeEnd, debug.CrashOptions{}); err != nil {
		return err
	}
	w.keptBack.Store(keptBack)
	if err := unix.Dup2(int(keptBack.Fd()), unix.Stderr); err != nil {
		return err
	}
	// The report is to be long, and to tell which work the goroutine at fault belongs to.
	debug.SetTraceback("system")
	return os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",tracebacklabels=1", ","))
}

// lockstepPipe returns a pipe that holds one write at a time, so that the writer goes on only as far as it is read.
func lockstepPipe() (readEnd uintptr, writeEnd *os.File, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_DIRECT); err != nil {
		return 0, nil, err
	}
	writeEnd = os.NewFile(uintptr(ends[1]), "crashes")
	_, err = unix.FcntlInt(writeEnd.Fd(), unix.F_SETPIPE_SZ, os.Getpagesize())
	return uintptr(ends[0]), writeEnd, err
}

// postSentinel returns once a sentinel no longer needs the runtime.
func (w *Watchdog) postSentinel(readEnd uintptr, writeEnd *os.File) error {
	s := &sentinel{crashes: readEnd, inherited: [2]uintptr{w.logFile.Fd(), w.Stderr.Fd()}}
	// The system has handed over these strings, so none holds a NUL.
	s.program, _ = syscall.BytePtrFromString(ownProgram)
	s.arguments, _ = syscall.SlicePtrFromStrings(os.Args)
	s.environment, _ = syscall.SlicePtrFromStrings(w.successorEnvironment(crashed))
	go s.stand()
	// The second write returns once the first has been read.
	for range 2 {
		if _, err := writeEnd.WriteString("\n"); err != nil {
			return err
		}
	}
	return nil
}

// stand waits for a crash, and then starts the successor.
//
// A crashing runtime schedules no goroutine. So this one tells the runtime that
// it enters a system call, and never comes back: from then on it may not
// allocate, grow its stack or write a pointer.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (s *sentinel) stand() {
	entersyscallblock()
	for read := uintptr(0); read < dumpWanted; {
		n, _, errno := syscall.RawSyscall(unix.SYS_READ, s.crashes, uintptr(unsafe.Pointer(&s.buffer)), dumpWanted)
		if errno == 0 {
			read += n
		}
	}
	for _, fd := range &s.inherited {
		_, _, _ = syscall.RawSyscall(unix.SYS_FCNTL, fd, unix.F_SETFD, 0)
	}
	arguments := unsafe.SliceData(s.arguments)
	environment := unsafe.SliceData(s.environment)
	_, _, _ = syscall.RawSyscall(unix.SYS_EXECVE,
		uintptr(unsafe.Pointer(s.program)), uintptr(unsafe.Pointer(arguments)), uintptr(unsafe.Pointer(environment)))

	// There is no successor. Status 2 is the runtime's own, and no command's "no difference" or "some".
	const message = "error: kply has crashed: run it with --stack-trace to see how\n"
	_, _, _ = syscall.RawSyscall(unix.SYS_WRITE, s.inherited[1], uintptr(unsafe.Pointer(unsafe.StringData(message))), uintptr(len(message)))
	_, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, 2, 0, 0)
}

// The runtime keeps this one for outside use: see go.dev/issue/67401.
//
//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()
