//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func put(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666))
}

// expect compares all that is in the working folder. A link is "-> TARGET", and an empty folder "/".
func expect(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		delete(got, filepath.Dir(name))
		if target, err := os.Readlink(name); err == nil {
			got[name] = "-> " + target
		} else if entry.IsDir() {
			got[name] = "/"
		} else if data, err := os.ReadFile(name); err == nil {
			got[name] = string(data)
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

// nobody is a user without rights, for tests that run as root.
const nobody = 65534

// asUser runs work without the rights of root.
func asUser(t *testing.T, work func()) {
	t.Helper()
	if os.Geteuid() == 0 {
		here, _ := os.Getwd()
		must(t, os.Chmod(filepath.Dir(here), 0o777), os.Chmod(here, 0o777), syscall.Seteuid(nobody))
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	work()
}

func TestReplacingKeepsModeAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, put("deep/file", "old"), os.Chmod("deep/file", 0o640), os.Mkdir("deep/er", 0o777), put("twin", "old"))
	must(t, os.Symlink("deep/er", "short"), os.Symlink("short/../file", "link"), os.Symlink("later", "dangling"), os.Link("twin", "hard"))
	held, err := os.Open("deep/file")
	must(t, err)
	defer held.Close()

	must(t, Write("link", []byte("new"), nil), Write("dangling", []byte("made"), nil), Write("hard", []byte("both"), nil))
	expect(t, map[string]string{
		"deep/file": "new", "deep/er": "/", "short": "-> deep/er", "link": "-> short/../file",
		"later": "made", "dangling": "-> later", "twin": "both", "hard": "both",
	})
	before, _ := held.Stat()
	if after, _ := os.Stat("deep/file"); after.Mode() != 0o640 || os.SameFile(before, after) {
		t.Errorf("the mode is %v, and the file was written in place: %t", after.Mode(), os.SameFile(before, after))
	}
}

func TestOwnerIsKept(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make a file of another user")
	}
	t.Chdir(t.TempDir())
	must(t, put("file", "old"), os.Chown("file", 1000, 1001), os.Chmod("file", 0o666))
	must(t, Write("file", []byte("by root"), nil))
	asUser(t, func() { must(t, Write("file", []byte("by another"), nil)) })
	expect(t, map[string]string{"file": "by another"})
	var stat syscall.Stat_t
	if must(t, syscall.Stat("file", &stat)); stat.Uid != 1000 || stat.Gid != 1001 {
		t.Errorf("the owner is %d:%d", stat.Uid, stat.Gid)
	}
}

func TestTheFileDecidesWhoMayWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	asUser(t, func() {
		must(t, put("locked", "old"), os.Chmod("locked", 0o444), put("closed/open", "old"), os.Chmod("closed", 0o555))
		expectError(t, Write("locked", []byte("new"), nil), "cannot write locked: permission denied")
		must(t, Write("closed/open", []byte("new"), nil), os.Chmod("closed", 0o755))
	})
	expect(t, map[string]string{"locked": "old", "closed/open": "new"})
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, put("input", "mine"), os.Symlink("input", "soft"), os.Link("input", "hard"), os.Symlink("loop", "loop"))
	inputs := NewInputs(func() []string { return []string{"absent", "input"} })
	for path, want := range map[string]string{
		".": "it is a folder", "no/file": "no such file", "loop": "too many levels",
		"input": "it is an input", "soft": "it is an input", "hard": "it is an input",
	} {
		expectError(t, Write(path, nil, inputs), "cannot write "+path+": "+want)
	}
	expect(t, map[string]string{"input": "mine", "soft": "-> input", "hard": "mine", "loop": "-> loop"})
}

func TestOpenDescriptorIsWrittenWhereItStands(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	must(t, err)
	_, before := log.WriteString("before ")
	must(t, before, Write("/dev/fd/"+strconv.Itoa(int(log.Fd())), []byte("output"), nil))
	_, after := log.WriteString(" after")
	must(t, after, log.Close())
	expect(t, map[string]string{"log": "before output after"})
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	pipe, err := os.OpenFile("pipe", os.O_RDWR, 0)
	must(t, err, Write("pipe", []byte("x"), nil))
	defer pipe.Close()
	if info, _ := os.Lstat("pipe"); info.Mode().Type() != fs.ModeNamedPipe {
		t.Fatalf("the pipe became %v", info.Mode())
	}
	got := make([]byte, 2)
	if n, err := pipe.Read(got); string(got[:n]) != "x" {
		t.Errorf("read %q, error %v", got[:n], err)
	}
}

// The test runs itself again, in a mount namespace of its own.
func TestMountedFileIsWrittenInPlace(t *testing.T) {
	if os.Getenv("KPLY_TEST_MOUNTED") != "" {
		must(t, Write("inside", []byte("new"), nil))
		return
	}
	self, err := os.Executable()
	t.Chdir(t.TempDir())
	must(t, err, put("outside", "old"), put("inside", "hidden"))
	const mount = "mount --bind outside inside"
	if exec.CommandContext(t.Context(), "unshare", "-rm", "sh", "-c", mount).Run() != nil {
		t.Skip("cannot mount here")
	}
	t.Setenv("KPLY_TEST_MOUNTED", "1")
	if out, err := exec.CommandContext(t.Context(), "unshare", "-rm", "sh", "-c", mount+` && "$0" -test.run=`+t.Name(), self).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	expect(t, map[string]string{"outside": "new", "inside": "hidden"})
}

func TestLockMakesWritersTakeTurns(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, put("real/file", ""), os.Symlink("real/file", "link"))
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			path := []string{"real/file", "link"}[i%2]
			unlock, err := Lock(t.Context(), path)
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			data, err := os.ReadFile(path)
			if err := errors.Join(err, Write(path, append(data, 'x'), nil)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	expect(t, map[string]string{"real/file": strings.Repeat("x", 20), "link": "-> real/file"})
}
