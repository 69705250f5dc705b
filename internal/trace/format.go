// Package trace writes the calls between core and upstream to files, and reads them back. Package mask masks their values.
// docs/reference/formats.md describes the format.
package trace

import (
	"time"

	"google.golang.org/grpc/codes"

	"github.com/tfshim/tfshim/internal/answer"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Format is the version of the format that is written. A reader takes the earlier ones too.
const Format = 2

// line is one line of a file. Exactly one field is set, except that a Process comes with the Format.
type line struct {
	Format  int         `json:"format,omitempty"`
	Process *Process    `json:"process,omitempty"`
	Schema  *typeSchema `json:"schema,omitempty"`
	Begin   *Call       `json:"begin,omitempty"`
	Call    *Call       `json:"call,omitempty"`
	End     *end        `json:"end,omitempty"`
	// Full is the last line of a recording that has reached its limit.
	Full bool `json:"full,omitempty"`
	// Gap appears only in an export. It says what was missing from the recording that was exported.
	Gap *Gap `json:"gap,omitempty"`
}

// Gap is a part of a trace that is missing or damaged, in which a failure could hide.
type Gap struct {
	// Text ends the sentence "The trace is incomplete: ".
	Text string `json:"text"`
	// Superseded says that a later command has planned anew.
	Superseded bool `json:"superseded,omitempty"`
}

// Process is one run of the shim as a plugin or, with a Command, one `tfshim run`.
type Process struct {
	Start    time.Time `json:"start"`
	Provider string    `json:"provider,omitempty"`
	Version  string    `json:"version,omitempty"`
	Protocol int       `json:"protocol,omitempty"`
	// Core is the process id of the core that started the plugin.
	Core int `json:"core,omitempty"`
	// Root is a digest that differs between root modules, and between their workspaces and backends.
	Root string `json:"root,omitempty"`
	// Key names the key without giving it away. Digests can be compared only under one key.
	Key    string `json:"key,omitempty"`
	Values bool   `json:"values,omitempty"`
	// Names are the keys inside documents that the rules spell, under their digests.
	Names mask.Names `json:"names,omitempty"`
	// Spellings are the kinds, alone or together, that the findings have looked for.
	Spellings [][]value.Spelling `json:"spellings,omitempty"`

	// Command is core's subcommand, and Exit its exit code.
	Command string `json:"command,omitempty"`
	Exit    int    `json:"exit,omitempty"`

	// Number counts the processes of a trace from 1.
	Number int `json:"-"`
	Format int `json:"-"`
	// Took and Ended are set once the process has been read. It has not ended if it or its core was killed, or if it is still running.
	Took  time.Duration `json:"-"`
	Ended bool          `json:"-"`
	// Full says that the recording reached its limit, so the process's later calls are missing.
	Full bool `json:"-"`
	// Superseded says that the process is part of a recording in which a later command has planned anew.
	Superseded bool `json:"-"`
	// ProviderUnknown says that the provider's configuration held an unknown.
	ProviderUnknown bool `json:"-"`
	// CoreVersion is set once Configure has been read.
	CoreVersion string `json:"-"`
}

type end struct {
	Took time.Duration `json:"took"`
}

// Call is one of core's calls. Its Exchange is what core sent and got.
type Call struct {
	// Number counts the calls of a process from 1.
	Number int      `json:"n"`
	RPC    wire.RPC `json:"rpc"`
	Type   string   `json:"type,omitempty"`
	Exchange
	Upstream []UpstreamCall  `json:"upstream,omitempty"`
	Repairs  []Repair        `json:"repairs,omitempty"`
	Findings answer.Findings `json:"findings,omitzero"`
	// Omitted says why a call that has values was recorded without them.
	Omitted string `json:"omitted,omitempty"`
	// Rehearses is set in a re-plan that the shim made up for a rehearsal. It is the number of core's Plan that was rehearsed.
	Rehearses int `json:"rehearses,omitempty"`

	Process *Process `json:"-"`
	// Schema is nil for a call that is about no resource type or data source.
	Schema schema.Object `json:"-"`
	// Unfinished marks a call that began and did not end.
	Unfinished bool `json:"-"`
	// source is FILE:LINE.
	source string
	names  mask.Names
}

// UpstreamCall is a call that the shim made.
type UpstreamCall struct {
	RPC wire.RPC `json:"rpc"`
	// Same says that the request and the reply are core's, and so are not repeated.
	Same bool `json:"same,omitempty"`
	Exchange
}

// Exchange is a request and its outcome. At counts from the start of the process.
type Exchange struct {
	At      time.Duration `json:"at"`
	Took    time.Duration `json:"took,omitempty"`
	Request Request       `json:"request,omitzero"`
	Reply   Reply         `json:"reply,omitzero"`
	Status  *Status       `json:"status,omitempty"`
}

// Request has objects for Read, Plan, Apply and ReadData alone. Private data is never recorded.
type Request struct {
	Prior     mask.Object `json:"prior,omitzero"`
	Config    mask.Object `json:"config,omitzero"`
	Planned   mask.Object `json:"planned,omitzero"`
	Enveloped bool        `json:"enveloped,omitempty"`
	// Unknown says that the configuration held an unknown. It is for calls whose configuration is not recorded.
	Unknown bool `json:"unknown,omitempty"`
	// CoreVersion is for Configure alone.
	CoreVersion string `json:"core_version,omitempty"`
}

// Reply is wire.Reply as it is recorded.
type Reply struct {
	State           mask.Object  `json:"state,omitzero"`
	RequiresReplace []path       `json:"requires_replace,omitempty"`
	Diagnostics     []Diagnostic `json:"diagnostics,omitempty"`
	Legacy          bool         `json:"legacy,omitempty"`
	Deferred        bool         `json:"deferred,omitempty"`
}

// Diagnostic is an error or a warning.
type Diagnostic struct {
	Error     bool       `json:"error,omitempty"`
	Summary   mask.Token `json:"summary,omitempty"`
	Detail    mask.Token `json:"detail,omitempty"`
	Attribute path       `json:"attribute,omitempty"`
}

// Status is a gRPC error.
type Status struct {
	Code    codes.Code `json:"code"`
	Message mask.Token `json:"message,omitempty"`
}

// Repair is what one verb changed.
type Repair struct {
	Rule  string   `json:"rule"`
	Verb  string   `json:"verb"`
	Paths []string `json:"paths"`
}

// Failed reports whether the outcome is an error. Unimplemented is none, since core accepts it, nor is Canceled, which core causes.
func (e Exchange) Failed() bool {
	for _, d := range e.Reply.Diagnostics {
		if d.Error {
			return true
		}
	}
	return e.Status != nil && e.Status.Code != codes.Unimplemented && e.Status.Code != codes.Canceled
}

// kindOf says what the type in a call is, and whether its values are recorded.
func kindOf(rpc wire.RPC) (kind schema.Kind, hasValues bool) {
	switch rpc {
	case wire.Read, wire.Plan, wire.Apply:
		return schema.Resource, true
	case wire.ValidateResource:
		return schema.Resource, false
	case wire.ReadData:
		return schema.Data, true
	case wire.ValidateData:
		return schema.Data, false
	default:
		return "", false
	}
}
