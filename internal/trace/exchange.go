package trace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// encoder masks the exchanges of one call. After a failure it goes on, and keeps the first in err.
type encoder struct {
	masker
	fields schema.Object
	// secrets are values that must not show in a text that is kept.
	secrets []string
	// done holds each attribute under its name and bytes. Most are the same in all the objects of a call.
	done map[[2]string]json.RawMessage
	// versions holds, for each attribute, the strings and numbers of each value that it has had.
	versions   map[string][][]leaf
	names      spelled
	documents  []rules.Path
	secretKeys rewriting
	err        error
}

func newEncoder(m masker, t recordedType) *encoder {
	return &encoder{masker: m, fields: t.fields, documents: documentPaths(t.asked), secretKeys: t.secretKeys, done: map[[2]string]json.RawMessage{}, versions: map[string][][]leaf{}}
}

// fill sets all of e but its times and what it says of an envelope.
func (c *encoder) fill(e *Exchange, m wire.Messages) {
	e.Request.Prior, e.Request.Config, e.Request.Planned = c.object(m.Request.Prior), c.object(m.Request.Config), c.object(m.Request.Planned)
	e.Reply = Reply{State: c.object(m.Reply.State), Legacy: m.Reply.Legacy, Deferred: m.Reply.Deferred}
	for _, path := range m.Reply.RequiresReplace {
		e.Reply.RequiresReplace = append(e.Reply.RequiresReplace, c.path(path))
	}
	for _, d := range m.Reply.Diagnostics {
		e.Reply.Diagnostics = append(e.Reply.Diagnostics, Diagnostic{d.Severity == wire.Error, c.summary(d.Summary), c.message(d.Detail), c.path(d.Attribute)})
	}
	if m.Err != nil {
		e.Status = &Status{status.Code(m.Err), c.message(status.Convert(m.Err).Message())}
	}
}

// summary keeps the shim's own fixed words about an owner, so that a reader does not take the error for the provider's.
func (c *encoder) summary(text string) token {
	if text == repair.OwnerUnknown || text == repair.OwnerContradicted {
		return token("=" + text)
	}
	return c.message(text)
}

func (c *encoder) path(steps cty.Path) path {
	if c.masksKeys() {
		steps = c.maskPath(c.fields, steps)
	}
	return encodePath(steps)
}

func (c *encoder) object(object wire.Object) Object {
	if object.IsNull() {
		return nil
	}
	if c.masksKeys() {
		masked, err := c.secretKeys.apply(object, c.maskKeys)
		object, c.err = masked, cmp.Or(c.err, err)
	}
	encoded := Object{}
	for name := range c.fields {
		if object.Lacks(name) {
			continue
		}
		same := [2]string{name, string(object.Raw(name))}
		if c.done[same] == nil {
			c.done[same] = c.attribute(object, name)
		}
		encoded[name] = c.done[same]
	}
	if c.err != nil {
		return nil
	}
	return encoded
}

func (c *encoder) attribute(object wire.Object, name string) json.RawMessage {
	f := c.fields[name]
	if f.Type != cty.DynamicPseudoType && f.Type.HasDynamicTypes() {
		// The items of a collection may differ in type here, and then could not be read back.
		_, err := object.Get(name)
		c.err = cmp.Or(c.err, err)
	}
	at := place{masker: c.masker, documents: c.documents, path: cty.GetAttrPath(name)}
	encoded, leaves, err := transcribe(object.Raw(name), at.of(f, f.Type))
	if err != nil {
		c.err = cmp.Or(c.err, fmt.Errorf("the value of %s does not fit the provider's schema", name))
	}
	if !object.IsUnknown(name) {
		c.versions[name] = append(c.versions[name], leaves)
	}
	return encoded
}

func (c *encoder) message(text string) token {
	switch {
	case text == string(contract.InvalidResult):
		// The Framework uses core's words, and read_back goes by them.
		return token("=" + text)
	case slices.ContainsFunc(c.secrets, func(secret string) bool { return secret != "" && strings.Contains(text, secret) }):
		return c.sealing().token(text)
	default:
		return c.token(text)
	}
}

