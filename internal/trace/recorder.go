package trace

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// maxRecorded is the size of the largest call whose values are recorded.
const maxRecorded = 16 << 20

// Source is the provider that a Recorder records.
type Source struct {
	Address, Version string
	Protocol         *wire.Protocol
	Schemas          func(context.Context) (*wire.Schemas, error)
	// Asked are the rules whose conditions and messages are judged now, for a replay that will lack the values.
	Asked rules.Set
}

// Recorder writes the calls of one process. It is safe for concurrent use.
type Recorder struct {
	source Source
	key    key
	values bool
	start  time.Time
	file   *file
	calls  atomic.Int64
	types  sync.Map

	mu sync.Mutex
	// configured are the strings in the provider's configuration, which a kept message must not repeat.
	configured []string
}

// recordedType is a type whose schema is in the file.
type recordedType struct {
	fields schema.Object
	names  []string
	asked  []*rules.Rule
}

// NewRecorder starts a file in dir. If that fails, the Recorder does nothing, and Err says why.
func NewRecorder(dir string, values bool, source Source) *Recorder {
	r := &Recorder{source: source, values: values, start: time.Now()}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		r.key, err = sharedKey(dir)
	}
	if r.file = (&file{err: err}); err == nil {
		r.file = create(dir, Process{
			Start: r.start, Provider: source.Address, Version: source.Version, Protocol: source.Protocol.Version,
			Core: os.Getppid(), Key: r.key.name(), Values: values,
		})
	}
	return r
}

// Err returns what stopped the recording, if anything has.
func (r *Recorder) Err() error { return r.file.failure() }

// Close marks the process as one that ended by itself.
func (r *Recorder) Close() error { return r.file.close(r.start) }

// Observe notes that a call has begun, and returns what to tell of its end.
func (r *Recorder) Observe(rpc wire.RPC, request []byte) func(Record) {
	if r.Err() != nil {
		return nil
	}
	call := Call{Number: int(r.calls.Add(1)), RPC: rpc, Exchange: Exchange{At: time.Since(r.start)}}
	var head wire.Head
	if len(request) > 0 {
		head = r.source.Protocol.Peek(rpc, [][]byte{request})
	}
	call.Type = head.Type
	r.file.write(line{Begin: &call})
	if rpc == wire.Configure && r.values {
		r.mu.Lock()
		r.configured = append(r.configured, r.source.Protocol.ConfiguredStrings(rpc, request)...)
		r.mu.Unlock()
	}
	return func(record Record) {
		call.Took, call.Request.Enveloped = time.Since(r.start)-call.At, head.Enveloped
		r.finish(call, request, record)
	}
}

func (r *Recorder) finish(call Call, request []byte, record Record) {
	for _, repair := range record.Repairs {
		call.Repairs = append(call.Repairs, Repair{repair.Verb.Origin, string(repair.Verb.Name), value.PathNames(repair.Paths)})
	}
	// Core's own call comes first.
	made := []RawCall{{RPC: call.RPC, Request: request, Reply: record.Reply, Err: record.Err}}
	for _, u := range record.Upstream {
		same := u.RPC == call.RPC && bytes.Equal(u.Request, request) && bytes.Equal(u.Reply, record.Reply) && errors.Is(record.Err, u.Err)
		call.Upstream = append(call.Upstream, UpstreamCall{u.RPC, same, Exchange{At: u.Start.Sub(r.start), Took: u.End.Sub(u.Start)}})
		if !same {
			made = append(made, u)
		}
	}

	kind, hasValues := kindOf(call.RPC)
	recorded, err := r.recordType(typeName{kind, call.Type})
	switch {
	case !hasValues:
	case len(request)+len(record.Reply) > maxRecorded:
		err = errors.New("the call is larger than 16 MiB")
	case err == nil:
		err = r.withValues(&call, recorded, made)
	}
	if hasValues && err != nil {
		call.Omitted = err.Error()
	}
	if !hasValues || err != nil {
		r.withoutValues(&call, made)
	}
	r.file.write(line{Call: &call})
}

