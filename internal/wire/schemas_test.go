package wire

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tfshim/tfshim/internal/schema"
)

// BenchmarkSchemas reports the time to index a large provider and parse one type over that to parse them all.
func BenchmarkSchemas(b *testing.B) {
	p := ok(NewProtocol(5))
	attributes, types := make([]string, 40), make([]string, 1000)
	for i := range attributes {
		attributes[i] = fmt.Sprintf(`{"name": "a%d", "type": "InN0cmluZyI=", "optional": true, "description": %q}`, i, strings.Repeat("words ", 20))
	}
	for i := range types {
		types[i] = fmt.Sprintf(`"t%d": {"block": {"attributes": [%s]}}`, i, strings.Join(attributes, ","))
	}
	reply := encode(p.methods[GetSchema].Output(), `{"resource_schemas": {`+strings.Join(types, ",")+`}}`)
	var took [2]time.Duration
	for b.Loop() {
		for i, count := range []int{len(types), 1} {
			start, schemas := time.Now(), ok(p.DecodeSchemas(reply))
			for _, name := range schemas.Types(schema.Resource)[:count] {
				if len(ok(schemas.Type(schema.Resource, name))) != len(attributes) {
					b.Fatal("the schema was misread")
				}
			}
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[1].Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(took[1])/float64(took[0]), "x")
}
