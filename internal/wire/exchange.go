package wire

import (
	"bytes"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfshim/tfshim/internal/schema"
)

// Request is a request to Read, Plan, Apply, ValidateData or ReadData. What an RPC does not have is null.
type Request struct {
	RPC  RPC
	Type string
	// Prior is Read's current state too.
	Prior, Config Object
	// Planned is the proposed state in Plan, and the planned state in Apply.
	Planned Object
	Private []byte
	// Unvalidated marks a Plan of a configuration that core has not had this process validate.
	Unvalidated bool

	source   message
	identity protoreflect.Name
}

// Reply is the reply to a Request.
type Reply struct {
	// State is the planned state in Plan.
	State           Object
	Private         []byte
	RequiresReplace []cty.Path
	Diagnostics     []Diagnostic
	Legacy          bool
	// Deferred is read, never written.
	Deferred bool

	source message
}

// fieldNames says what the parts of a Request and a Reply are called in one RPC.
type fieldNames struct {
	prior, planned, private, identity protoreflect.Name
	state, replyPrivate               protoreflect.Name
}

func fieldsOf(rpc RPC) fieldNames {
	switch rpc {
	case Read:
		return fieldNames{"current_state", "", "private", "current_identity", "new_state", "private"}
	case Plan:
		return fieldNames{"prior_state", "proposed_new_state", "prior_private", "prior_identity", "planned_state", "planned_private"}
	case Apply:
		return fieldNames{"prior_state", "planned_state", "planned_private", "planned_identity", "new_state", "private"}
	case Upgrade:
		return fieldNames{state: "upgraded_state"}
	default:
		return fieldNames{state: "state"}
	}
}

// Reading returns a request to read state, with the provider metadata and the identity of r.
func (r Request) Reading(state Object, private []byte) Request {
	return Request{RPC: Read, Type: r.Type, Prior: state, Private: private, source: r.source, identity: r.identity}
}

// Planning returns a request to plan the change that r applies, with the provider metadata and the identity of r.
func (r Request) Planning(proposed Object) Request {
	r.RPC, r.Planned = Plan, proposed
	return r
}

// Creating returns the Apply request for the object that is to replace the one that r deletes. It has the provider
// metadata and the private data of r, and not the old object's identity.
func (r Request) Creating(config, planned Object) Request {
	null := r.Planned
	return Request{RPC: Apply, Type: r.Type, Prior: null, Config: config, Planned: planned, Private: r.Private, Unvalidated: true, source: r.source}
}

// After returns the Apply request r with the identity from its result. Core's next Read sends that identity too.
func (r Request) After(result Reply) Request {
	if r.source.number(r.identity) != 0 {
		r.source = r.source.with(r.identity).withCopy(r.identity, result.source, "new_identity")
	}
	return r
}

// WithResultOf returns the reply r to an Apply, with the state, the private data and the identity from the reply to a Read.
func (r Reply) WithResultOf(read Reply) Reply {
	r.State, r.Private = read.State, read.Private
	r.source = r.source.withCopy("new_identity", read.source, "new_identity")
	return r
}

// Following returns the Apply request r, for a plan other than the one that core has.
func (r Request) Following(plan Reply) Request {
	r.Planned, r.Private = plan.State, plan.Private
	r.source = r.source.withCopy("planned_identity", plan.source, "planned_identity")
	return r
}

// EncodeValidation returns a request to validate the configuration in a Plan request.
func (p *Protocol) EncodeValidation(plan Request) []byte {
	m := p.request(ValidateResource, nil)
	// Core's own request to validate has settled whether write-only attributes are allowed, so this request allows them.
	able := m.blank("client_capabilities").withVarint("write_only_attributes_allowed", 1)
	return m.with("type_name", []byte(plan.Type)).withObject("config", plan.Config).with("client_capabilities", able.data).data
}

