package repair

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

var seeds = flag.Uint64("seeds", 30, "how many generated resources each verb is tried on")

// bug gives the provider a fault in one attribute, for the verb whose %s is that attribute.
type bug struct {
	name, verb string
	// attribute is one of the extras. Without it, the attribute is any that is configurable and that suits.
	attribute string
	suits     func(*schema.Field) bool
	inject    func(w *world, attribute string)
	// spell makes configured strings into something that the bug can work on.
	spell func(string) string
}

func within(attribute string, change func(cty.Value) cty.Value) func(cty.Value) cty.Value {
	return func(v cty.Value) cty.Value {
		attributes := v.AsValueMap()
		attributes[attribute] = change(attributes[attribute])
		return cty.ObjectVal(attributes)
	}
}

func everywhere(change func(cty.Value) cty.Value) func(cty.Value) cty.Value {
	return func(v cty.Value) cty.Value {
		return ok(cty.Transform(v, func(_ cty.Path, v cty.Value) (cty.Value, error) {
			if !value.Filled(v) {
				return v, nil
			}
			return change(v), nil
		}))
	}
}

func inStrings(change func(string) string) func(cty.Value) cty.Value {
	return everywhere(func(v cty.Value) cty.Value {
		if v.Type() != cty.String {
			return v
		}
		return cty.StringVal(change(v.AsString()))
	})
}

func storing(change func(cty.Value) cty.Value) func(*world, string) {
	return func(w *world, attribute string) { w.stored = within(attribute, change) }
}

func replying(rpc wire.RPC, change func(w *world, attribute string, reply wire.Reply) wire.Reply) func(*world, string) {
	return func(w *world, attribute string) {
		w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
			if request.RPC == rpc {
				reply = change(w, attribute, reply)
			}
			return reply, nil
		}
	}
}

func leavingUnknown(w *world, attribute string, reply wire.Reply) wire.Reply {
	reply.State = ok(reply.State.With(attribute, cty.UnknownVal(w.schema[attribute].Type)))
	return reply
}

func null(v cty.Value) cty.Value { return cty.NullVal(v.Type()) }

// extras are added to every generated schema, for the bugs that need an attribute of one kind.
func extras() schema.Object {
	return schema.Object{
		"etag":   {Type: cty.String, Computed: true},
		"labels": {Type: cty.Map(cty.String), Optional: true},
		"names":  {Type: cty.List(cty.String), Optional: true},
		"option": schema.NestedBlock(schema.List, schema.Object{"on": {Type: cty.Bool, Optional: true}}),
		"input":  {Type: cty.DynamicPseudoType, Required: true},
		"output": {Type: cty.DynamicPseudoType, Computed: true},
	}
}

