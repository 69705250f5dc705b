package walk

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
)

// maxSteps leaves room in a cursor for the end and for the step that Keys adds.
const maxSteps = 60

// Parse reads a pattern of at most 60 steps.
func Parse(text string) (Pattern, error) {
	rest := strings.TrimSpace(text)
	pattern := Pattern{text: rest}
	if rest == "" {
		return Pattern{}, errors.New("the path is empty")
	}
	if rest[0] != '.' && rest[0] != '[' {
		rest = "." + rest
	}
	for rest != "" {
		if len(pattern.steps) == maxSteps {
			return Pattern{}, fmt.Errorf("the path has more than %d steps", maxSteps)
		}
		var next step
		var err error
		switch rest[0] {
		case '.':
			next, rest, err = parseName(rest[1:])
		case '[':
			next, rest, err = parseBracket(rest[1:])
		default:
			err = errors.New(`each step must start with "." or "["; put a key that holds spaces in brackets and quotes, as in tags["a b"]`)
		}
		if err != nil {
			return Pattern{}, err
		}
		pattern.steps = append(pattern.steps, next)
		rest = strings.TrimSpace(rest)
	}
	return pattern, nil
}

func parseName(text string) (step, string, error) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, func(r rune) bool { return strings.ContainsRune(`.[]",`, r) || unicode.IsSpace(r) })
	if end < 0 {
		end = len(text)
	}
	switch name := text[:end]; {
	case name == "":
		return step{}, "", errors.New(`a name is missing after "."`)
	case name == "*":
		return step{kind: everyStep}, text[end:], nil
	case name == "**":
		return step{kind: deepStep}, text[end:], nil
	case strings.Contains(name, "*"):
		return step{}, "", errors.New(`"*" stands for a whole step, not for part of a name`)
	default:
		return step{kind: nameStep, name: cty.NormalizeString(name)}, text[end:], nil
	}
}

func parseBracket(text string) (step, string, error) {
	text = strings.TrimSpace(text)
	if quoted, err := strconv.QuotedPrefix(text); err == nil && quoted[0] == '"' {
		name, err := strconv.Unquote(quoted)
		rest, closed := strings.CutPrefix(strings.TrimSpace(text[len(quoted):]), "]")
		if err != nil || !closed {
			return step{}, "", errors.New(`"]" is missing after the quoted key`)
		}
		name = strings.ReplaceAll(strings.ReplaceAll(name, "$${", "${"), "%%{", "%{")
		return step{kind: nameStep, name: cty.NormalizeString(name)}, rest, nil
	}
	inside, rest, closed := strings.Cut(text, "]")
	inside = strings.TrimSpace(inside)
	index, err := strconv.ParseUint(inside, 10, 31)
	switch {
	case closed && inside == "*":
		return step{kind: everyStep}, rest, nil
	case closed && err == nil:
		return step{kind: indexStep, index: int(index)}, rest, nil
	default:
		return step{}, "", errors.New(`brackets must hold an index, "*" or a key in double quotes`)
	}
}
