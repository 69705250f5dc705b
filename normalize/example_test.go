package normalize_test

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/normalize"
)

// A controller has added a label, and the user edits another. The Read hides the controller's label, and the write keeps it.
func Example() {
	schema := normalize.Schema{"labels": {Type: cty.Map(cty.String), Optional: true}}
	path, _ := normalize.ParsePath("labels")
	ignore := &normalize.Verb{Name: normalize.Ignore, Paths: []normalize.Path{path}, Keys: []normalize.Glob{"mesh/*"}}
	resource := normalize.New(schema, normalize.Options{}, normalize.Bind(schema, ignore)...)
	labelled := func(labels map[string]string) normalize.Object {
		entries := map[string]cty.Value{}
		for key, text := range labels {
			entries[key] = cty.StringVal(text)
		}
		return resource.Object(normalize.Decoded{"labels": cty.MapVal(entries)})
	}
	state := labelled(map[string]string{"team": "a"})
	server := labelled(map[string]string{"team": "a", "mesh/id": "7"})
	config := labelled(map[string]string{"team": "b"})

	_, patch, _ := resource.Refreshed(state, server).Object.Patch()
	fmt.Printf("state: %#v\n", patch["labels"])

	planning := resource.Plan(normalize.Change{Prior: state, Config: config, Proposed: config}, normalize.Object{})
	for !planning.IsDone() {
		// This provider plans whatever is proposed.
		planning = planning.After(normalize.Plan{Planned: planning.Request.Proposed})
	}
	shown := planning.Shown()

	applying := resource.Apply(normalize.Change{Prior: state, Config: config, Proposed: shown.Object}, state, shown.ForApply, normalize.Exact)
	probe, _ := applying.Probe()
	live, _ := probe.Start("a random text").After(server)
	_, patch, _ = applying.Write(live).Proposed.Patch()
	fmt.Printf("write: %#v\n", patch["labels"])

	// Output:
	// state: cty.MapVal(map[string]cty.Value{"team":cty.StringVal("a")})
	// write: cty.MapVal(map[string]cty.Value{"mesh/id":cty.StringVal("7"), "team":cty.StringVal("b")})
}
