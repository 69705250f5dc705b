package auto

import (
	"bytes"
	"context"
	"slices"

	"github.com/tfshim/tfshim/internal/wire"
)

type upstream = func(context.Context, wire.Request) (wire.Reply, error)

// remembering answers a repeated request as before. A Plan that is served again under more verbs then costs no call,
// and keeps the very plan from which the verbs were derived.
func remembering(ask upstream) upstream {
	var made []wire.Messages
	return func(ctx context.Context, request wire.Request) (wire.Reply, error) {
		if i := slices.IndexFunc(made, func(m wire.Messages) bool { return isSameRequest(m.Request, request) }); i >= 0 {
			return made[i].Reply, made[i].Err
		}
		reply, err := ask(ctx, request)
		made = append(made, wire.Messages{Request: request, Reply: reply, Err: err})
		return reply, err
	}
}

func isSameRequest(a, b wire.Request) bool {
	parts := func(r wire.Request) [][]byte {
		return [][]byte{r.Private, r.Prior.Bytes(), r.Config.Bytes(), r.Planned.Bytes()}
	}
	return a.RPC == b.RPC && slices.EqualFunc(parts(a), parts(b), bytes.Equal)
}
