package wire

import "google.golang.org/protobuf/encoding/protowire"

// Terraform 1.16 adds these fields to protocol 6. Our descriptors lack them, so they go by number.
const (
	// firstPlansPrivate is planned_private in a Plan request.
	firstPlansPrivate protowire.Number = 9
	// blockComputed is computed in a schema's block.
	blockComputed protowire.Number = 8
)

// WithoutFirstPlansEnvelope returns a Plan request in which the first plan's private data is upstream's own.
func (p *Protocol) WithoutFirstPlansEnvelope(request []byte) ([]byte, error) {
	m := p.request(Plan, request)
	if !m.valid() {
		return nil, errMalformed
	}
	private, _ := m.lookupNumber(firstPlansPrivate)
	envelope, err := OpenEnvelope(private)
	switch {
	case err != nil:
		return nil, err
	case len(envelope.Private) == 0 || envelope.Postponed:
		return m.withNumber(firstPlansPrivate).data, nil
	default:
		return m.withNumber(firstPlansPrivate, envelope.Private).data, nil
	}
}

func isComputedBlock(block message) bool {
	encoded, _ := block.lookupNumber(blockComputed)
	computed, _ := protowire.ConsumeVarint(encoded)
	return computed != 0
}
