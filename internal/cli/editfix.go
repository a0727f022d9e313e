package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/edit"
)

func (a *app) editFixCommand() *cobra.Command {
	var vars bool
	cmd := &cobra.Command{
		Use:   "fix",
		Short: "Replace deprecated fields by their successors",
		Long: `Replace deprecated fields by their successors, and fill in apiVersion and kind.

Patches run at another point of the build once they are under "patches". So the
folder is built before and after, and a difference is warned of.`,
		Example: "  kply edit fix",
		Args:    a.ignoresArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if vars {
				return errors.New("kply cannot convert vars to replacements: rewrite them by hand, or run kustomize's own edit fix --vars once")
			}
			return a.fix(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&vars, "vars", false, "refused: kply does not convert vars to replacements")
	return cmd
}

func (a *app) fix(ctx context.Context) error {
	before, unbuildable := kply.Build(ctx, ".", kply.Options{External: kply.External{AllowPaths: a.allowPaths}})
	disk, err := a.disk()
	if err != nil {
		return err
	}
	var done []string
	notes, err := edit.Apply(ctx, disk, func(f *edit.File) (err error) {
		done, err = f.Fix()
		return err
	})
	a.report(notes)
	if err != nil {
		return err
	}
	if len(done) == 0 {
		_, err = fmt.Fprintln(a.stdout, "nothing to fix")
		return err
	}
	if unbuildable != nil {
		a.say(kply.SeverityNote, `the builds before and after were not compared: a plain "kply build" fails in this folder`)
	} else if after, err := kply.Build(ctx, ".", kply.Options{External: kply.External{AllowPaths: a.allowPaths}}); err != nil {
		a.say(kply.SeverityWarning, "the folder no longer builds:\n"+err.Error())
	} else if !bytes.Equal(before.YAML(), after.YAML()) {
		a.say(kply.SeverityWarning, "the folder now builds other output: look at it before you commit")
	}
	_, err = fmt.Fprintln(a.stdout, strings.Join(done, "\n"))
	return err
}
