package trace

import (
	"cmp"
	"errors"
	"fmt"

	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/wire"
)

// fill records the messages in e. It leaves the times of e, and what e says of an envelope.
func (e *Exchange) fill(c *mask.Encoder, m wire.Messages) {
	e.Request.Prior, e.Request.Config, e.Request.Planned = c.Object(m.Request.Prior), c.Object(m.Request.Config), c.Object(m.Request.Planned)
	e.Reply = Reply{State: c.Object(m.Reply.State), Legacy: m.Reply.Legacy, Deferred: m.Reply.Deferred}
	for _, path := range m.Reply.RequiresReplace {
		e.Reply.RequiresReplace = append(e.Reply.RequiresReplace, encodePath(c.Path(path)))
	}
	for _, d := range m.Reply.Diagnostics {
		e.Reply.Diagnostics = append(e.Reply.Diagnostics, Diagnostic{d.Severity == wire.Error, c.Summary(d.Summary), c.Message(d.Detail), encodePath(c.Path(d.Attribute))})
	}
	if m.Err != nil {
		e.Status = &Status{status.Code(m.Err), c.Message(status.Convert(m.Err).Message())}
	}
}

// fillAll takes core's exchange, and then each exchange with upstream that differs from core's.
func (c *Call) fillAll(e *mask.Encoder, exchanges []wire.Messages) {
	c.fill(e, exchanges[0])
	for i := range c.Upstream {
		if !c.Upstream[i].Same {
			exchanges = exchanges[1:]
			c.Upstream[i].fill(e, exchanges[0])
		}
	}
}

// Decode returns what core sent and got, and the calls that the shim made. Masked values come back as stand-ins.
func (c *Call) Decode() (core wire.Messages, upstream []wire.Messages, err error) {
	d := decoder{call: c, objects: mask.NewDecoder(c.Schema, c.names)}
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
	call    *Call
	objects *mask.Decoder
	err     error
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

func (d *decoder) text(t mask.Token) string {
	text, ok := t.Text()
	if !ok {
		d.err = cmp.Or(d.err, errors.New("a message is neither a text nor a digest"))
	}
	return text
}

func (d *decoder) object(encoded mask.Object) wire.Object {
	object, err := d.objects.Object(encoded)
	d.err = cmp.Or(d.err, err)
	return object
}

// dropValues takes the values out of a call that was recorded with them.
func (c *Call) dropValues(k mask.Key) error {
	core, upstream, err := c.Decode()
	if err != nil {
		return err
	}
	e := mask.NewEncoder(k, mask.NewType(c.Schema, nil), mask.Options{Format1: c.Process.Format == 1})
	c.fill(e, core)
	for i := range c.Upstream {
		if !c.Upstream[i].Same {
			c.Upstream[i].fill(e, upstream[i])
		}
	}
	return e.Err()
}
