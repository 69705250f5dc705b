package repair

import (
	"context"
	"slices"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Arose reports whether a call was an occasion for a verb of a rule that matched.
func Arose(occasion normalize.Occasion, verb *normalize.Verb, fields schema.Object, request wire.Request, reply wire.Reply) bool {
	if !hasState(reply, nil) || !slices.Contains(occasionsIn(request, reply), occasion) {
		return false
	}
	c := Resource{Schema: fields}.newCall(context.Background(), request)
	c.engine = c.engineFor(nil)
	return verb.IsTestedBy(occasion, c.views(request))
}

func occasionsIn(request wire.Request, reply wire.Reply) []normalize.Occasion {
	switch creates := request.Prior.IsNull(); {
	case request.RPC == wire.Read:
		return []normalize.Occasion{normalize.Refresh}
	case request.RPC == wire.Apply && creates:
		return []normalize.Occasion{normalize.Write, normalize.Create}
	case request.RPC == wire.Apply:
		return []normalize.Occasion{normalize.Write, normalize.Update}
	case request.RPC != wire.Plan:
		return []normalize.Occasion{normalize.ReadData}
	case creates:
		return []normalize.Occasion{normalize.PlanCreate}
	case len(reply.RequiresReplace) == 0 && Changes(request, reply):
		return []normalize.Occasion{normalize.PlanUpdate}
	default:
		return nil
	}
}

// Changes reports whether a call plans or makes a change. An unknown is a change.
func Changes(request wire.Request, reply wire.Reply) bool {
	switch {
	case request.RPC != wire.Plan || reply.Failed():
		return request.RPC == wire.Apply
	case request.Prior.IsNull() || reply.State.IsNull():
		return true
	}
	return !reply.State.Identical(request.Prior)
}
