package normalize

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/walk"
)

// marks collects those of the values in one edit, since go-cty cannot look into a marked value.
type marks cty.ValueMarks

func (m marks) strip(v cty.Value) cty.Value {
	if v == cty.NilVal || !v.ContainsMarked() {
		return v
	}
	v, found := v.UnmarkDeep()
	maps.Copy(m, found)
	return v
}

func (m marks) stripAll(values []cty.Value) []cty.Value {
	stripped := make([]cty.Value, len(values))
	for i, v := range values {
		stripped[i] = m.strip(v)
	}
	return stripped
}

func (m marks) inner(s Site) walk.Site {
	return walk.Site{Path: s.Path, Declared: s.Declared, Value: m.strip(s.Value), Others: m.stripAll(s.Others), Pairing: byContent{s.Spell}}
}

func (m marks) editing(root Site, edit func(Site) Change) func(walk.Site) walk.Change {
	return func(site walk.Site) walk.Change {
		change := edit(root.outer(site))
		return walk.Change{Value: m.strip(change.Value), Paths: change.Paths}
	}
}

func (m marks) restore(change walk.Change) Change {
	if len(m) > 0 && change.Value != cty.NilVal {
		change.Value = change.Value.WithMarks(cty.ValueMarks(m))
	}
	return Change(change)
}
