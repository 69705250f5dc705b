package trace

import (
	"encoding/json"
	"io"
)

// Export writes the whole trace as one file, with every value masked and without the key.
func (t *Trace) Export(to io.Writer) error {
	masked, out := *t, json.NewEncoder(to)
	masked.mask = true
	return masked.Read(Visitor{
		Process: func(p *Process) error { return out.Encode(line{Format: p.Format, Process: p}) },
		schema:  func(s *typeSchema) error { return out.Encode(line{Schema: s}) },
		Call: func(c *Call) error {
			if c.Unfinished {
				return out.Encode(line{Begin: c})
			}
			return out.Encode(line{Call: c})
		},
		Done: func(p *Process) error {
			if p.Full {
				return out.Encode(line{Full: true})
			}
			if !p.Ended {
				return nil
			}
			return out.Encode(line{End: &end{p.Took}})
		},
	})
}
