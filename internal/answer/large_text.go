package answer

import (
	"bytes"
	"encoding/json"
	"hash/crc32"
	"maps"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/value"
)

// worthParsing returns the leaves that could be another layout of one of the others. Parsing a document is most of the cost of
// recording it, and an edited one nearly always differs in content, which its sketch shows at a glance.
func worthParsing(leaves map[mask.Token]cty.Value) map[mask.Token]cty.Value {
	sketches, sharing, longestOther := map[mask.Token]uint64{}, map[uint64]int{}, 0
	for t, v := range leaves {
		text := value.Text(v)
		if sketch, isJSON := sketchOfJSON([]byte(text)); isJSON {
			sketches[t] = sketch
			sharing[sketch]++
		} else {
			longestOther = max(longestOther, len(text))
		}
	}
	worth := maps.Clone(leaves)
	maps.DeleteFunc(worth, func(t mask.Token, v cty.Value) bool {
		sketch, isJSON := sketches[t]
		unique := isJSON && sharing[sketch] == 1
		// A text that is no JSON may be the same document as YAML, unless it is as short as an id.
		return unique && len(value.Text(v)) > mask.MaxGlanced && longestOther < mask.MaxGlanced/32
	})
	return worth
}

// sketchOfJSON is the same for all layouts of one JSON text: it sums over the keys, strings, numbers and literals, in any order.
func sketchOfJSON(text []byte) (sketch uint64, isJSON bool) {
	if !json.Valid(text) {
		return 0, false
	}
	const between = "{}[],: \t\r\n"
	for text = bytes.TrimLeft(text, between); len(text) > 0; text = bytes.TrimLeft(text, between) {
		var word []byte
		if text[0] == '"' {
			word, text = cutString(text)
		} else {
			end := bytes.IndexAny(text, between)
			if end < 0 {
				end = len(text)
			}
			word, text = text[:end], text[end:]
			if number, err := strconv.ParseFloat(string(word), 64); err == nil || bytes.ContainsAny(word, "0123456789") {
				// Adding 0 turns -0 into 0.
				word = strconv.AppendFloat(nil, number+0, 'g', -1, 64)
			}
		}
		sketch += uint64(crc32.ChecksumIEEE(word))
	}
	return sketch, true
}

// cutString takes valid JSON that starts with a string, and returns that string without its escapes.
func cutString(text []byte) (word, rest []byte) {
	end, escaped := 1, false
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	if !escaped {
		return text[1:end], text[end+1:]
	}
	var plain string
	_ = json.Unmarshal(text[:end+1], &plain) // It is valid.
	return []byte(cty.NormalizeString(plain)), text[end+1:]
}
