package trace

// OK is the outcome of a call that went well.
const OK = "ok"

// Outcome is OK, "error", "unfinished" or a gRPC code, with the errors whose texts the trace has kept.
func (c *Call) Outcome() (outcome string, messages []string) {
	outcome = OK
	switch {
	case c.Unfinished:
		outcome = "unfinished"
	case c.Status != nil:
		outcome = c.Status.Code.String()
		if text, kept := c.Status.Message.Plain(); kept {
			messages = []string{text}
		}
	case c.Failed():
		outcome = "error"
	}
	for _, d := range c.Reply.Diagnostics {
		summary, kept := d.Summary.Plain()
		if detail, keptToo := d.Detail.Plain(); kept && keptToo {
			summary += ": " + detail
		}
		if kept && d.Error {
			messages = append(messages, summary)
		}
	}
	return outcome, messages
}