func bugs() []bug {
	numbered := func(unit string) func(string) string {
		return func(s string) string { return fmt.Sprint(1+crc32.ChecksumIEEE([]byte(s))%9999, unit) }
	}
	replacing := func(old, with string) func(*world, string) {
		return storing(inStrings(strings.NewReplacer(old, with).Replace))
	}
	return []bug{
		{name: "case", verb: `equivalent "case" { paths = [%s] }`, inject: storing(inStrings(strings.ToUpper))},
		{name: "whitespace", verb: `equivalent "whitespace" { paths = [%s] }`, inject: storing(inStrings(func(s string) string { return strings.TrimSpace(s) + "\n" }))},
		{name: "json", verb: `equivalent "json" { paths = [%s] }`, spell: func(s string) string { return `{"n": 1.0, "s": "` + s + `"}` }, inject: replacing(" 1.0", "1")},
		{name: "duration", verb: `equivalent "duration" { paths = [%s] }`, spell: numbered("s"), inject: storing(inStrings(func(s string) string { return ok(time.ParseDuration(s)).String() }))},
		{name: "quantity", verb: `equivalent "quantity" { paths = [%s] }`, spell: numbered("000m"), inject: replacing("000m", "")},
		{name: "empty", verb: `equivalent "empty" { paths = [%s] }`, inject: storing(everywhere(func(v cty.Value) cty.Value {
			if v.RawEquals(cty.StringVal("")) || v.Type().IsCollectionType() && v.LengthInt() == 0 {
				return null(v)
			}
			return v
		}))},
		{name: "omitted", verb: `equivalent "omitted" { paths = [%s] }`, attribute: "names", inject: storing(func(v cty.Value) cty.Value {
			if v.IsNull() {
				return cty.ListValEmpty(cty.String)
			}
			return v
		})},
		{name: "custom", verb: "equivalent \"custom\" {\npaths = [%s]\nform = trimsuffix(value, \"!\")\n}", inject: storing(inStrings(func(s string) string { return strings.TrimSuffix(s, "!") + "!" })), attribute: "labels"},
		{name: "address", verb: `equivalent "address" { paths = [%s] }`, spell: func(s string) string { return "2001:DB8:0::" + numbered("/128")(s) }, inject: replacing("DB8:0::", "db8::")},
		{name: "whole", verb: "equivalent \"custom\" {\npaths = [%s]\nwhole = true\nform = [for name in value : name if name != \"base\"]\n}", attribute: "names", inject: storing(func(v cty.Value) cty.Value {
			if base := cty.StringVal("base"); !v.IsNull() {
				return cty.ListVal(append(slices.DeleteFunc(value.Items(v), base.RawEquals), base))
			}
			return v
		})},
		{name: "document", verb: `document "yaml" { paths = [%s] }`, attribute: "names", spell: func(s string) string { return `{"x": 1.0, "s": "` + s + `"}` }, inject: replacing(`"x": 1.0`, "x: 1")},
		{name: "unreturned where", verb: "unreturned {\npaths = [%s]\nwhere = item != \"\"\n}", attribute: "names", inject: func(w *world, attribute string) {
			w.returned = within(attribute, func(v cty.Value) cty.Value {
				if kept := slices.DeleteFunc(value.Items(v), func(item cty.Value) bool { return value.IsPrimitive(item) && !value.IsZero(item) }); len(kept) > 0 {
					return cty.ListVal(kept)
				} else if !v.IsNull() {
					return cty.ListValEmpty(cty.String)
				}
				return v
			})
		}},
		{name: "zero", verb: `equivalent "zero" { paths = [%s] }`, inject: storing(everywhere(func(v cty.Value) cty.Value {
			if value.IsZero(v) {
				return null(v)
			}
			return v
		}))},
		{name: "order", verb: `equivalent "order" { paths = [%s] }`, inject: storing(everywhere(func(v cty.Value) cty.Value {
			if !v.Type().IsListType() || v.LengthInt() == 0 {
				return v
			}
			return cty.ListVal(slices.SortedFunc(slices.Values(v.AsValueSlice()), func(a, b cty.Value) int { return strings.Compare(b.GoString(), a.GoString()) }))
		}))},
		{name: "empty_blocks", verb: `empty_blocks { paths = [%s] }`, attribute: "option", inject: storing(func(v cty.Value) cty.Value {
			if v.LengthInt() > 0 {
				return v
			}
			return cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"on": cty.False})})
		})},
		{name: "ignore keys", verb: "ignore {\npaths = [%s]\nkeys = [\"theirs\"]\n}", attribute: "labels", inject: storing(func(v cty.Value) cty.Value {
			entries := map[string]cty.Value{"theirs": cty.StringVal("x")}
			if !v.IsNull() {
				maps.Copy(entries, v.AsValueMap())
			}
			return cty.MapVal(entries)
		})},
		{name: "ignore where", verb: "ignore {\npaths = [%s]\nwhere = item == \"theirs\"\n}", attribute: "names", inject: storing(func(v cty.Value) cty.Value {
			theirs := cty.StringVal("theirs")
			return cty.ListVal(append([]cty.Value{theirs}, slices.DeleteFunc(value.Items(v), theirs.RawEquals)...))
		})},
		{name: "ignore a default", verb: "ignore {\npaths = [%s]\nowner = \"shared\"\n}", suits: func(f *schema.Field) bool { return f.Optional && f.Nesting == "" }, inject: func(w *world, attribute string) {
			w.stored = within(attribute, func(v cty.Value) cty.Value {
				if !v.IsNull() {
					return v
				}
				return generate.New(1).Value(w.schema[attribute].Type)
			})
		}},
		{name: "even_if_configured", verb: "ignore {\npaths = [%s]\neven_if_configured = true\n}", attribute: "labels", inject: func(w *world, attribute string) {
			w.served = chain(w.served, func(request wire.Request, _ Outcome) {
				if request.RPC == wire.Apply {
					w.server = within(attribute, func(cty.Value) cty.Value { return cty.MapVal(map[string]cty.Value{"drift": cty.StringVal("x")}) })(w.server)
				}
			})
		}},
		{name: "unreturned", verb: `unreturned { paths = [%s] }`, inject: func(w *world, attribute string) { w.returned = within(attribute, null) }, suits: func(f *schema.Field) bool { return f.Optional }},
		{name: "computed on change", verb: "computed {\npaths = [%s]\non = \"change\"\n}", attribute: "etag", inject: func(w *world, attribute string) {
			writes := 0
			w.stored = within(attribute, func(cty.Value) cty.Value { writes++; return cty.StringVal(strconv.Itoa(writes)) })
		}},
		{name: "computed on unknown input", verb: `computed { paths = [%s] }`, attribute: "etag", inject: func(w *world, attribute string) {
			w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
				if request.RPC == wire.Plan {
					reply.State = ok(reply.State.With(attribute, cty.StringVal(strconv.FormatBool(request.Config.HasUnknown()))))
				}
				return reply, nil
			}
		}},
		{name: "stable", verb: `stable { paths = [%s] }`, attribute: "etag", inject: replying(wire.Plan, leavingUnknown)},
		{name: "read_back", verb: `read_back { paths = [%s] }`, attribute: "etag", inject: replying(wire.Apply, leavingUnknown)},
		{name: "typed_nulls", verb: `typed_nulls { paths = [%s] }`, attribute: "output", inject: func(w *world, attribute string) {
			w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
				ty := cty.DynamicPseudoType
				if request.RPC == wire.Plan {
					ty = cty.String
				}
				reply.State = ok(reply.State.With(attribute, cty.ObjectVal(map[string]cty.Value{"time": cty.NullVal(ty)})))
				return reply, nil
			}
		}},
		{
			name: "on_plan_error", attribute: "output",
			verb: "on_plan_error {\nmessage = \"no type*\"\nreplace_on = []\n}\ncomputed {\npaths = [%s]\nfrom = input\n}",
			inject: replying(wire.Plan, func(*world, string, wire.Reply) wire.Reply {
				return wire.Reply{Diagnostics: []wire.Diagnostic{{Severity: wire.Error, Summary: "no type for this"}}}
			}),
		},
	}
}