// DecodeRequest splits a request about a type whose schema is fields.
func (p *Protocol) DecodeRequest(rpc RPC, data []byte, fields schema.Object) (Request, error) {
	m, names := p.request(rpc, data), fieldsOf(rpc)
	if !m.valid() {
		return Request{}, errMalformed
	}
	prior, priorErr := m.object(names.prior, fields)
	config, configErr := m.object("config", fields)
	planned, plannedErr := m.object(names.planned, fields)
	request := Request{rpc, m.text("type_name"), prior, config, planned, m.bytes(names.private), false, m, names.identity}
	return request, firstOf(priorErr, configErr, plannedErr)
}

func firstOf(errs ...error) error {
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

// EncodeRequest rewrites only the fields that differ from the request that r was decoded from.
func (p *Protocol) EncodeRequest(r Request) []byte {
	m, names := r.source, fieldsOf(r.RPC)
	if blank := p.request(r.RPC, nil); m.descriptor != blank.descriptor {
		m = blank.with("type_name", []byte(r.Type)).withCopy("provider_meta", m, "provider_meta").withCopy(names.identity, m, r.identity)
	}
	return m.withObject(names.prior, r.Prior).withObject("config", r.Config).withObject(names.planned, r.Planned).withBytes(names.private, r.Private).data
}

// DecodeReply splits a reply about a type whose schema is fields.
func (p *Protocol) DecodeReply(rpc RPC, data []byte, fields schema.Object) (Reply, error) {
	m, names := p.reply(rpc, data), fieldsOf(rpc)
	if !m.valid() {
		return Reply{}, errMalformed
	}
	state, err := m.object(names.state, fields)
	_, deferred := m.lookup("deferred")
	return Reply{state, m.bytes(names.replyPrivate), m.paths("requires_replace"), m.diagnostics(), m.flag("legacy_type_system"), deferred, m}, err
}

// EncodeReply rewrites only the fields that differ from the reply that r was decoded from.
func (p *Protocol) EncodeReply(request Request, r Reply) []byte {
	m, names := r.source, fieldsOf(request.RPC)
	if m.descriptor == nil {
		m = p.reply(request.RPC, nil)
		if request.RPC == Plan {
			m = m.withCopy("planned_identity", request.source, request.identity)
		}
	}
	m = m.withObject(names.state, r.State).withBytes(names.replyPrivate, r.Private)
	m = m.withPaths("requires_replace", r.RequiresReplace).withDiagnostics(r.Diagnostics)
	if r.Legacy && !m.flag("legacy_type_system") {
		m = m.withVarint("legacy_type_system", 1)
	}
	return m.data
}

// Failed reports whether the reply holds an error.
func (r Reply) Failed() bool { return HasError(r.Diagnostics) }

func (m message) object(name protoreflect.Name, fields schema.Object) (Object, error) {
	value := m.child(name)
	if !value.valid() {
		return Object{}, errMalformed
	}
	if data := value.bytes("msgpack"); len(data) > 0 || len(value.bytes("json")) == 0 {
		return ParseObject(fields, data)
	}
	decoded, err := ctyjson.Unmarshal(value.bytes("json"), fields.Type())
	if err != nil {
		return Object{}, errors.New("a JSON value does not fit the provider's schema")
	}
	object, err := NewObject(fields, decoded)
	object.fromJSON = true
	return object, err
}

func (m message) withObject(name protoreflect.Name, object Object) message {
	data := object.Bytes()
	if m.number(name) == 0 {
		return m
	}
	stillJSON := object.fromJSON && len(m.child(name).bytes("json")) > 0
	if stillJSON || bytes.Equal(data, m.child(name).bytes("msgpack")) {
		return m
	}
	return m.with(name, m.blank(name).with("msgpack", data).data)
}

func (m message) withBytes(name protoreflect.Name, value []byte) message {
	switch {
	case m.number(name) == 0 || bytes.Equal(value, m.bytes(name)):
		return m
	case len(value) == 0:
		return m.with(name)
	default:
		return m.with(name, value)
	}
}
