package normalize

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/walk"
)

func TestOwnerOf(t *testing.T) {
	labels := cty.Map(cty.String)
	fields := Schema{
		"tags": {Type: labels, Optional: true}, "tags_all": {Type: labels, Optional: true, Computed: true},
		"status":   {Type: labels, Computed: true},
		"manifest": {Type: cty.DynamicPseudoType, Optional: true}, "object": {Type: cty.DynamicPseudoType, Optional: true, Computed: true},
	}
	// Each cell is the value of the key k: "" for a view that the walk lacks, "-" for no such key, and "?" for an unknown.
	for _, test := range []struct {
		name, attribute                              string
		ignoring                                     Ignoring
		lastConfig, config, prior, planned, intended string
		want                                         owner
	}{
		{"a configured value", "tags", Ignoring{}, "", "a", "b", "", "", user},
		{"an input that is not known yet", "tags", Ignoring{}, "", "?", "-", "", "", user},
		{"a configured value that state lacks", "tags", Ignoring{}, "", "a", "-", "", "", claimed},
		{"a key of a copy that is set in the original", "tags_all", Ignoring{Owner: Others}, "", "a", "b", "", "", user},
		{"a value that neither state nor the configuration has", "tags", Ignoring{}, "", "-", "-", "", "", others},

		{"a value that only state holds", "tags", Ignoring{}, "", "-", "a", "", "", unclear},
		{"the same, where the user never sets such values", "tags", Ignoring{Owner: Others}, "", "-", "a", "", "", others},
		{"the same, where the user sets some", "tags", Ignoring{Owner: Shared}, "", "-", "a", "", "", released},
		{"the same, in a copy, where it may be a removed default", "tags_all", Ignoring{}, "", "-", "a", "", "", unclear},
		{"the same, in a mirror that never had it configured", "object", Ignoring{}, "-", "-", "a", "", "", others},
		{"a value that has left a mirror's configuration", "object", Ignoring{Owner: Others}, "a", "-", "a", "", "", released},
		{"a default that upstream plans into a copy", "tags_all", Ignoring{}, "", "-", "-", "a", "", provider},
		{"a value that upstream carries over in a mirror", "object", Ignoring{}, "-", "-", "a", "b", "", others},

		{"even_if_configured, on a configured value", "tags", Ignoring{EvenIfConfigured: true}, "", "a", "b", "", "", followed},
		{"even_if_configured, on a value that only state holds", "tags", Ignoring{EvenIfConfigured: true}, "", "-", "b", "", "", others},
		{"even_if_configured, where the plan shows a change", "tags", Ignoring{EvenIfConfigured: true}, "", "a", "b", "", "a", user},

		{"a value that the plan shown keeps", "tags", Ignoring{Owner: Shared}, "", "-", "a", "", "a", others},
		{"a key of a copy that the plan shown keeps, and that is set in the original", "tags_all", Ignoring{}, "", "a", "a", "", "a", user},
		{"a value that the plan shown removes", "tags", Ignoring{Owner: Others}, "", "-", "a", "", "-", released},
		{"a value that the plan shown brings", "tags_all", Ignoring{}, "", "-", "-", "", "a", provider},
		{"a value that the plan shown leaves unknown", "status", Ignoring{}, "", "-", "a", "", "?", pending},
		{"the same, after the user has removed it", "object", Ignoring{}, "a", "-", "a", "", "?", released},
	} {
		t.Run(test.name, func(t *testing.T) {
			path, _ := ParsePath(test.attribute)
			verb := &Verb{Name: Ignore, Paths: []Path{path}, Keys: []Glob{"k"}, Ignoring: test.ignoring}
			configuredIn := "tags"
			if test.attribute == "object" {
				verb.From, configuredIn = "manifest", "manifest"
			}
			r := New(fields, Options{}, Bind(fields, verb)...)
			object := func(cells map[string]string) Object {
				attributes := Decoded{}
				for name := range fields {
					switch attributes[name] = cty.NullVal(labels); cells[name] {
					case "":
					case "-":
						attributes[name] = cty.MapValEmpty(cty.String)
					case "?":
						attributes[name] = cty.MapVal(map[string]cty.Value{"k": cty.UnknownVal(cty.String)})
					default:
						attributes[name] = cty.MapVal(map[string]cty.Value{"k": cty.StringVal(cells[name])})
					}
				}
				return r.Object(attributes)
			}
			c := &change{r, Change{
				Prior:  object(map[string]string{test.attribute: test.prior, "manifest": test.lastConfig}),
				Config: object(map[string]string{configuredIn: test.config}),
			}, Exact}
			all := views{walk.Result: object(map[string]string{test.attribute: "live"}), walk.Prior: c.Prior, walk.Config: c.Config}
			for view, cell := range map[walk.View]string{walk.Planned: test.planned, walk.Intended: test.intended} {
				if cell != "" {
					all[view] = object(map[string]string{test.attribute: cell})
				}
			}
			places := c.find(r.byName[Ignore], sight{views: all, subject: walk.Result, model: walk.Prior}, func(place) bool { return true })
			if len(places) != 1 {
				t.Fatalf("the walk found %d places", len(places))
			}
			if got := ownerOf(places[0]); got != test.want {
				t.Errorf("the owner is %s, want %s", got, test.want)
			}
		})
	}
}

func TestWhichBlockSpeaksForAPlace(t *testing.T) {
	block := func(layer Layer, owner Owner) *Verb { return &Verb{Layer: layer, Ignoring: Ignoring{Owner: owner}} }
	for name, test := range map[string]struct{ wins, loses *Verb }{
		"a block that states an owner wins, even a preset's": {block(Preset, Shared), block(UsersRule, "")},
		"then the user's block":                              {block(UsersRule, Shared), block(Preset, Others)},
		"then others":                                        {block(UsersRule, Others), block(UsersRule, Shared)},
	} {
		if speaker([]*Verb{test.wins, test.loses}) != test.wins || speaker([]*Verb{test.loses, test.wins}) != test.wins {
			t.Error(name)
		}
	}
}
