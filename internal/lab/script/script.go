// Package script holds the two files through which a test directs the scripted provider and learns what core sent it.
// Both are in the root module. Values are msgpack, so that unknowns keep their refinements.
package script

import "github.com/tfshim/tfshim/internal/schema"

const (
	// File holds a Script as JSON.
	File = "script.json"
	// CallsFile gains a line of JSON for each Call.
	CallsFile = "calls.jsonl"
)

// Script holds the provider's resources by type name.
type Script map[string]Resource

// Resource is a resource type and its reply to each RPC.
type Resource struct {
	Schema schema.Object
	// State answers UpgradeResourceState and ReadResource.
	State           []byte
	Plan            []byte
	RequiresReplace [][]Step
	// Result answers a create or an update, and Deleted a delete.
	Result, Deleted []byte
	Legacy          bool
}

// Step is an attribute's name, else a map's key, else a list's index.
type Step struct {
	Attribute, Key string
	Index          int
}

// Call is a request to plan or to apply.
type Call struct {
	Type                    string
	Apply                   bool
	Prior, Config, Proposed []byte
}
