package trace

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/tfshim/tfshim/internal/wire"
)

// A mark is an empty file in a command's folder. Marks tell how far the command got without its calls being read.
const (
	startedMark   = "started"
	validatedMark = "validated"
	plannedMark   = "planned"
	appliedMark   = "applied"
	// processMark starts the name of a mark that each plugin leaves, so that a missing file is noticed.
	processMark = "process-"
	// Only `run` leaves these two.
	endedMark  = "ended"
	passedMark = "passed"
)

// markOf is a mark for one provider. An address is not fit for a file's name.
func markOf(mark, address string) string {
	return fmt.Sprintf("%s-%.8x", mark, sha256.Sum256([]byte(address)))
}

func (r Recording) mark(folder, name string) {
	if os.WriteFile(filepath.Join(folder, name), nil, 0o600) != nil {
		r.noteLoss()
	}
}

// progress leaves the marks for one plugin. It is safe for concurrent use.
//
// Nothing in the protocol tells a plan from the re-plan of an apply. But core starts a provider anew to validate, to plan and
// to apply, and a plan comes right after validation. So the process that only validates leaves a mark for the next one.
type progress struct {
	recording Recording
	folder    string
	// planNextMark is the mark that this provider's validating process leaves. inPlan says that the mark was there when this process started.
	planNextMark string
	inPlan       bool
	seen, marked sync.Map
}

func newProgress(recording Recording, folder, address string) *progress {
	p := &progress{recording: recording, folder: folder, planNextMark: markOf("plan-next", address)}
	p.inPlan = !modified(filepath.Join(folder, p.planNextMark)).IsZero()
	p.mark(startedMark)
	p.mark(processMark + rand.Text())
	p.mark(markOf(startedMark, address))
	return p
}

func (p *progress) mark(name string) {
	if _, done := p.marked.LoadOrStore(name, true); !done {
		p.recording.mark(p.folder, name)
	}
}

func (p *progress) saw(rpc wire.RPC) bool {
	_, seen := p.seen.Load(rpc)
	return seen
}

// began comes before upstream is asked, so that a command that is killed in the call still counts.
func (p *progress) began(rpc wire.RPC) {
	p.seen.Store(rpc, true)
	switch {
	case rpc == wire.Apply:
		p.mark(appliedMark)
	case rpc == wire.Read, p.inPlan && (rpc == wire.Plan || rpc == wire.ReadData):
		p.mark(plannedMark)
	case rpc.Validates():
		p.mark(validatedMark)
	}
}

// isReplan is true for a Plan in a process that neither follows validation nor refreshes.
func (p *progress) isReplan(rpc wire.RPC) bool {
	return rpc == wire.Plan && !p.inPlan && !p.saw(wire.Read)
}

// ended marks the command as applying after a re-plan.
// The plan of a delete does not count: `destroy` makes it in a second pass, before it asks for approval.
func (p *progress) ended(call *Call) {
	isDelete := call.Omitted == "" && call.Request.Config == nil
	if p.isReplan(call.RPC) && !isDelete {
		p.mark(appliedMark)
	}
}

func (p *progress) close() {
	switch {
	case p.saw(wire.Configure):
		// The mark is missing if another alias has ended first, or if the plan was a saved one.
		_ = os.Remove(filepath.Join(p.folder, p.planNextMark))
	case p.saw(wire.ValidateResource) || p.saw(wire.ValidateData):
		p.mark(p.planNextMark)
	}
	p.recording.prune()
}
