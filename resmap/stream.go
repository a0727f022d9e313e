package resmap

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/resource"
)

// MaxOutput is how many bytes of YAML one ResMap may come to.
const MaxOutput = 256 << 20

// Documents returns each Resource as YAML, exactly as kustomize prints it.
func (m *ResMap) Documents(ctx context.Context) ([][]byte, error) {
	return m.documents(ctx, func(r *resource.Resource, err error) error { return diag.At(source.Of(r.Node()), err) })
}

// documents has blame say which object an error is about.
func (m *ResMap) documents(ctx context.Context, blame func(*resource.Resource, error) error) ([][]byte, error) {
	resources := m.Resources()
	documents := make([][]byte, len(resources))
	errs := make([]error, len(resources))
	reports := make([]diag.Reporter, len(resources))
	scratch := sync.Pool{New: func() any { return new([]byte) }}
	var size atomic.Int64
	parallel.Each(len(resources), func(i int) {
		if size.Load() > MaxOutput || ctx.Err() != nil {
			return
		}
		reports[i].Corrected = m.Report.Corrected
		buffer := scratch.Get().(*[]byte)
		defer scratch.Put(buffer)
		root := resources[i].Node()
		if *buffer, errs[i] = emit.Append((*buffer)[:0], root, &reports[i]); errs[i] != nil {
			errs[i] = blame(resources[i], errs[i])
		}
		documents[i] = bytes.Clone(*buffer)
		size.Add(int64(len(*buffer)))
	})
	if size.Load() > MaxOutput {
		return nil, diag.Errorf(source.Pos{}, "the output is larger than %d MiB", MaxOutput>>20)
	}
	for i := range reports {
		m.Report.Join(&reports[i])
	}
	return documents, errors.Join(ctx.Err(), errors.Join(errs...))
}
