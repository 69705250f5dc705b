package rehearsal

// A provider may connect to a host that an input names, with the resource's credentials, as helm does to plan a chart.
// The neighbour of a host's name or address may be a stranger's, so no sample has one.

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// hosts matches the scheme and authority of a URL, and a dotted name or an IP address with its port.
var hosts = regexp.MustCompile(`[\w+.:-]*://[^/?#\s"']*|(?:(?:[\w-]+\.)+[A-Za-z][\w-]*\.?|\d+(?:\.\d+){3}|\[[[:xdigit:]]*:[[:xdigit:]:]+\])(?::\d+)?`)

// hostMask stands for each byte of a host.
const hostMask = "\x00"

func withoutHosts(text string) string {
	return hosts.ReplaceAllStringFunc(text, func(host string) string { return strings.Repeat(hostMask, len(host)) })
}

// lengthened adds to a text. At its end, a URL gets a path, and a name gets a subdomain.
func lengthened(text, more string) string {
	switch {
	case !strings.HasSuffix(withoutHosts(text), hostMask):
		return text + more
	case strings.Contains(text, "://"):
		return text + "/" + more
	default:
		return more + "." + text
	}
}

// unassigned returns an address of the same family, from the range that is reserved for documentation.
func unassigned(like netip.Addr, last string) cty.Value {
	if like.Is4() {
		return cty.StringVal("192.0.2." + last)
	}
	return cty.StringVal("2001:db8::" + last)
}
