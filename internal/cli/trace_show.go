package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/normalize"
)

func showCommand(env environment) *cobra.Command {
	var id string
	var only filter
	cmd := &cobra.Command{
		Use:   "show [TRACE]",
		Short: "List a trace's processes and calls, or show one resource side by side",
		Long: `Lists each process and its calls, in the order that they ended. With --call it shows the resource that
the call is about: its prior state, configuration, first plan, re-plan and result, where they differ.
With no TRACE it reads the recording of the last plan and apply.`,
		Example: `  tfshim trace show --type 'aws_s3_*' --rpc apply
  tfshim trace show trace --call 4.7`,
		Args: cobra.MaximumNArgs(1),
	}
	dir, asJSON := chdirFlag(cmd), jsonFlag(cmd)
	cmd.Flags().StringVar(&only.types, "type", "", "only calls about types that fit this `GLOB`")
	cmd.Flags().StringVar(&only.rpc, "rpc", "", "only RPCs whose name holds this `TEXT`, in any case")
	cmd.Flags().StringVar(&id, "call", "", "show the resource of the call with this `ID` side by side")
	cmd.MarkFlagsMutuallyExclusive("call", "type")
	cmd.MarkFlagsMutuallyExclusive("call", "rpc")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		project, err := env.Project(*dir)
		if err != nil {
			return err
		}
		t, err := traceOrRecording(args, project)
		if err != nil {
			return err
		}
		if id == "" {
			return buffered(cmd.OutOrStdout(), func(out io.Writer) error {
				if *asJSON {
					return timelineJSON(out, t, only)
				}
				return timeline(out, env.painter(cmd), t, only)
			})
		}
		sides, err := history.SideBySide(t, id)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, sides)
		}
		printSideBySide(cmd, env.painter(cmd), sides)
		return nil
	}
	return cmd
}

type filter struct{ types, rpc string }

// read leaves out the processes that have no call to show, unless there is no filter.
func (f filter) read(t *trace.Trace, visitor trace.Visitor) error {
	var waiting *trace.Process
	announce := func() error {
		p := waiting
		waiting = nil
		if p == nil {
			return nil
		}
		return visitor.Process(p)
	}
	return t.Read(trace.Visitor{
		Process: func(p *trace.Process) error {
			waiting = p
			if f != (filter{}) {
				return nil
			}
			return announce()
		},
		Call: func(call *trace.Call) error {
			if f.types != "" && !normalize.Glob(f.types).Matches(call.Type) || !strings.Contains(strings.ToLower(string(call.RPC)), strings.ToLower(f.rpc)) {
				return nil
			}
			if err := announce(); err != nil {
				return err
			}
			return visitor.Call(call)
		},
		Done: func(p *trace.Process) error {
			if waiting != nil {
				return nil
			}
			return visitor.Done(p)
		},
		Gap: visitor.Gap,
	})
}

// listedCall is a call in the timeline.
type listedCall struct {
	ID   string `json:"id"`
	RPC  string `json:"rpc"`
	Type string `json:"type,omitempty"`
	// The times are in seconds.
	At       float64        `json:"at"`
	Took     float64        `json:"took"`
	Outcome  string         `json:"outcome"`
	Messages []string       `json:"messages,omitempty"`
	Upstream []string       `json:"upstream"`
	Repairs  []trace.Repair `json:"repairs,omitempty"`
}

func listCall(call *trace.Call) listedCall {
	listed := listedCall{
		ID: call.ID(), RPC: string(call.RPC), Type: call.Type, At: call.At.Seconds(), Took: call.Took.Seconds(),
		Upstream: []string{}, Repairs: call.Repairs,
	}
	listed.Outcome, listed.Messages = call.Outcome()
	for _, made := range call.Upstream {
		listed.Upstream = append(listed.Upstream, string(made.RPC))
	}
	return listed
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1fms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2fs", d.Seconds())
}

func timeline(out io.Writer, p painter, t *trace.Trace, only filter) error {
	line := func(format string, args ...any) error {
		_, err := fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf(format, args...), " "))
		return err
	}
	return only.read(t, trace.Visitor{
		Process: func(process *trace.Process) error {
			title := fmt.Sprintf("%s %s, protocol %d", process.Provider, process.Version, process.Protocol)
			if process.Command != "" {
				title = fmt.Sprintf("%s, exit code %d", process.Command, process.Exit)
			}
			return line("%s  %s", p.paint(bold, fmt.Sprintf("%d  %s", process.Number, title)), process.Start.UTC().Format("2006-01-02 15:04:05.000 MST"))
		},
		Call: func(call *trace.Call) error {
			return line("  %-8s %+8.3fs %9s  %-28s %s", call.ID(), call.At.Seconds(), duration(call.Took), printable(string(call.RPC)), remarks(p, call))
		},
		Done: func(process *trace.Process) error {
			if !process.Ended {
				return line("  %s", p.paint(yellow, "cut off after "+duration(process.Took)))
			}
			return line("  ended after %s", duration(process.Took))
		},
		Gap: func(gap *trace.Gap) error { return line("%s", p.paint(yellow, "incomplete: "+gap.Text)) },
	})
}

func remarks(p painter, call *trace.Call) string {
	listed := listCall(call)
	parts := []string{printable(call.Type)}
	if outcome := strings.Join(append([]string{listed.Outcome}, listed.Messages...), ": "); call.Failed() || call.Unfinished {
		parts = append(parts, p.paint(red, outcome))
	} else if listed.Outcome != trace.OK {
		parts = append(parts, printable(listed.Outcome))
	}
	if len(listed.Upstream) > 1 {
		parts = append(parts, printable("sent to the provider: "+strings.Join(listed.Upstream, ", ")))
	}
	for _, repair := range call.Repairs {
		parts = append(parts, p.paint(green, fmt.Sprintf("%s (%s): %s", repair.Verb, repair.Rule, strings.Join(repair.Paths, ", "))))
	}
	return strings.TrimSpace(strings.Join(parts, "  "))
}

// timelineJSON writes one document piece by piece, so that it never holds more than a call.
func timelineJSON(out io.Writer, t *trace.Trace, only filter) error {
	separator := ""
	// write leaves the last brace off an object that is to be continued.
	write := func(before string, part any, trim, after, next string) error {
		data, err := json.Marshal(part)
		if err == nil {
			_, err = fmt.Fprintf(out, "%s%s%s%s", separator, before, strings.TrimSuffix(string(data), trim), after)
		}
		separator = next
		return err
	}
	if _, err := io.WriteString(out, `{"processes": [`); err != nil {
		return err
	}
	err := only.read(t, trace.Visitor{
		Process: func(p *trace.Process) error {
			return write("\n  ", struct {
				Number int `json:"number"`
				*trace.Process
			}{p.Number, p}, "}", `,"calls":[`, "")
		},
		Call: func(call *trace.Call) error { return write("\n    ", listCall(call), "", "", ",") },
		Done: func(p *trace.Process) error {
			separator = ","
			_, err := fmt.Fprintf(out, `],"took":%f,"ended":%t}`, p.Took.Seconds(), p.Ended)
			return err
		},
	})
	if err == nil {
		_, err = io.WriteString(out, "\n]}\n")
	}
	return err
}
