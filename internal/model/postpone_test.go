package model

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfshim/tfshim/internal/repair"
)

// reluctance is why the Framework provider cannot plan yet.
type reluctance string

const (
	validateNeedsKnown reluctance = "Validate and Plan fail on an unknown"
	planNeedsKnown     reluctance = "Plan fails on an unknown"
	// With the others the first plan of a create fails, since the server does not serve the type yet.
	servedByApply   reluctance = "the type is served by the time of the apply"
	servedOnRestart reluctance = "only a restarted provider finds the type served"
	neverServed     reluctance = "the type is never served"
)

const (
	notServed = "The type is not served"
	denied    = "Access denied"
)

func (r reluctance) needsKnown() bool { return r == validateNeedsKnown || r == planNeedsKnown }

// conversionError is the Framework's own, for an unknown that is read into a Go string.
func conversionError(ctx context.Context) diag.Diagnostics {
	return tfsdk.ValueAs(ctx, types.StringUnknown(), new(string))
}

// availability is what the running provider believes of its server.
type availability struct {
	cause    reluctance
	served   bool
	restarts int
}

func newAvailability(r reluctance) availability {
	return availability{cause: r, served: r == "" || r.needsKnown()}
}

// beginApply is the time in which other resources are created.
func (a *availability) beginApply() { a.served = a.served || a.cause == servedByApply }

func (a *availability) restart(context.Context) error {
	if a.restarts++; a.restarts > 2 {
		return repair.ErrNoMoreRestarts
	}
	a.served = a.served || a.cause == servedOnRestart && a.restarts == 2
	return nil
}
