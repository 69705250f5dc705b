package trace

import (
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// Recorders write the calls of one process, each to its own folder.
type Recorders []*Recorder

// Observe notes that a call has begun, and returns the function to call at its end.
func (all Recorders) Observe(rpc wire.RPC, request proxy.Message) func(Record) {
	var ends []func(Record)
	for _, r := range all {
		if end := r.observe(rpc, request); end != nil {
			ends = append(ends, end)
		}
	}
	return func(record Record) {
		for _, end := range ends {
			end(record)
		}
	}
}

// Err returns what stopped a trace that the user asked for, if anything has.
func (all Recorders) Err() error {
	for _, r := range all {
		if err := r.file.failure(); err != nil && !r.unasked {
			return err
		}
	}
	return nil
}

// Close marks the process as one that came to its end, unless its core died first. Core has gone by then, so there is nobody to tell of a failure.
func (all Recorders) Close(coreDied bool) {
	for _, r := range all {
		r.close(!coreDied)
	}
}
