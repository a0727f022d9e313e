package cli

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
)

// treeFlags are the flags of a command that can write its results into a tree of files.
type treeFlags struct {
	out   string
	prune bool
}

// addTo adds the flags. usage is that of --output-tree, which tells the layout.
func (f *treeFlags) addTo(flags *pflag.FlagSet, usage string) {
	flags.StringVar(&f.out, "output-tree", "", usage)
	flags.BoolVar(&f.prune, "prune", false, "with --output-tree, remove what kply wrote there for a source that is gone")
}

func (f *treeFlags) check() error {
	if f.prune && f.out == "" {
		return errors.New("--prune goes with --output-tree")
	}
	return nil
}

// sayStale names the files of an output tree whose sources are gone.
func (a *app) sayStale(files []kply.StaleFile) {
	for _, file := range files {
		switch path := report.OneLine(file.Path); {
		case file.Removed:
			a.say(kply.SeverityNote, "removed "+path+": its source is gone")
		case file.Ours:
			a.say(kply.SeverityNote, path+" is stale: its source is gone; --prune removes it")
		default:
			a.say(kply.SeverityNote, path+" has no source, but kply did not write it as it is, so --prune leaves it")
		}
	}
}