// recordType writes a type's schema before the first call about it.
func (r *Recorder) recordType(name typeName) (recordedType, error) {
	if name.Kind == "" {
		return recordedType{}, nil
	}
	once, ok := r.types.Load(name)
	if !ok {
		once, _ = r.types.LoadOrStore(name, sync.OnceValues(func() (recordedType, error) {
			var fields schema.Object
			schemas, err := r.source.Schemas(context.Background())
			if err == nil {
				fields, err = schemas.Type(name.Kind, name.Type)
			}
			if err != nil || fields == nil {
				// The error may be upstream's, in its own words.
				return recordedType{}, errors.New("the provider gave no schema for the type")
			}
			r.file.write(line{Schema: &typeSchema{name, encodeFields(fields)}})
			return recordedType{fields, fields.Names(), r.source.Asked.For(name.Kind, name.Type, fields)}, nil
		}))
	}
	return once.(func() (recordedType, error))()
}

func (r *Recorder) withValues(call *Call, recorded recordedType, made []RawCall) error {
	exchanges := make([]wire.Messages, len(made))
	for i, u := range made {
		request, requestErr := r.source.Protocol.DecodeRequest(u.RPC, u.Request, recorded.fields)
		reply, replyErr := r.source.Protocol.DecodeReply(u.RPC, u.Reply, recorded.fields)
		if requestErr != nil || replyErr != nil {
			return errors.New("the call is malformed or nested too deeply")
		}
		exchanges[i] = wire.Messages{Request: request, Reply: reply, Err: u.Err}
	}
	e := newEncoder(newMasker(r.key), recorded.fields)
	if e.values = r.values; r.values {
		e.secrets = r.secrets(recorded.fields, exchanges)
	}
	if e.fillAll(call, exchanges); e.err != nil {
		return e.err
	}
	call.Findings = find(e.masker, recorded.names, recorded.asked, exchanges)
	return nil
}

// withoutValues records how a call ended, and masks the texts of it whatever the setting:
// they can quote the provider's configuration, an ephemeral value or a function's argument.
func (r *Recorder) withoutValues(call *Call, made []RawCall) {
	exchanges := make([]wire.Messages, len(made))
	for i, u := range made {
		if exchanges[i].Err = u.Err; len(u.Reply) > 0 {
			for _, d := range r.source.Protocol.Failures(u.RPC, u.Reply) {
				exchanges[i].Reply.Diagnostics = append(exchanges[i].Reply.Diagnostics, wire.Diagnostic{Severity: d.Severity, Summary: d.Summary, Detail: d.Detail})
			}
		}
	}
	newEncoder(newMasker(r.key), nil).fillAll(call, exchanges)
}

// fillAll takes core's exchange, and then those of upstream's that differ from it.
func (c *encoder) fillAll(call *Call, exchanges []wire.Messages) {
	c.fill(&call.Exchange, exchanges[0])
	for i := range call.Upstream {
		if !call.Upstream[i].Same {
			exchanges = exchanges[1:]
			c.fill(&call.Upstream[i].Exchange, exchanges[0])
		}
	}
}

// secrets lists what stays masked in a call that has messages.
func (r *Recorder) secrets(fields schema.Object, exchanges []wire.Messages) []string {
	if !slices.ContainsFunc(exchanges, func(m wire.Messages) bool { return m.Err != nil || len(m.Reply.Diagnostics) > 0 }) {
		return nil
	}
	r.mu.Lock()
	secrets := slices.Clone(r.configured)
	r.mu.Unlock()
	for _, exchange := range exchanges {
		for _, object := range exchange.Objects() {
			if value, err := object.Value(); err == nil {
				secrets = appendSecrets(secrets, fields, value)
			}
		}
	}
	return secrets
}

func appendSecrets(secrets []string, fields schema.Object, object cty.Value) []string {
	for path, v := range cty.DeepValues(object) {
		if !v.IsKnown() || v.IsNull() || v.Type() != cty.String && v.Type() != cty.Number {
			continue
		}
		for i := range path {
			if f, _ := fields.At(path[:i+1]); f != nil && (f.Sensitive || f.WriteOnly) {
				secrets = append(secrets, value.Text(v))
				break
			}
		}
	}
	return secrets
}