// Decode returns what core sent and got, and the calls that the shim made. Masked values come back as stand-ins.
func (c *Call) Decode() (core wire.Messages, upstream []wire.Messages, err error) {
	d := decoder{call: c, done: map[[2]string][]byte{}}
	core = d.messages(c.RPC, c.Exchange)
	for _, made := range c.Upstream {
		if made.Same {
			upstream = append(upstream, core)
		} else {
			upstream = append(upstream, d.messages(made.RPC, made.Exchange))
		}
	}
	if d.err != nil {
		return wire.Messages{}, nil, fmt.Errorf("%s: %w", c.source, d.err)
	}
	return core, upstream, nil
}

type decoder struct {
	call *Call
	done map[[2]string][]byte
	err  error
}

func (d *decoder) messages(rpc wire.RPC, e Exchange) wire.Messages {
	m := wire.Messages{
		Request: wire.Request{RPC: rpc, Type: d.call.Type, Prior: d.object(e.Request.Prior), Config: d.object(e.Request.Config), Planned: d.object(e.Request.Planned)},
		Reply:   wire.Reply{State: d.object(e.Reply.State), Legacy: e.Reply.Legacy, Deferred: e.Reply.Deferred},
	}
	for _, path := range e.Reply.RequiresReplace {
		m.Reply.RequiresReplace = append(m.Reply.RequiresReplace, path.decode())
	}
	for _, recorded := range e.Reply.Diagnostics {
		diagnostic := wire.Diagnostic{Severity: wire.Warning, Summary: d.text(recorded.Summary), Detail: d.text(recorded.Detail), Attribute: recorded.Attribute.decode()}
		if recorded.Error {
			diagnostic.Severity = wire.Error
		}
		m.Reply.Diagnostics = append(m.Reply.Diagnostics, diagnostic)
	}
	if e.Status != nil {
		m.Err = status.Error(e.Status.Code, d.text(e.Status.Message))
	}
	return m
}

func (d *decoder) text(t token) string {
	text, ok := t.text()
	if !ok {
		d.err = cmp.Or(d.err, errors.New("a message is neither a text nor a digest"))
	}
	return text
}

func (d *decoder) object(encoded Object) wire.Object {
	fields := d.call.Schema
	object, err := wire.ParseObject(fields, nil)
	if encoded != nil {
		// An empty map, given the schema's attributes, has null for each.
		object, err = wire.ParseObject(fields, []byte{0x80})
		object = object.As(fields)
	}
	raw := make(map[string][]byte, len(encoded))
	for name, data := range encoded {
		same := [2]string{name, string(data)}
		if d.done[same] == nil && err == nil {
			d.done[same], err = d.call.names.msgpackOf(fields, name, data)
		}
		raw[name] = d.done[same]
	}
	if err == nil {
		object, err = object.WithRaw(raw)
	}
	d.err = cmp.Or(d.err, err)
	return object
}

func (names spelled) msgpackOf(fields schema.Object, name string, data json.RawMessage) ([]byte, error) {
	if fields[name] == nil {
		return nil, fmt.Errorf("the schema has no attribute %q", name)
	}
	value, err := names.decodeValue(data, fields[name].Type)
	if err != nil {
		return nil, fmt.Errorf("attribute %q: %w", name, err)
	}
	object, err := wire.NewObject(fields.Only([]string{name}), cty.ObjectVal(map[string]cty.Value{name: value}))
	return object.Raw(name), err
}

// mask takes the values out of a call that was recorded with them.
func (c *Call) mask(k key) error {
	core, upstream, err := c.Decode()
	if err != nil {
		return err
	}
	m := newMasker(k)
	m.format = c.Process.Format
	e := newEncoder(m, newRecordedType(c.Schema, nil))
	e.fill(&c.Exchange, core)
	for i := range c.Upstream {
		if !c.Upstream[i].Same {
			e.fill(&c.Upstream[i].Exchange, upstream[i])
		}
	}
	return e.err
}
