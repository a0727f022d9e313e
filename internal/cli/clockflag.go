package cli

import (
	"errors"
	"time"

	"github.com/spf13/pflag"
)

// clockFlag is the value of --now.
type clockFlag struct{ now *time.Time }

func (c clockFlag) addTo(flags *pflag.FlagSet) {
	flags.Var(c, "now", "time to write into managedFields, in place of the present")
}

func (clockFlag) String() string { return "" }

func (clockFlag) Type() string { return "time" }

func (c clockFlag) Set(text string) (err error) {
	*c.now, err = time.Parse(time.RFC3339, text)
	if err != nil {
		return errors.New("expected a time such as 2025-01-31T12:00:00Z")
	}
	return nil
}
