package trace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfshim/tfshim/internal/answer"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// maxTraced is the size of the largest call whose values a trace holds.
const maxTraced = 16 << 20

// Source is the provider that a Recorder records.
type Source struct {
	Address, Version string
	Protocol         *wire.Protocol
	Schemas          func(context.Context) (*wire.Schemas, error)
	// Root is any text that tells this root module and its state from others.
	Root string
	// Asked are the rules whose conditions and messages are judged now, for a replay that will lack the values.
	Asked rules.Set
}

// Recorder writes the calls of one process. It is safe for concurrent use.
type Recorder struct {
	source Source
	key    mask.Key
	names  mask.Names
	values bool
	// unasked marks the recording of every run, which keeps only what explain needs, and no digest of a write-only value.
	unasked bool
	// progress is for an unasked recording alone.
	progress *progress
	maxCall  int
	start    time.Time
	file     *file
	backlog  backlog
	// applying is set from the first re-plan or write on.
	applying atomic.Bool
	calls    atomic.Int64
	types    sync.Map
	// routines holds each pair of RPC and type that the recording has a routine call of. It keeps only the first such call.
	routines sync.Map

	mu sync.Mutex
	// configured are the strings in the provider's configuration, which a kept message must not repeat.
	configured []string
}

// knownType is a type whose schema is in the file.
type knownType struct {
	fields  schema.Object
	asked   []*rules.Rule
	masking mask.Type
}

// NewRecorder starts a file in dir. If that fails, the Recorder does nothing, and Recorders.Err says why.
func NewRecorder(dir string, values bool, source Source) *Recorder {
	r := &Recorder{source: source, values: values, maxCall: maxTraced}
	r.begin(dir, func() (mask.Key, error) {
		if err := makeFolder(dir); err != nil {
			return nil, err
		}
		// The folder may be the user's own, and so may a file of that name.
		return soundKey(dir, isBlank)
	})
	return r
}

func (r *Recorder) begin(dir string, readKey func() (mask.Key, error)) {
	k, err := readKey()
	r.start, r.key, r.file = time.Now(), k, &file{err: err}
	if err == nil {
		r.names = mask.NamesIn(k, r.source.Asked.Rules)
		r.file = create(dir, Process{
			Start: r.start, Provider: r.source.Address, Version: r.source.Version, Protocol: r.source.Protocol.Version,
			Core: os.Getppid(), Root: string(k.Token(r.source.Root)), Key: k.Name(), Values: r.values, Names: r.names, Spellings: value.TextSpellings(),
		})
	}
	r.backlog.write, r.backlog.wait = r.file.write, maxWait
}

// observe returns nil once the file has failed.
func (r *Recorder) observe(rpc wire.RPC, request proxy.Message) func(Record) {
	if r.progress != nil {
		r.progress.began(rpc)
	}
	if r.file.failure() != nil {
		return nil
	}
	call := Call{Number: int(r.calls.Add(1)), RPC: rpc, Exchange: Exchange{At: time.Since(r.start)}}
	var head wire.Head
	if request.Len() > 0 {
		head = r.source.Protocol.Peek(rpc, request)
	}
	call.Type = head.Type
	if rpc.Writes() || r.progress != nil && r.progress.isReplan(rpc) {
		r.applying.Store(true)
		r.backlog.clear()
	}
	if !r.unasked || rpc == wire.Apply {
		r.file.write(line{Begin: &call})
	}
	if rpc == wire.Configure && r.values {
		r.mu.Lock()
		r.configured = append(r.configured, r.source.Protocol.ConfiguredStrings(rpc, request.Bytes())...)
		r.mu.Unlock()
	}
	return func(record Record) {
		call.Took, call.Request.Enveloped = time.Since(r.start)-call.At, head.Enveloped
		if r.isRoutine(call, record) {
			return
		}
		// This may ask upstream for its schema, so it does not wait.
		recorded, err := r.recordType(call)
		lines := func() []line {
			lines := []line{r.finish(call, recorded, err, request, record)}
			if len(record.Rehearsed) > 0 {
				replan := Call{Number: int(r.calls.Add(1)), RPC: wire.Plan, Type: call.Type, Rehearses: call.Number, Exchange: Exchange{At: call.At + call.Took}}
				lines = append(lines, r.finish(replan, recorded, err, record.Rehearsed[0].Request, record.Rehearsed[0].Record))
			}
			return lines
		}
		if size := request.Len() + record.size(); r.mayWait(size) {
			r.backlog.later(size, lines)
		} else {
			r.backlog.now(lines()...)
		}
	}
}

// mayWait is false in a trace that the user has asked for, and once the process has begun to apply. There a kill must not cost a line.
func (r *Recorder) mayWait(size int) bool {
	return r.unasked && !r.applying.Load() && size <= maxWaiter
}

// isRoutine reports whether a call has no values, went well, and is not the first of its kind.
func (r *Recorder) isRoutine(call Call, record Record) bool {
	if _, hasValues := kindOf(call.RPC); !r.unasked || hasValues || record.Err != nil {
		return false
	}
	_, seen := r.routines.LoadOrStore([2]string{string(call.RPC), call.Type}, true)
	return seen && (record.Reply.Len() == 0 || len(r.source.Protocol.Failures(call.RPC, record.Reply)) == 0)
}

