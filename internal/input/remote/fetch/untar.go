package fetch

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The limits for what one artifact unpacks to.
const (
	maxUnpacked = 1 << 30
	maxEntries  = 200_000
)

// tarLayout says how a controller reads an archive.
type tarLayout struct {
	isZipped bool
	// hasLinks keeps the symbolic links.
	hasLinks bool
	// dropsTop takes the first folder off each name.
	dropsTop bool
}

// untar writes the plain files and the links of an archive into an empty folder, which none can leave.
func untar(ctx context.Context, archive []byte, dir string, layout tarLayout) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var stream io.Reader = bytes.NewReader(archive)
	if layout.isZipped {
		stream, err = gzip.NewReader(stream)
		if err != nil {
			return errors.New("expected an archive of gzip and tar")
		}
	}

	limited := &io.LimitedReader{R: stream, N: maxUnpacked}
	entries := tar.NewReader(limited)
	var size int64
	for range maxEntries {
		header, err := entries.Next()
		switch {
		case limited.N == 0:
			return tooLarge(maxUnpacked)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // writeEntry judges that.
			return errors.New("it is no tar archive, or a damaged one")
		// A sparse file is larger than its part of the stream.
		case header.Size > maxUnpacked-size:
			return tooLarge(maxUnpacked)
		}
		size += header.Size
		if err := cmp.Or(ctx.Err(), layout.writeEntry(root, header, entries)); err != nil {
			return err
		}
	}
	return fmt.Errorf("it has more than %d files", maxEntries)
}

func (l tarLayout) writeEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	name := path.Clean(header.Name)
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q lies outside the archive's folder", header.Name)
	}
	if l.dropsTop {
		_, name, _ = strings.Cut(name, "/")
	}
	isFile := header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse
	isLink := header.Typeflag == tar.TypeSymlink && l.hasLinks
	if name == "" || !isFile && !isLink {
		return nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if isLink {
		return root.Symlink(header.Linkname, name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode(header.Mode&0o100 != 0))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}
