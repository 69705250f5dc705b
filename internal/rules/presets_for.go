package rules

import (
	"fmt"
	"strings"
)

// ParseFor reads the preset as the provider at address would use it. It is an error if it is for another provider.
func (p Preset) ParseFor(address string) (*File, error) {
	// Most are, and their text shows it.
	if ty := address[strings.LastIndexByte(address, '/')+1:]; !strings.Contains(p.Text, "/"+ty+`"`) && !strings.Contains(p.Text, `provider "`+AnyProvider) {
		return nil, fmt.Errorf("%s is not for %s", p.Name, address)
	}
	return Parse(FileName, fmt.Appendf(nil, "provider %q {\n use = [%q]\n}\n", address, p.Name))
}
