package cli

import (
	"github.com/spf13/cobra"

	"github.com/kply/kply/internal/lsp"
)

func (a *app) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Answer an editor, as a language server",
		Long: `Speak the Language Server Protocol on standard input and output. An editor starts this.
It gets the findings of check in unsaved text, the final values of a field, definitions
and references, and the keys that a chart takes. Settings come from kply.yaml, if any.
No program but git is run, and nothing is fetched.`,
		Example: "  kply lsp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return lsp.Serve(cmd.Context(), a.stdin, a.stdout, lsp.Options{AllowPaths: a.allowPaths})
		},
	}
	// The client library of VS Code passes it.
	cmd.Flags().Bool("stdio", true, "use standard input and output, as it always does")
	return cmd
}
