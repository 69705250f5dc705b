package wire

// Capabilities is what core says that it can do. It says the same in every request that has room for it, and Apply has none.
type Capabilities []byte

// CapabilitiesIn returns those in a request.
func (p *Protocol) CapabilitiesIn(rpc RPC, request []byte) Capabilities {
	return p.request(rpc, request).bytes("client_capabilities")
}

// EncodeCapabilities returns bytes that, put before a request, give it the capabilities. Protobuf merges them with any that it has.
func (p *Protocol) EncodeCapabilities(rpc RPC, able Capabilities) []byte {
	return p.request(rpc, nil).withBytes("client_capabilities", able).data
}
