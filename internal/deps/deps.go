// Package deps holds the module requirements that no other package imports yet.
package deps

import (
	_ "github.com/agext/levenshtein"
	_ "github.com/google/go-cmp/cmp"
	_ "github.com/hashicorp/go-hclog"
	_ "github.com/hashicorp/go-plugin"
	_ "github.com/hashicorp/go-version"
	_ "github.com/hashicorp/hc-install/releases"
	_ "github.com/hashicorp/hcl"
	_ "github.com/hashicorp/hcl/v2/hclwrite"
	_ "github.com/hashicorp/terraform-plugin-framework/providerserver"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	_ "github.com/hashicorp/terraform-registry-address"
	_ "github.com/natefinch/atomic"
	_ "github.com/rogpeppe/go-internal/testscript"
	_ "github.com/spf13/cobra"
	_ "github.com/vmihailenco/msgpack/v5"
	_ "github.com/zclconf/go-cty/cty/msgpack"
	_ "golang.org/x/mod/sumdb/dirhash"
	_ "golang.org/x/term"
	_ "pgregory.net/rapid"
)