// finish makes a call's line. err says why its type is not known.
func (r *Recorder) finish(call Call, recorded knownType, err error, request proxy.Message, record Record) line {
	_, hasValues := kindOf(call.RPC)
	for _, repair := range record.Repairs {
		call.Repairs = append(call.Repairs, Repair{repair.Verb.Origin, string(repair.Verb.Name), value.PathNames(repair.Paths)})
	}
	// Core's own call comes first.
	made := []RawCall{{RPC: call.RPC, Request: request, Reply: record.Reply, Err: record.Err}}
	for _, u := range record.Upstream {
		same := made[0].repeats(u)
		call.Upstream = append(call.Upstream, UpstreamCall{u.RPC, same, Exchange{At: u.Start.Sub(r.start), Took: u.End.Sub(u.Start)}})
		if !same {
			made = append(made, u)
		}
	}

	switch {
	case !hasValues:
	case request.Len()+record.Reply.Len() > r.maxCall:
		err = fmt.Errorf("the call is larger than %d MiB", r.maxCall>>20)
	case err == nil:
		err = r.withValues(&call, recorded, made)
	}
	if hasValues && err != nil {
		call.Omitted = err.Error()
	}
	if !hasValues || err != nil {
		r.withoutValues(&call, recorded, made)
	}
	if r.progress != nil {
		r.progress.ended(&call)
	}
	return line{Call: &call}
}

func (r *Recorder) close(isComplete bool) {
	r.backlog.clear()
	if isComplete {
		r.file.end(r.start)
	}
	err := r.file.close()
	if r.progress == nil {
		return
	}
	// A file that stopped at the limit says so itself.
	if err != nil && !errors.Is(err, errFull) {
		r.progress.recording.noteLoss()
	}
	r.progress.close()
}

// recordType writes a type's schema before the first call about it.
func (r *Recorder) recordType(call Call) (knownType, error) {
	kind, _ := kindOf(call.RPC)
	if kind == "" {
		return knownType{}, nil
	}
	name := typeName{kind, call.Type}
	once, ok := r.types.Load(name)
	if !ok {
		once, _ = r.types.LoadOrStore(name, sync.OnceValues(func() (knownType, error) {
			var fields schema.Object
			schemas, err := r.source.Schemas(context.Background())
			if err == nil {
				fields, err = schemas.Type(name.Kind, name.Type)
			}
			if err != nil || fields == nil {
				// The error may be upstream's, in its own words.
				return knownType{}, errors.New("the provider gave no schema for the type")
			}
			r.file.write(line{Schema: &typeSchema{name, encodeFields(fields)}})
			asked := r.source.Asked.For(name.Kind, name.Type, fields)
			return knownType{fields, asked, mask.NewType(fields, asked)}, nil
		}))
	}
	return once.(func() (knownType, error))()
}

func (r *Recorder) withValues(call *Call, recorded knownType, made []RawCall) error {
	exchanges := make([]wire.Messages, len(made))
	for i, u := range made {
		request, requestErr := r.source.Protocol.DecodeRequest(u.RPC, u.Request.Bytes(), recorded.fields)
		reply, replyErr := r.source.Protocol.DecodeReply(u.RPC, u.Reply.Bytes(), recorded.fields)
		if r.unasked && requestErr == nil && replyErr == nil {
			requestErr = recorded.masking.BlankWriteOnly(&request.Prior, &request.Config, &request.Planned, &reply.State)
		}
		if requestErr != nil || replyErr != nil {
			return errors.New("the call is malformed or nested too deeply")
		}
		exchanges[i] = wire.Messages{Request: request, Reply: reply, Err: u.Err}
	}
	e := mask.NewEncoder(r.key, recorded.masking, mask.Options{KeepValues: r.values, Frugal: r.unasked})
	if r.values && slices.ContainsFunc(exchanges, hasMessage) {
		r.withholdSecrets(e, exchanges)
	}
	call.fillAll(e, exchanges)
	if err := e.Err(); err != nil {
		return err
	}
	call.Findings = answer.Find(e, r.names, recorded.asked, exchanges)
	return nil
}

func hasMessage(m wire.Messages) bool { return m.Err != nil || len(m.Reply.Diagnostics) > 0 }

// withholdSecrets keeps a message masked if it quotes the provider's configuration or a secret of this call.
func (r *Recorder) withholdSecrets(e *mask.Encoder, exchanges []wire.Messages) {
	var objects []wire.Object
	for _, exchange := range exchanges {
		objects = append(objects, exchange.Objects()...)
	}
	r.mu.Lock()
	configured := slices.Clone(r.configured)
	r.mu.Unlock()
	e.Withhold(configured, objects)
}

// withoutValues records how a call ended. It masks the call's messages even in a trace that keeps values:
// they can quote the provider's configuration, an ephemeral value or a function's argument.
func (r *Recorder) withoutValues(call *Call, recorded knownType, made []RawCall) {
	exchanges := make([]wire.Messages, len(made))
	for i, u := range made {
		exchanges[i].Err = u.Err
		if u.Reply.Len() > 0 {
			for _, d := range r.source.Protocol.Failures(u.RPC, u.Reply) {
				exchanges[i].Reply.Diagnostics = append(exchanges[i].Reply.Diagnostics, wire.Diagnostic{Severity: d.Severity, Summary: d.Summary, Detail: d.Detail})
			}
		}
	}
	e := mask.NewEncoder(r.key, mask.Type{}, mask.Options{})
	call.fillAll(e, exchanges)
	isProvider := call.RPC == wire.Configure || call.RPC == wire.ValidateProvider
	refusedConfig := call.Failed() && (isProvider || call.RPC == wire.ValidateResource)
	if call.RPC == wire.Configure || refusedConfig {
		request, err := r.source.Protocol.DecodeRequest(call.RPC, made[0].Request.Bytes(), nil)
		call.Request.Unknown = err == nil && request.Config.HasUnknown()
	}
	if call.RPC == wire.Configure {
		call.Request.CoreVersion = r.source.Protocol.CoreVersion(made[0].Request.Bytes())
	}
	if call.Failed() && isProvider {
		recorded.asked = r.source.Asked.ForProvider()
	}
	call.Findings = answer.Find(e, nil, recorded.asked, exchanges)
}
