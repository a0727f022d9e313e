package emit

import (
	"bufio"
	"io"
	"slices"
)

const separator = "---\n"

// Stream is documents in the order in which they are written.
type Stream []Document

// Equal reports whether two Streams have the same text.
func (s Stream) Equal(other Stream) bool { return slices.EqualFunc(s, other, Document.Equal) }

// Bytes returns the text, with a line of --- between documents.
func (s Stream) Bytes() []byte {
	size := 0
	for _, document := range s {
		size += len(separator) + document.Len()
	}
	text := make([]byte, 0, size)
	for i, document := range s {
		if i > 0 {
			text = append(text, separator...)
		}
		text = document.AppendTo(text)
	}
	return text
}

// WriteTo writes what Bytes returns, without making a copy of it all.
func (s Stream) WriteTo(w io.Writer) (written int64, err error) {
	buffered := bufio.NewWriterSize(w, 64<<10)
	write := func(text string) {
		n, _ := buffered.WriteString(text) // A bufio.Writer keeps its first error for Flush.
		written += int64(n)
	}
	for i, document := range s {
		if i > 0 {
			write(separator)
		}
		for _, piece := range document {
			write(piece)
		}
	}
	err = buffered.Flush()
	return written - int64(buffered.Buffered()), err
}