func chain(first, second func(wire.Request, Outcome)) func(wire.Request, Outcome) {
	return func(request wire.Request, outcome Outcome) {
		if first != nil {
			first(request, outcome)
		}
		second(request, outcome)
	}
}

// trial is a generated resource that is created, and then updated with unknowns in its first plan.
type trial struct {
	fields    schema.Object
	attribute string
	create    cty.Value
	update    generate.Change
}

func newTrial(seed uint64, b bug) (trial, bool) {
	g := generate.New(seed)
	fields := withoutWriteOnly(g.Schema())
	maps.Copy(fields, extras())
	t := trial{fields: fields, create: g.Change(fields).FinalConfig, update: g.Change(fields)}
	if b.spell != nil {
		spell := inStrings(b.spell)
		t.create, t.update.FinalConfig = spell(t.create), spell(t.update.FinalConfig)
		t.update.Config = spell(ok(cty.Transform(t.update.Config, func(_ cty.Path, v cty.Value) (cty.Value, error) {
			if !v.IsKnown() {
				return cty.UnknownVal(v.Type()), nil
			}
			return v, nil
		})))
	}
	names := slices.DeleteFunc(fields.Names(), func(name string) bool {
		field := fields[name]
		return b.suits != nil && !b.suits(field) || field.Computed && !field.Optional
	})
	t.attribute = cmp.Or(b.attribute, names[int(seed)%len(names)])
	return t, !t.create.GetAttr("input").IsNull()
}

