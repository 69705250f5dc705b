package diagnose

import (
	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/wire"
)

// The shim's own errors about whose a value is.
const (
	OwnerUnknown      contract.Failure = repair.OwnerUnknown
	OwnerContradicted contract.Failure = repair.OwnerContradicted
)

// OwnerAdvice returns what to do about an error about owner, and "" for any other. No rule is drafted for one:
// the answer decides whether a value stays on the server, and only the user has it.
func OwnerAdvice(failure contract.Failure) string {
	switch failure {
	case OwnerUnknown:
		return `State holds a value that an ignore matches and your configuration does not set, and only you can say whose it is. ` +
			`Give that ignore owner = "others" if you never set the value, which keeps it, or owner = "shared" if you have removed it. ` +
			`The plan's error names the paths, and has both answers as blocks to paste.`
	case OwnerContradicted:
		return `Your configuration sets a value that an ignore with owner = "others" matches. Narrow that block with keys, where or when, ` +
			`or give it owner = "shared". The plan's error names the block and the paths.`
	default:
		return ""
	}
}

// ownerStop returns nil unless the shim has refused a plan over an owner.
func ownerStop(plan wire.Messages, at Stage) *Failure {
	for _, diagnostic := range plan.Reply.Diagnostics {
		if failure := contract.Failure(diagnostic.Summary); OwnerAdvice(failure) != "" {
			return &Failure{Verdict: contract.Verdict{Failure: failure}, Stage: at}
		}
	}
	return nil
}
