// Command tfshim stands between Terraform or OpenTofu and a provider, and repairs the provider's replies by rules.
package main

import (
	"os"

	"github.com/tfshim/tfshim/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args))
}