func withoutWriteOnly(fields schema.Object) schema.Object {
	for _, field := range fields {
		field.WriteOnly = false
		withoutWriteOnly(field.Fields)
	}
	return fields
}

func (t trial) run(w *world) error {
	if err := w.converge(t.create, t.create); err != nil {
		return fmt.Errorf("create: %w", err)
	}
	return w.converge(t.update.Config, t.update.FinalConfig)
}

// TestProperties takes each verb through generated resources, against a provider that has the verb's bug.
func TestProperties(t *testing.T) {
	for _, b := range bugs() {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			repaired := 0
			for seed := range *seeds {
				trial, usable := newTrial(seed, b)
				// A generated change can break the contract by itself, where items of a set merge.
				if !usable || trial.run(newWorld(t, trial.fields, "")) != nil {
					continue
				}
				buggy := func(verbs string, served func(*world) func(wire.Request, Outcome)) error {
					w := newWorld(t, trial.fields, verbs)
					w.served = served(w)
					b.inject(w, trial.attribute)
					return trial.run(w)
				}
				verb := fmt.Sprintf(b.verb, trial.attribute)
				if buggy("when = etag == \"never\"\n"+verb, sameBytesAsUpstream) != nil {
					repaired++
				}
				if err := buggy(verb, func(w *world) func(wire.Request, Outcome) {
					return chain(onlyNamedAttributes(w, trial.attribute), twiceIsOnce(w))
				}); err != nil {
					t.Errorf("seed %d, %s of type %s: %v", seed, trial.attribute, trial.fields[trial.attribute].Type.GoString(), err)
				}
			}
			if repaired == 0 {
				t.Error("the bug showed in no trial")
			}
		})
	}
}

func sameBytesAsUpstream(w *world) func(wire.Request, Outcome) {
	return func(request wire.Request, outcome Outcome) {
		got, reply := w.requests[len(w.requests)-1], w.replies[request.RPC]
		pairs := [][2]wire.Object{{got.Prior, request.Prior}, {got.Config, request.Config}, {got.Planned, request.Planned}, {outcome.Reply.State, reply.State}}
		if slices.ContainsFunc(pairs, func(p [2]wire.Object) bool { return !bytes.Equal(p[0].Bytes(), p[1].Bytes()) }) ||
			!bytes.Equal(outcome.Reply.Private, reply.Private) || len(outcome.Reply.Diagnostics) != len(reply.Diagnostics) || outcome.Reply.Legacy {
			w.t.Errorf("a rule that does not match changed a %s", request.RPC)
		}
	}
}

func onlyNamedAttributes(w *world, attribute string) func(wire.Request, Outcome) {
	return func(request wire.Request, outcome Outcome) {
		if reply := w.replies[request.RPC]; !reply.Failed() {
			if changed := outcome.Reply.State.Differing(reply.State); len(changed) > 0 && !slices.Equal(changed, []string{attribute}) {
				w.t.Errorf("a rule for %s changed %s", attribute, changed)
			}
		}
	}
}

// twiceIsOnce serves each call again, with an upstream that gives the repaired reply.
func twiceIsOnce(w *world) func(wire.Request, Outcome) {
	return func(request wire.Request, once Outcome) {
		twice := ok(Resource{Schema: w.schema, Rules: w.rules, Upstream: func(_ context.Context, r wire.Request) (wire.Reply, error) {
			if r.RPC != request.RPC {
				return wire.Reply{State: r.Prior}, nil
			}
			return wire.Reply{State: w.object(w.sent(once.Reply.State))}, nil
		}}.Serve(context.Background(), request))
		a, b := w.sent(once.Reply.State), w.sent(twice.Reply.State)
		if len(contract.CheckCompatible(w.schema, a, b))+len(contract.CheckCompatible(w.schema, b, a)) > 0 {
			w.t.Errorf("%s repaired twice differs in %s", request.RPC, once.Reply.State.Differing(twice.Reply.State))
		}
	}
}
