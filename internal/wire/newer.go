package wire

import "google.golang.org/protobuf/encoding/protowire"

// Terraform 1.16 adds these fields to protocol 6. Our descriptors lack them, so they go by number.
const (
	// firstPlansPrivate is planned_private in a Plan request.
	firstPlansPrivate protowire.Number = 9
	// blockComputed is computed in a schema's block.
	blockComputed protowire.Number = 8
)

// WithoutFirstPlansEnvelope returns a Plan request in which the first plan's private data is upstream's own,
// and the binding of the envelope that was around it.
func (p *Protocol) WithoutFirstPlansEnvelope(request []byte) ([]byte, Binding, error) {
	m := p.request(Plan, request)
	if !m.valid() {
		return nil, Binding{}, errMalformed
	}
	private, _ := m.lookupNumber(firstPlansPrivate)
	envelope, err := OpenEnvelope(private)
	switch {
	case err != nil:
		return nil, Binding{}, err
	case len(envelope.Private) == 0 || envelope.Postponed:
		return m.withNumber(firstPlansPrivate).data, envelope.Binding, nil
	default:
		return m.withNumber(firstPlansPrivate, envelope.Private).data, envelope.Binding, nil
	}
}

func isComputedBlock(block message) bool {
	encoded, _ := block.lookupNumber(blockComputed)
	computed, _ := protowire.ConsumeVarint(encoded)
	return computed != 0
}
