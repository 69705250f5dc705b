// Package wire reads and edits the messages of plugin protocols 5 and 6, and is the only package that tells them apart.
// It goes by field name and works on the encoded bytes, so what it does not edit stays as it was, unknown fields included.
package wire

import (
	"fmt"
	"strings"

	// These register the protocols' descriptors.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// RPC is a method's name in protocol 6, whichever protocol is in use.
type RPC string

// The RPCs that the shim treats in their own way.
const (
	GetSchema          RPC = "GetProviderSchema"
	GetIdentitySchemas RPC = "GetResourceIdentitySchemas"
	ValidateProvider   RPC = "ValidateProviderConfig"
	ValidateResource   RPC = "ValidateResourceConfig"
	ValidateData       RPC = "ValidateDataResourceConfig"
	Configure          RPC = "ConfigureProvider"
	Upgrade            RPC = "UpgradeResourceState"
	Read               RPC = "ReadResource"
	Plan               RPC = "PlanResourceChange"
	Apply              RPC = "ApplyResourceChange"
	Import             RPC = "ImportResourceState"
	ReadData           RPC = "ReadDataSource"
	InvokeAction       RPC = "InvokeAction"
	Stop               RPC = "StopProvider"
)

// NeedsNoConfiguration reports whether core also makes the call of a provider that it has not configured.
func (r RPC) NeedsNoConfiguration() bool {
	switch r {
	case GetSchema, GetIdentitySchemas, Configure, Stop, "GetMetadata", "GetFunctions", "CallFunction":
		return true
	default:
		return r.Validates()
	}
}

// Validates reports whether the call asks for nothing but a check of a configuration.
func (r RPC) Validates() bool { return strings.HasPrefix(string(r), "Validate") }

// IsOnResource reports whether the call is about a managed resource, a data source, a list or an action.
// Such a call depends on no earlier one but Configure, unlike those on an ephemeral resource or a state store.
func (r RPC) IsOnResource() bool {
	switch r {
	case ValidateResource, Upgrade, "UpgradeResourceIdentity", Read, Plan, Apply, Import, "MoveResourceState", "GenerateResourceConfig",
		ValidateData, ReadData, "ValidateListResourceConfig", "ListResource", "ValidateActionConfig", "PlanAction", InvokeAction:
		return true
	default:
		return false
	}
}

// Writes reports whether the call changes something on the provider's server.
func (r RPC) Writes() bool { return r == Apply || r == InvokeAction }

// Protocol is one version of the plugin protocol.
type Protocol struct {
	Version int

	prefix  string
	methods map[RPC]protoreflect.MethodDescriptor
	byName  map[string]RPC
}

// NewProtocol returns protocol 5 or 6.
func NewProtocol(version int) (*Protocol, error) {
	name := fmt.Sprintf("tfplugin%d.Provider", version)
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
	service, ok := found.(protoreflect.ServiceDescriptor)
	if err != nil || !ok {
		return nil, fmt.Errorf("plugin protocol %d is not supported", version)
	}
	renamed := map[string]RPC{
		"GetSchema": GetSchema, "PrepareProviderConfig": ValidateProvider, "ValidateResourceTypeConfig": ValidateResource,
		"ValidateDataSourceConfig": ValidateData, "Configure": Configure, "Stop": Stop,
	}
	p := &Protocol{Version: version, prefix: "/" + name + "/", methods: map[RPC]protoreflect.MethodDescriptor{}, byName: map[string]RPC{}}
	for i := range service.Methods().Len() {
		method := service.Methods().Get(i)
		rpc, ok := renamed[string(method.Name())]
		if !ok {
			rpc = RPC(method.Name())
		}
		p.methods[rpc], p.byName[p.prefix+string(method.Name())] = method, rpc
	}
	return p, nil
}

// Lookup names a gRPC method. It is unary only if this build knows it and it streams in neither direction.
func (p *Protocol) Lookup(method string) (rpc RPC, unary bool) {
	rpc, known := p.byName[method]
	if !known {
		return RPC(method[strings.LastIndexByte(method, '/')+1:]), false
	}
	return rpc, !p.methods[rpc].IsStreamingClient() && !p.methods[rpc].IsStreamingServer()
}

// Method returns the gRPC method of a known RPC.
func (p *Protocol) Method(rpc RPC) string { return p.prefix + string(p.methods[rpc].Name()) }

func (p *Protocol) request(rpc RPC, data []byte) message {
	return message{p.methods[rpc].Input(), data}
}

func (p *Protocol) reply(rpc RPC, data []byte) message { return message{p.methods[rpc].Output(), data} }
