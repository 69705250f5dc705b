package wire

// EncodeUpgrade returns the request that core makes of a state that it has stored as JSON, under a version of the schema.
func (p *Protocol) EncodeUpgrade(typeName string, version uint64, state []byte) []byte {
	m := p.request(Upgrade, nil)
	return m.with("type_name", []byte(typeName)).withVarint("version", version).with("raw_state", m.blank("raw_state").with("json", state).data).data
}
