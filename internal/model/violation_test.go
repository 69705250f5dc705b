package model

import "fmt"

// offence is a kind of violation.
type offence string

const (
	foreignLost    offence = "a foreign value was lost or changed"
	misplaced      offence = "a value was invented, or moved to another item"
	unshown        offence = "the server changed where the plan did not"
	unshownOrder   offence = "items moved on the server, and not in the plan"
	notWritten     offence = "what is configured is not on the server"
	notRespelled   offence = "an edit of a spelling or a comment was not written"
	notRemoved     offence = "what was removed is still on the server"
	notDeleted     offence = "the plan deleted the object, and it is still there"
	lostObject     offence = "the object was deleted with no cause, or with no new one planned"
	coOwned        offence = "Terraform came to own a foreign value"
	contested      offence = "a write changed the server's spelling of a value that the plan left alone"
	writtenTwice   offence = "a write was repeated on a server that lags"
	overplanned    offence = "a value was planned as unknown although its inputs stay"
	overstepped    offence = "a configured value that the rules give to others did not stop the plan"
	stateLags      offence = "state does not follow the server under even_if_configured"
	privateLeaked  offence = "private data reached state or the provider, and is not theirs"
	errorHidden    offence = "a plan or an apply went on after the provider's error"
	unsettled      offence = "the next plan is not empty"
	stoppedForNone offence = "a stop that has no cause in the history"
	unexpected     offence = "an error that nothing in the history explains"
	orderOfRules   offence = "the order of rules made a difference"
	panicked       offence = "a panic"
)

func offences() []offence {
	return []offence{
		foreignLost, misplaced, unshown, unshownOrder, notWritten, notRespelled, notRemoved, notDeleted, lostObject, coOwned, overstepped,
		contested, writtenTwice, overplanned, stateLags, privateLeaked, errorHidden, unsettled, stoppedForNone, unexpected, orderOfRules, panicked,
	}
}

// violation is a broken promise.
type violation struct {
	kind   offence
	detail string
}

func violated(kind offence, format string, arguments ...any) *violation {
	return &violation{kind, fmt.Sprintf(format, arguments...)}
}
