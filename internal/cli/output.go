package cli

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/atomicfile"
)

// inputsOf returns the files that the output of finished builds may not replace.
func inputsOf(ctx context.Context, builder *kply.Builder, dirs ...string) *atomicfile.Inputs {
	// The search ignores cancellation, since an incomplete list would leave inputs unprotected.
	return atomicfile.NewInputs(func() []string { return builder.Inputs(context.WithoutCancel(ctx), dirs...) })
}

// writeOutput writes a result where --output says: to a file, or into a folder.
func writeOutput(ctx context.Context, result *kply.Result, output string, inputs *atomicfile.Inputs) error {
	if info, err := os.Stat(output); err != nil || !info.IsDir() {
		return atomicfile.Write(output, result.YAML(), inputs)
	}
	files, err := result.Files()
	if err != nil {
		return err
	}
	folder, err := atomicfile.OpenFolder(ctx, output)
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, file := range files {
		if err := folder.Stage(file.Name, file.YAML); err != nil {
			return err
		}
	}
	failed := folder.Spare(inputs)
	if len(failed) == 0 {
		failed, err = folder.Commit()
	}
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		err = errors.Join(err, failed[name])
	}
	return err
}
