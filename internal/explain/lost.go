package explain

import (
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/state"
	"github.com/tfshim/tfshim/normalize"
)

// readAgain follows the advice on a lost resource. fields is nil where the schema is not at hand.
func readAgain(typeName string, fields schema.Object, today rules.Set, directory *state.Directory) string {
	if hasVerb(today, typeName, func(_ *rules.Rule, verb *normalize.Verb) bool { return verb.Name == normalize.ReadAgain }) {
		return "Today's rules have read_again for this type. If that run had the rule too, the rule's warning says why no read confirmed the write."
	}
	return diagnose.ReadAgain(typeName, fields, directory.IDForm(typeName, fields))
}
