package wire

// Capabilities is what core says that it can do. Core sends the same capabilities in every request that has the field. Apply lacks the field.
type Capabilities []byte

// CapabilitiesIn returns the capabilities in a request.
func (p *Protocol) CapabilitiesIn(rpc RPC, request []byte) Capabilities {
	return p.request(rpc, request).bytes("client_capabilities")
}

// EncodeCapabilities returns bytes that, put before a request, give it the capabilities. Protobuf merges them with any that it has.
func (p *Protocol) EncodeCapabilities(rpc RPC, able Capabilities) []byte {
	return p.request(rpc, nil).withBytes("client_capabilities", able).data
}
