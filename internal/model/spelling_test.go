package model

import (
	"strconv"
	"strings"
)

// spelling is the kind of equivalent that a server's respelling needs.
type spelling string

const (
	quantity   spelling = "quantity"
	duration   spelling = "duration"
	timestamp  spelling = "timestamp"
	letterCase spelling = "case"
	whitespace spelling = "whitespace"
	trim       spelling = "trim"
	asJSON     spelling = "json"
	asYAML     spelling = "yaml"
	custom     spelling = "custom"
	address    spelling = "address"
	// The server sorts a list that needs anyOrder, or a custom form for the whole list.
	anyOrder  spelling = "order"
	wholeList spelling = "whole"
	// The server drops a 0 that needs zero, and a "" that needs one of the other two.
	zero    spelling = "zero"
	empty   spelling = "empty"
	omitted spelling = "omitted"
)

// emptyText stands in a configuration for "", which a node takes for no value.
const emptyText = "(empty)"

func textSpellings() []spelling {
	return []spelling{quantity, quantity, duration, timestamp, letterCase, whitespace, trim, asJSON, asYAML, custom, address}
}

// carriesMeaning reports whether a user's change from one spelling to the other is an edit that must be written.
func (s spelling) carriesMeaning() bool {
	switch s {
	case letterCase, whitespace, trim, asJSON, asYAML, custom, address, anyOrder, wholeList, zero:
		return true
	default:
		return false
	}
}

func (s spelling) sorts() bool { return s == anyOrder || s == wholeList }

// form is the text around the number that makes a value unique.
type form struct{ prefix, suffix string }

func (f form) around(number string) string { return f.prefix + number + f.suffix }

func (f form) numberIn(value string) (string, bool) {
	rest, starts := strings.CutPrefix(value, f.prefix)
	number, ends := strings.CutSuffix(rest, f.suffix)
	return number, starts && ends
}

// forms returns the server's form of a text, and another that means the same. They are equal if there is no other.
func (s spelling) forms() (servers, other form) {
	switch s {
	case quantity:
		return form{}, form{"", "000m"}
	case duration:
		return form{"", "m"}, form{"", "m0s"}
	case timestamp:
		return form{"", "-01-01T00:00:00Z"}, form{"", "-01-01T01:00:00+01:00"}
	case letterCase:
		return form{"V", ""}, form{"v", ""}
	case whitespace:
		return form{"v", " x"}, form{" v", "   x "}
	case trim:
		return form{"v", ""}, form{" v", "\n"}
	case asJSON:
		return form{`{"a":`, "}"}, form{`{ "a": `, " }\n"}
	case asYAML:
		return form{"a: ", "\n"}, form{"# Ours.\na:  ", "\n"}
	case custom:
		return form{"v", ""}, form{"v", "."}
	case address:
		return form{"2001:db8::", ""}, form{"2001:0DB8:0::", "/128"}
	default:
		return form{}, form{}
	}
}

// blank returns the value that the server drops, or "" if it drops none.
func (s spelling) blank() string {
	switch s {
	case zero:
		return "0"
	case empty, omitted:
		return emptyText
	default:
		return ""
	}
}

// value returns the nth value, as the server spells it.
func (s spelling) value(n int) string {
	if s == timestamp {
		n += 2000
	}
	servers, _ := s.forms()
	return servers.around(strconv.Itoa(n))
}

// canonical returns the spelling that the server stores, which is "" for a value that it drops.
func (s spelling) canonical(value string) string {
	servers, other := s.forms()
	number, isOther := other.numberIn(value)
	switch {
	case value == s.blank():
		return ""
	case s == letterCase:
		return strings.ToUpper(value)
	case isOther:
		return servers.around(number)
	default:
		return value
	}
}

// respelled returns the other spelling of a text.
func (s spelling) respelled(value string) string {
	if canonical := s.canonical(value); canonical != value {
		return canonical
	}
	servers, other := s.forms()
	number, _ := servers.numberIn(value)
	return other.around(number)
}
