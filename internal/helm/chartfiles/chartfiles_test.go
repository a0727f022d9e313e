package chartfiles_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/helm/chartfiles"
)

func folder(names string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name := range strings.FieldsSeq(names) {
		fsys[name] = &fstest.MapFile{Data: []byte(name)}
	}
	return fsys
}

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
}

type entry struct {
	name string
	data []byte
}

func archive(t *testing.T, entries ...entry) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	w := tar.NewWriter(zipped)
	for _, e := range entries {
		headerErr := w.WriteHeader(&tar.Header{Name: e.name, Size: int64(len(e.data))})
		_, err := w.Write(e.data)
		if err := errors.Join(headerErr, err); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(w.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestFolderFollowsHelmignoreAndLinks(t *testing.T) {
	fsys := folder("Chart.yaml a.bak top.txt build/a conf/build conf/top.txt conf/no-a conf.txt templates/.hidden templates/a.yaml")
	fsys[".helmignore"] = &fstest.MapFile{Data: []byte("\uFEFF# comment\r\n*.bak\r\n/top.txt\nbuild/\nconf/no-*\n")}
	fsys["linked"] = link("templates")
	files, err := new(chartfiles.Reader).Folder(fsys)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Fields(".helmignore Chart.yaml conf/build conf/top.txt conf.txt linked/.hidden linked/a.yaml templates/a.yaml")
	if diff := cmp.Diff(want, files.Names()); diff != "" {
		t.Error(diff)
	}
	packed, err := files.Pack()
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := new(chartfiles.Reader).Archive(packed)
	if diff := cmp.Diff(files, unpacked); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFolderRefuses(t *testing.T) {
	for want, fsys := range map[string]fstest.MapFS{
		"leads to nothing":    {"a": link("absent")},
		"not a regular file":  {"a": {Mode: fs.ModeNamedPipe}},
		"pattern on line 2":   {".helmignore": {Data: []byte("a\n**/b")}},
		"more than the 5 MiB": {"a": {Data: make([]byte, 5<<20+1)}},
	} {
		if _, err := new(chartfiles.Reader).Folder(fsys); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestArchiveRefusesNamesOutsideItsFolder(t *testing.T) {
	for _, name := range []string{"c/../../a", "c//etc/a", "alone", "Chart.yaml/a", `c\..\..\a`, "c/c:/a"} {
		if files, err := new(chartfiles.Reader).Archive(archive(t, entry{name, nil})); err == nil {
			t.Errorf("%s: got %v", name, files)
		}
	}
}

func TestPackRefusesANameThatHelmWouldReadAsAnother(t *testing.T) {
	if _, err := (chartfiles.Files{`a\values.schema.json`: nil}).Pack(); err == nil {
		t.Error("got no error")
	}
}

func TestArchivesShareOneLimit(t *testing.T) {
	bomb := archive(t, entry{"c/a", make([]byte, 5<<20)})
	files := chartfiles.Files{}
	for i := range 21 {
		files[fmt.Sprintf("charts/%d.tgz", i)] = bomb
	}
	if _, err := files.Any(func(string, []byte) bool { return false }); !errors.Is(err, chartfiles.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAnySeesAllThatHelmCouldRead(t *testing.T) {
	wanted := archive(t, entry{`c\.\wanted`, nil})
	twice := archive(t, entry{"c/charts/a.tgz", wanted}, entry{"c/charts/a.tgz", nil})
	files := chartfiles.Files{"charts/_broken.tgz": []byte("no archive"), "charts/b/charts/c.tgz": twice}
	if found, err := files.Any(func(name string, _ []byte) bool { return name == "wanted" }); !found || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
}
