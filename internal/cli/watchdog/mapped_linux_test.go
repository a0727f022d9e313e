package watchdog

import (
	"io"
	"strings"
	"testing"
)

func TestMappedWriterCrossesWindows(t *testing.T) {
	file, err := fileInMemory("test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	w := &mappedWriter{file: file}
	parts := []string{"first\n", strings.Repeat("long", windowSize), "last\n"}
	for _, part := range parts {
		_, err = io.WriteString(w, part)
		if err != nil {
			t.Fatal(err)
		}
	}
	if strings.TrimRight(contentOf(file), "\x00") != strings.Join(parts, "") {
		t.Error("the file does not hold what was written")
	}
}
