package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
)

// unpack reads a packed chart, whose files all lie in one folder. helm checks their names when it gets them.
func (r *reading) unpack(data []byte) (Chart, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	chart, archive := Chart{}, tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return chart, nil
		}
		if err == nil {
			err = r.count(int(min(header.Size, maxSize+1)))
		}
		if err != nil {
			return nil, err
		}
		if _, name, ok := strings.Cut(header.Name, "/"); ok && header.Typeflag == tar.TypeReg {
			if chart[name], err = io.ReadAll(archive); err != nil {
				return nil, err
			}
		}
	}
}
