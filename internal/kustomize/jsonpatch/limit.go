package jsonpatch

import (
	"math"

	"github.com/kply/kply/internal/yaml/growth"
)

// checkLimits refuses an object that copies or moves have made too large or too deep.
func (d *document) checkLimits() error {
	var err error
	switch {
	case d.copied > 0:
		_, err = growth.Measure(d.root, 0, 0)
	case d.moved:
		_, err = growth.Measure(d.root, 0, math.MinInt) // Moves add nothing, so size is no concern.
	}
	return err
}
