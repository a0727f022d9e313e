package chartfiles

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// maxNesting is how deep archives may lie within archives. One can be made to hold itself.
const maxNesting = 20

// Archive reads a packed chart, whose files all lie in one folder.
func (r *Reader) Archive(data []byte) (Files, error) {
	files := Files{}
	err := r.eachInArchive(data, func(name string, content []byte) error {
		files[name] = content
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("the archive is empty")
	}
	return files, nil
}

func (r *Reader) eachInArchive(data []byte, visit func(name string, content []byte) error) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("expected an archive of gzip and tar: %w", err)
	}
	// Long names and other extensions of tar are read within Next, where count does not see them.
	stream := &io.LimitedReader{R: unzipped, N: 2 * maxSize}
	archive := tar.NewReader(stream)
	for {
		before := stream.N
		header, err := archive.Next()
		r.size += before - stream.N
		switch {
		case stream.N == 0:
			return ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // nameInChart judges that.
			return err
		}
		if err := r.count(header.Name, header.Size); err != nil {
			return err
		}
		if header.FileInfo().IsDir() || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		name, err := nameInChart(header.Name)
		if err != nil {
			return err
		}
		// To Helm a link is an empty file.
		content := bytes.NewBuffer(make([]byte, 0, max(header.Size, 0)+bytes.MinRead))
		if _, err := content.ReadFrom(archive); err != nil {
			return err
		}
		if err := visit(name, content.Bytes()); err != nil {
			return err
		}
	}
}

// nameInChart takes the top folder off a name in an archive, which may have been made on Windows.
func nameInChart(packed string) (string, error) {
	separator := "/"
	if strings.Contains(packed, `\`) {
		separator = `\`
	}
	top, rest, _ := strings.Cut(packed, separator)
	name := path.Clean(strings.ReplaceAll(rest, `\`, "/"))
	hasDrive := len(name) > 2 && name[1:3] == ":/"
	if top == Metadata || name == "." || path.IsAbs(name) || strings.HasPrefix(name, "..") || hasDrive {
		return "", fmt.Errorf("%q does not lie in the archive's one folder", packed)
	}
	return name, nil
}

// Pack returns an archive, not compressed, in which Helm finds just these files.
func (f Files) Pack() ([]byte, error) {
	var archive bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression) // The level is valid.
	w := tar.NewWriter(zipped)
	for _, name := range f.Names() {
		packed := "chart/" + name
		found, err := nameInChart(packed)
		if err != nil || found != name {
			return nil, fmt.Errorf("helm cannot take a file named %q from an archive: rename it, or list it in %s", name, ignoreFile)
		}
		if err := w.WriteHeader(&tar.Header{Name: packed, Mode: 0o644, Size: int64(len(f[name]))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zipped.Close())
	return archive.Bytes(), err
}

// Any reports whether test holds for one of the files, or for one in the archive of a subchart at any depth.
// It tries all that Helm could read, even what has a name twice or precedes damage, and fails only for a limit.
func (f Files) Any(test func(name string, content []byte) bool) (bool, error) {
	errFound := errors.New("found")
	var r Reader
	var visit func(name string, content []byte, depth int) error
	visit = func(name string, content []byte, depth int) error {
		switch {
		case test(name, content):
			return errFound
		case !strings.HasPrefix(name, "charts/") || !strings.Contains(name, ".tgz"):
			return nil
		case depth == maxNesting:
			return fmt.Errorf("%w: its archives nest more than %d deep", ErrTooLarge, maxNesting)
		}
		err := r.eachInArchive(content, func(name string, content []byte) error { return visit(name, content, depth+1) })
		if errors.Is(err, errFound) || errors.Is(err, ErrTooLarge) {
			return err
		}
		return nil
	}
	for _, name := range f.Names() {
		err := visit(name, f[name], 0)
		if errors.Is(err, errFound) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}
