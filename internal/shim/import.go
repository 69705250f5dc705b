package shim

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// stubs are the objects that imports have returned, until core has the same process read them. A stub that has all its
// required attributes looks like any other state, and auto would take its nulls for the user's spelling.
type stubs struct {
	mu     sync.Mutex
	byType map[string][]cty.Value
}

func (x *exchange) importState(request proxy.Message) (proxy.Message, error) {
	reply, err := x.ask(x.rpc, request)
	if err != nil || x.Rules.Auto == nil {
		return reply, err
	}
	aside(func() {
		for _, imported := range x.protocol.DecodeImported(reply.Bytes()) {
			if resource, err := x.resource(x.call.Context(), imported.Type); err == nil {
				x.stubs.add(imported.Type, imported.State(resource.Schema))
			}
		}
	})
	return reply, nil
}

func (s *stubs) add(typeName string, stub wire.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byType == nil {
		s.byType = map[string][]cty.Value{}
	}
	if decoded, err := stub.Value(); err == nil {
		s.byType[typeName] = append(s.byType[typeName], decoded)
	}
}

// take reports whether a request is the Read of a stub, and forgets that stub.
func (s *stubs) take(request wire.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := s.byType[request.Type]
	if request.RPC != wire.Read || len(waiting) == 0 {
		return false
	}
	prior, err := request.Prior.Value()
	i := slices.IndexFunc(waiting, func(stub cty.Value) bool { return err == nil && isStub(prior, stub) })
	if i >= 0 {
		s.byType[request.Type] = slices.Delete(waiting, i, i+1)
	}
	return i >= 0
}

// isStub allows for the empty lists that core may put in place of null blocks.
func isStub(prior, stub cty.Value) bool {
	for name, attribute := range value.Entries(prior) {
		imported := value.At(stub, cty.GetAttrPath(name))
		isFilledIn := imported.IsNull() && value.OnlyZeros(attribute)
		if !isFilledIn && !value.Same(attribute, imported) {
			return false
		}
	}
	return true
}
