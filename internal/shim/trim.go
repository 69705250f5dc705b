package shim

import (
	"fmt"
	"io"

	"github.com/tfshim/tfshim/internal/trim"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// Trimming gives core empty schemas for the types that its command does not use.
type Trimming struct {
	// Decision is nil where core gets every schema whole.
	Decision *trim.Decision
	// Log is the plugin's stderr, which core shows under TF_LOG.
	Log io.Writer
}

// answerTrimmed is answer for a command whose schemas may be trimmed. Core sends every object that it plans or refreshes
// through UpgradeResourceState or a validation first, so a type that was missed is refused before any write.
func (x *exchange) answerTrimmed(request proxy.Message) (proxy.Message, error) {
	if name, found := x.firstTrimmed(x.protocol.TypesInRequest(x.rpc, request)); found {
		return refuse(x.protocol, x.rpc, trimmedAway(name))
	}
	reply, err := x.answer(request)
	if name, found := x.firstTrimmed(x.protocol.TypesInReply(x.rpc, reply)); found {
		return refuse(x.protocol, x.rpc, trimmedAway(name))
	}
	if err != nil || x.rpc != wire.GetSchema {
		return reply, err
	}
	return x.trimmed(reply), nil
}

func (x *exchange) trimmed(schemas proxy.Message) proxy.Message {
	types := x.Trimming.Decision.Make(x.call.Context())
	if types == nil {
		return schemas
	}
	trimmed, kept := x.protocol.Trimmed(schemas.Bytes(), types.Keeps)
	_, _ = fmt.Fprintf(x.Trimming.Log, "[INFO] tfshim trimmed all schemas of %s but %v\n", x.Provider, kept)
	return proxy.Message{trimmed}
}

func (x *exchange) firstTrimmed(names []string) (name string, found bool) {
	for _, name := range names {
		if !x.Trimming.Decision.Made().Keeps(name) {
			return name, true
		}
	}
	return "", false
}

func trimmedAway(name string) wire.Diagnostic {
	return wire.Diagnostic{
		Severity: wire.Error,
		Summary:  "tfshim trimmed a schema that this run needs",
		Detail: fmt.Sprintf("%s was in neither the configuration nor the state when tfshim read them, so the configuration or the state has probably changed "+
			"during this run. No object of that type was changed. Run the command again. If this error comes back, run it without --trim and TFSHIM_TRIM.", name),
	}
}
