package trace

import (
	"encoding/json"
	"io"
)

// Export writes the whole trace as one file, with every value masked and without the key.
func (t *Trace) Export(to io.Writer) error {
	masked, err := t.Comparable()
	if err != nil {
		return err
	}
	masked.mask = true
	out := json.NewEncoder(to)
	return masked.Read(Visitor{
		Process: func(p *Process) error {
			// A reader takes the names from a file's first line alone, so that line gets the names of all processes.
			if p.Number == 1 {
				p.Names = masked.names
			}
			return out.Encode(line{Format: p.Format, Process: p})
		},
		Gap:    func(gap *Gap) error { return out.Encode(line{Gap: gap}) },
		schema: func(s *typeSchema) error { return out.Encode(line{Schema: s}) },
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
