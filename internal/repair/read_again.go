package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// The pauses between the Reads of read_again double, from the first to the longest.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 8 * time.Second
)

// SaysNoResult reports whether an error's summary is the Framework's own for a write that returned nothing.
// SDKv2 leaves that error to core.
func SaysNoResult(summary string) bool {
	return summary == "Missing Resource State After Create" || summary == "Missing Resource State After Update"
}

// rereading is the Reads of read_again after one write.
type rereading struct {
	*call
	applying normalize.Applying
	verb     *normalize.Verb
}

// readAgain returns upstream's reply to a write, with the first Read that shows the write in place of a result that
// does not. If no Read shows it, there is a warning. planned is the write's private data.
func (c *call) readAgain(applying normalize.Applying, reply wire.Reply, planned []byte) (wire.Reply, normalize.Repairs) {
	verbs := c.engine.Verbs(normalize.ReadAgain)
	diagnostics := slices.DeleteFunc(slices.Clone(reply.Diagnostics), func(d wire.Diagnostic) bool { return SaysNoResult(d.Summary) })
	if len(verbs) == 0 || wire.HasError(diagnostics) {
		return reply, nil
	}
	mended := reply
	mended.Diagnostics = diagnostics
	if reply.State.IsNull() && applying.Dialect() == normalize.SDKv2 {
		// With no result, SDKv2 also leaves out its legacy flag, and the private data that holds its timeouts.
		mended.Private, _ = cutRawValues(planned)
		mended.Legacy = true
	}
	longest := slices.MaxFunc(verbs, func(a, b *normalize.Verb) int { return cmp.Compare(a.Within(), b.Within()) })
	r := rereading{c, applying, longest}
	made := normalize.Repair{Verb: longest}
	if !reply.State.IsNull() {
		if made.Paths = r.applying.Lacking(c.view(reply.State)); len(made.Paths) == 0 {
			return reply, nil
		}
	}
	read, whyNot := r.await(mended)
	switch {
	case whyNot == "":
		return mended.WithResultOf(read), normalize.Repairs{made}
	case r.takesPlaceOf(read, reply):
		// The error stays. State must have each value under ignore that was written,
		// or a refresh would hide that value and the user could never remove it.
		return withDiagnostics(reply.WithResultOf(read), r.gaveUp(reply, whyNot)), normalize.Repairs{made}
	default:
		return withDiagnostics(reply, r.gaveUp(reply, whyNot)), nil
	}
}

// takesPlaceOf reports whether state gets a Read that does not show the write. A missing result stays missing after
// a create, and where upstream gave no error: on SDKv2, core would accept any object in its place.
func (r rereading) takesPlaceOf(read, result wire.Reply) bool {
	switch {
	case read.State.IsNull():
		return false
	case result.State.IsNull():
		return result.Failed() && !r.request.Prior.IsNull()
	default:
		return !read.State.Identical(result.State)
	}
}

// await returns the reply to the first Read that shows the write. If there is none, it returns the last Read that
// found the object, and the reason.
func (r rereading) await(result wire.Reply) (wire.Reply, string) {
	state, hasID := r.applying.StateToReadAgain(r.view(result.State))
	if !hasID {
		return wire.Reply{}, r.withoutID()
	}
	request := r.request
	if !result.State.IsNull() || request.Prior.IsNull() {
		// An update that returned nothing may have returned no identity either, and then the planned one stands.
		request = request.After(result)
	}
	request = request.Reading(r.patched(state, wire.Object{}), result.Private)

	var found wire.Reply
	var whyNot string
	start, paused := time.Now(), time.Duration(0)
	// Slow Reads count against the time too. In a replay no time passes but the pauses.
	left := func() time.Duration { return r.verb.Within() - max(paused, time.Since(start)) }
	for pause := firstPause; whyNot == "" || left() > 0; pause = min(2*pause, longestPause) {
		if r.Pause != nil && r.Pause(r.ctx, min(pause, left())) != nil {
			return found, "The run was interrupted."
		}
		paused += pause
		read, err := r.ask(request)
		if failuresOf(wire.Read, read, err) == nil && !read.State.IsNull() {
			found = read
		}
		if whyNot = r.misfit(read, err); whyNot == "" || r.err != nil || wire.IsBrokenOff(err) {
			break
		}
	}
	return found, whyNot
}

// misfit says why a Read does not show the write, or nothing if it does.
func (r rereading) misfit(read wire.Reply, err error) string {
	if failures := failuresOf(wire.Read, read, err); failures != nil {
		return "The last Read failed:\n" + inUpstreamsWords(failures)
	}
	if read.State.IsNull() {
		return "The last Read did not find the object."
	}
	if lacking := r.applying.Lacking(r.view(read.State)); len(lacking) > 0 {
		return fmt.Sprintf("The last Read differs from the plan at %s. If the server only spells that differently, add equivalent for it. If it never returns the value, add unreturned.", r.some(lacking))
	}
	return ""
}

func (r rereading) withoutID() string {
	if rule := r.identifiedBy(); rule != nil {
		return fmt.Sprintf("No Read could be made: the id of the rule at %s reads a value that is not set, or that only the provider's result would have held.", rule.Origin)
	}
	return `No Read could be made, since the object has no id yet. Give the rule the provider's id, as in id = "${project}/${name}".`
}

// gaveUp is a warning. The error, if there is one, is core's or upstream's.
func (r rereading) gaveUp(reply wire.Reply, why string) wire.Diagnostic {
	lines := []string{fmt.Sprintf("read_again (%s) reads a %s for up to %s after a write. %s", r.verb.Origin, r.request.Type, r.verb.Within(), why)}
	if reply.State.IsNull() {
		lines = append(lines, "The object may exist on the server. If it does and state lacks it, import it.")
	}
	return warning("tfshim could not confirm this write", strings.Join(lines, "\n\n"))
}
