// Command kply builds kustomize overlays. See docs/reference/commands.md.
package main

import (
	"os"

	"github.com/kply/kply/internal/cli"
	_ "github.com/kply/kply/internal/cli/hugepages"
)

func main() { os.Exit(cli.Main()) }
