package diagnose

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Line is what happened at one path.
type Line struct {
	Path string `json:"path"`
	What string `json:"what"`
}

func (d Line) String() string {
	if d.Path == "" {
		return d.What
	}
	return d.Path + ": " + d.What
}

// List gives a failure's differences, and core's own words for what is not one.
func (r Drafter) List(f *Failure) []Line {
	var listed []Line
	seen := map[Line]bool{}
	add := func(d Line) {
		if !seen[d] {
			seen[d], listed = true, append(listed, d)
		}
	}
	for _, v := range f.Violations {
		if len(v.Path) == 0 || len(f.Differences) == 0 {
			add(Line{r.name(v.Path), v.Detail})
		}
	}
	for _, d := range f.ConfigChanges {
		add(Line{r.name(d.Path), "in the configuration, " + r.describe(d)})
	}
	for _, d := range f.Differences {
		if len(f.ConfigChanges) == 0 {
			add(Line{value.PathName(r.Shown(d)), r.Remedy(f, d).What})
		}
	}
	return listed
}

// name leaves out the keys of a sensitive value, as core does.
func (r Drafter) name(path cty.Path) string { return value.PathName(r.Fields.Showable(path)) }

func (r Drafter) describe(d Difference) string {
	switch before, after := d.Before, d.After; {
	case before == cty.NilVal:
		return "has appeared"
	case after == cty.NilVal:
		return "has vanished"
	case !after.IsKnown():
		return "was known, but is now unknown"
	case !before.IsKnown():
		return "was unknown, and is not of the type or in the range that was promised"
	case r.isBlock(d.Path) && value.BlockCount(before) != value.BlockCount(after):
		return fmt.Sprintf("block count changed from %d to %d", value.BlockCount(before), value.BlockCount(after))
	case before.IsNull():
		return "was null, but now has a value"
	case after.IsNull():
		return "had a value, but is now null"
	case value.IsSequence(before) && value.IsSequence(after) && before.LengthInt() != after.LengthInt():
		return fmt.Sprintf("item count changed from %d to %d", before.LengthInt(), after.LengthInt())
	default:
		return "had one value, but now has another"
	}
}
