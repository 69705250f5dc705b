package diagnose

import (
	"strings"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// TooEarly is an error of the provider's own that postpone may name.
type TooEarly struct {
	wire.Messages
	// Provider is the address.
	Provider, Version string
	// Fields is nil for a call about the provider itself.
	Fields          schema.Object
	ProviderUnknown bool
	Judge           normalize.Judge
}

// WaivedBy reports whether the rules in a file, which may be nil, postpone the error.
func (t TooEarly) WaivedBy(file *rules.File) bool {
	set := file.Select(t.Provider, t.Version)
	resource := repair.Resource{Schema: t.Fields, Rules: set.ForProvider(), Judge: t.Judge, ProviderUnknown: t.ProviderUnknown}
	if t.Fields != nil {
		resource.Rules = set.For(schema.Resource, t.Request.Type, t.Fields)
	}
	_, waived := resource.Waive(t.Messages)
	return waived
}

// Preset returns the name of one that postpones the error, or "".
func (t TooEarly) Preset() string {
	for _, preset := range rules.Presets() {
		if !strings.Contains(preset.Text, string(normalize.Postpone)) {
			continue
		}
		if file, err := preset.ParseFor(t.Provider); err == nil && t.WaivedBy(file) {
			return preset.Name
		}
	}
	return ""
}

// Advise returns a warning that offers a preset for a live error, or nil.
func (t TooEarly) Advise() *wire.Diagnostic {
	preset := t.Preset()
	if preset == "" {
		return nil
	}
	return &wire.Diagnostic{
		Severity: wire.Warning, Summary: "tfshim: this error can wait until the apply",
		Detail: "If the provider fails only because something that it needs is made in this same apply, add this to .tfshim.hcl:\n\n" +
			indented(RulesText(t.Provider, Section{Addition: Addition{Presets: []string{preset}}})),
	}
}

// MayBePostponed is for an error that no preset names. Its text can hold values, so the user must copy it.
const MayBePostponed = "An input was not known yet. If that is the error's only cause, add this, with the error's first line as the message: postpone { message = \"...*\" }"
