package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/trace"
)

// syntheticTrace has one process that plans a number of resources. The type is JSON text.
func syntheticTrace(tb testing.TB, typeName string, resources int) string {
	path := filepath.Join(tb.TempDir(), "trace.jsonl")
	file, err := os.Create(path)
	if err != nil {
		tb.Fatal(err)
	}
	out := bufio.NewWriter(file)
	_, _ = fmt.Fprintf(out, `{"format":1,"process":{"start":"2030-01-01T00:00:00Z","provider":"example.com/a/b","values":true}}
{"schema":{"kind":"resource","type":"%s","fields":{"id":{"type":"string","computed":true},"name":{"type":"string","optional":true}}}}
{"call":{"n":0,"rpc":"ConfigureProvider","at":0}}
`, typeName)
	for n := 1; n <= resources; n++ {
		_, _ = fmt.Fprintf(out, `{"begin":{"n":%d,"rpc":"ApplyResourceChange","type":"%s","at":1}}
{"call":{"n":%[1]d,"rpc":"ApplyResourceChange","type":"%[2]s","at":1,"request":{"config":{},"planned":{"id":"=a%[2]s"}},"reply":{"state":{"id":"=b%[2]s"}},"upstream":[{"rpc":"ApplyResourceChange","same":true,"at":1}]}}
`, n, typeName)
	}
	if err := out.Flush(); err != nil || file.Close() != nil {
		tb.Fatal("writing the trace: ", err)
	}
	return path
}

func TestATraceCannotControlTheTerminal(t *testing.T) {
	path := syntheticTrace(t, `b_\u001b[2J\r\n\u009b\u202e`, 1)
	for _, args := range [][]string{{"trace", "show", path}, {"trace", "show", path, "--call", "1.1"}, {"explain", path}, {"replay", path}} {
		var out bytes.Buffer
		root := rootCommand(environment{settings.Settings{RulesFile: os.DevNull}})
		root.SetOut(&out)
		root.SetErr(&out)
		execute(root, args)
		if !strings.Contains(out.String(), `b_\x1b[2J\r\n\u009b\u202e`) || strings.ContainsAny(out.String(), "\x1b\r\u009b\u202e") {
			t.Errorf("%v printed %q", args, out.String())
		}
	}
}

// heapWatcher is an output that notes the live heap at every 500th write.
type heapWatcher struct {
	writes int
	peak   uint64
}

func (w *heapWatcher) Write(data []byte) (int, error) {
	w.writes++
	if w.writes%500 == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, stats.HeapAlloc)
	}
	return len(data), nil
}

// BenchmarkShowMemory reports the live heap for 20,000 resources over that for 2,000.
func BenchmarkShowMemory(b *testing.B) {
	for name, show := range map[string]func(io.Writer, *trace.Trace) error{
		"text": func(out io.Writer, t *trace.Trace) error { return timeline(out, false, t, filter{}) },
		"json": func(out io.Writer, t *trace.Trace) error { return timelineJSON(out, t, filter{}) },
	} {
		b.Run(name, func(b *testing.B) {
			paths := []string{syntheticTrace(b, "b_c", 2000), syntheticTrace(b, "b_c", 20000)}
			var watchers [2]heapWatcher
			for b.Loop() {
				for i, path := range paths {
					t, err := trace.Open(path)
					if err == nil {
						err = show(&watchers[i], t)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(watchers[1].peak)/float64(watchers[0].peak), "heap-ratio")
		})
	}
}
