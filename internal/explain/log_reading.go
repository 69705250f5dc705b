package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/corelog"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

const (
	needsSchema = "Only the provider's schema can tell whether you could have configured this value. Run `terraform init` here, and explain the log again."
	hiddenPath  = "Terraform's output hides the paths inside a sensitive value. " + recordIt
)

// logReading makes differences of the faults of one incident. A log shows neither the configuration nor the prior state,
// so wherever they matter it assumes what forbids a rule.
type logReading struct {
	drafter diagnose.Drafter
	failure *diagnose.Failure
	faults  []corelog.Fault
	// removesNothing says that the log shows that Terraform asked for no removal.
	removesNothing bool
	// builtIn says that the resource is core's own, and so is never at fault.
	builtIn bool
}

// place is a path and what to do about it.
type place struct {
	path cty.Path
	diagnose.Remedy
}

func newLogReading(i *incident, planned *corelog.Planned, faults []corelog.Fault) logReading {
	r := logReading{
		drafter: diagnose.Drafter{Type: diagnose.Type{Fields: i.Resource}}, faults: faults, builtIn: strings.HasPrefix(i.Address, "terraform.io/builtin/"),
		failure: &diagnose.Failure{Verdict: contract.Verdict{Failure: faults[0].Failure}, Stage: stageOf(faults[0].Failure), UnknownInput: true},
	}
	if planned != nil {
		r.removesNothing = planned.Action != contract.Delete && !planned.MayRemove
		inputs := slices.DeleteFunc(slices.Clone(planned.UnknownIn), func(name string) bool {
			field := i.Resource[name]
			return name == "id" || field != nil && field.Computed && !field.Optional && !field.Block
		})
		r.failure.UnknownInput = !planned.Shown || len(inputs) > 0
		if planned.Action == contract.Update {
			// A log does not show which of them forced the replacement.
			r.failure.Replacing = inputs
		}
	}
	return r
}

func (r logReading) refusal() string {
	for _, fault := range r.faults {
		if len(fault.Path) == 0 {
			whole := diagnose.Failure{Verdict: contract.Verdict{Failure: fault.Failure, Violations: []contract.Violation{{Kind: fault.Kind}}}, Stage: r.failure.Stage}
			whole.Replacing = r.failure.Replacing
			return whole.Refusal()
		}
	}
	return ""
}

// places takes the faults in one list or set together, since core reports each item that moved.
func (r logReading) places() []place {
	var order []string
	groups := map[string][]corelog.Fault{}
	for _, fault := range r.faults {
		name := value.PathName(sequenceOf(fault))
		if groups[name] == nil {
			order = append(order, name)
		}
		groups[name] = append(groups[name], fault)
	}
	var places []place
	for _, name := range order {
		if whole, ok := r.asWhole(groups[name]); ok {
			places = append(places, whole)
			continue
		}
		for _, fault := range groups[name] {
			places = append(places, place{fault.Path, r.remedy(fault)})
		}
	}
	return places
}

// sequenceOf returns the innermost list or set that a fault is in, or else its own path.
func sequenceOf(fault corelog.Fault) cty.Path {
	for i, step := range slices.Backward(fault.Path) {
		if fault.Kind != contract.SetMismatch && value.StepIndex(step) != value.NoIndex {
			return fault.Path[:i]
		}
	}
	return fault.Path
}

func (r logReading) asWhole(faults []corelog.Fault) (place, bool) {
	path := sequenceOf(faults[0])
	lost := false
	moved := map[int][2]map[string]cty.Value{}
	for _, fault := range faults {
		switch {
		case fault.Kind == contract.SetMismatch:
			lost = lost || fault.Before != cty.NilVal
		case len(fault.Path) == len(path):
			return place{}, false
		case fault.Kind == contract.ElementAppeared && len(fault.Path) == len(path)+1:
			// An item that is put in front moves all the others.
			return place{path, r.itemsAdded(path)}, true
		case fault.Kind == contract.ValueChanged:
			index, inner := value.StepIndex(fault.Path[len(path)]), value.PathName(fault.Path[len(path)+1:])
			if moved[index][0] == nil {
				moved[index] = [2]map[string]cty.Value{{}, {}}
			}
			moved[index][0][inner], moved[index][1][inner] = fault.Before, fault.After
		}
	}
	if faults[0].Kind == contract.SetMismatch {
		return place{path, r.setChanged(path, lost)}, true
	}
	var before, after []cty.Value
	for _, index := range slices.Sorted(maps.Keys(moved)) {
		before, after = append(before, cty.ObjectVal(moved[index][0])), append(after, cty.ObjectVal(moved[index][1]))
	}
	texts := func(items []cty.Value) []string {
		var all []string
		for _, item := range items {
			all = append(all, item.GoString())
		}
		slices.Sort(all)
		return all
	}
	onlyValues := !slices.ContainsFunc(faults, func(fault corelog.Fault) bool { return fault.Kind != contract.ValueChanged })
	if len(before) < 2 || !onlyValues || !slices.Equal(texts(before), texts(after)) {
		return place{}, false
	}
	found, ok := r.drafter.Respelling(diagnose.Difference{Path: path, Before: cty.TupleVal(before), After: cty.TupleVal(after), Moved: true})
	return place{path, found}, ok
}

func (r logReading) itemsAdded(path cty.Path) diagnose.Remedy {
	found := r.changed(path, cty.TupleVal([]cty.Value{cty.True}), cty.TupleVal([]cty.Value{cty.True, cty.False}))
	found.What = "has gained items"
	if field, exact := r.drafter.Fields.At(path); exact && field.Block && !found.Forbids {
		found.Advice = "The log does not show what the new block holds. " + recordIt
	}
	return found
}

// setChanged handles a set that differs. If a planned item is lost, core does not show what the result has instead.
func (r logReading) setChanged(path cty.Path, lost bool) diagnose.Remedy {
	if !lost {
		return r.itemsAdded(path)
	}
	return r.unlessComputed(path, diagnose.Remedy{What: "has other items than were planned", Advice: "The log does not show what the items became. " + recordIt})
}

func (r logReading) remedy(fault corelog.Fault) diagnose.Remedy {
	// some stands for a value that the log does not show.
	some := cty.StringVal("some")
	switch fault.Kind {
	case contract.ValueChanged, contract.DiffersFromConfig, contract.NotComputed:
		if fault.Before.RawEquals(fault.After) && value.IsPrimitive(fault.After) {
			// The two differ in space at the very place where core wrapped the line.
			fault.After = cty.StringVal(value.Text(fault.After) + " ")
		}
		return r.changed(fault.Path, fault.Before, fault.After)
	case contract.UnknownLeft:
		return r.changed(fault.Path, cty.DynamicVal, cty.DynamicVal)
	case contract.BecameUnknown:
		return diagnose.Remedy{What: "was known, but is now unknown", Advice: "That happens when a saved plan was made with other rules, or none. Make the plan again."}
	case contract.ElementAppeared:
		return r.changed(fault.Path, cty.NilVal, some)
	case contract.ElementVanished:
		return r.vanished(fault.Path, some)
	case contract.BlockCountChanged, contract.ObjectAbsent, contract.ObjectPresent:
		return r.blocksChanged(fault)
	}
	found := diagnose.Remedy{What: "differs, and the log does not show how", Advice: "The log lacks what a rule needs. " + recordIt}
	if fault.Kind == corelog.Hidden {
		found.Advice = hiddenPath
	}
	return r.unlessComputed(fault.Path, found)
}

// unlessComputed drafts computed for a value that only the provider sets, however it differs.
func (r logReading) unlessComputed(path cty.Path, found diagnose.Remedy) diagnose.Remedy {
	field, _ := r.drafter.Fields.At(path)
	mirror := diagnose.MirroredBy(r.drafter.Fields, value.TopLevel(path)) != ""
	if field == nil || r.failure.Stage == diagnose.Planning || mirror && r.failure.Stage == diagnose.Applying || !mirror && !onlyComputed(field) {
		return found
	}
	return diagnose.Remedy{What: found.What, Drafts: r.changed(path, cty.StringVal("some"), cty.StringVal("other")).Drafts}
}

// vanished is no sure sign of a lost write, since the value may have been empty.
func (r logReading) vanished(path cty.Path, some cty.Value) diagnose.Remedy {
	found := r.changed(path, some, cty.NilVal)
	if found.Forbids {
		found.Advice = "Something that was planned is not in the result. Unless it was empty, the write may have been lost, and the log does not show its value. " + recordIt
	}
	return found
}

// blocksChanged drafts empty_blocks although the log does not show the blocks: the verb leaves one with content alone.
func (r logReading) blocksChanged(fault corelog.Fault) diagnose.Remedy {
	had := fault.Kind == contract.ObjectAbsent || fault.Kind == contract.BlockCountChanged && !value.OnlyZeros(fault.Before)
	found := diagnose.Remedy{What: "has another number of blocks", Drafts: []diagnose.Draft{{Verb: normalize.EmptyBlocks, Path: value.WithoutItems(fault.Path)}}}
	field, exact := r.drafter.Fields.At(fault.Path)
	switch {
	case field != nil && (!exact || !field.Block):
		return diagnose.Remedy{What: "is in only one of the two", Advice: "The log lacks what a rule needs. " + recordIt}
	case r.failure.Stage != diagnose.Replanning || had:
		found.Advice = fmt.Sprintf("The log does not show what the block holds. %s If you know that it is empty and means the same as none, add: %s",
			recordIt, diagnose.Hint(found.Drafts))
	}
	return found
}

func (r logReading) changed(path cty.Path, before, after cty.Value) diagnose.Remedy {
	fields := r.drafter.Fields
	field, _ := fields.At(path)
	d := diagnose.Difference{Path: path, Before: before, After: after, From: diagnose.MirroredBy(fields, value.TopLevel(path))}
	providers := field != nil && onlyComputed(field) && d.From == ""
	switch {
	case r.failure.Stage == diagnose.Planning:
		d.Config, d.Written = before, !before.IsNull()
	case r.failure.Stage == diagnose.Applying && !providers && !before.IsNull():
		d.Config, d.Written = before, true
	}
	if len(value.Items(after)) > len(value.Items(before)) {
		d.OnlyAfter = value.Items(after)
	}
	if !r.removesNothing && !providers {
		d.Held = cty.DynamicVal
	}
	found := r.drafter.Remedy(r.failure, d)
	_, respelled := r.drafter.Respelling(d)
	computed := []diagnose.Draft{{Verb: normalize.Computed, Path: value.WithoutItems(path), OnChange: r.failure.Stage == diagnose.Applying}}
	switch {
	case r.failure.Stage == diagnose.Replanning && (r.builtIn || field != nil && !fields.InComputed(path) && !respelled):
		return diagnose.Remedy{What: found.What, Advice: changedInput, Forbids: true}
	case respelled || r.failure.Stage == diagnose.Planning || !after.IsKnown():
	case field == nil && (r.failure.Stage == diagnose.Replanning || found.Forbids):
		// A preset may know the attribute.
		return diagnose.Remedy{What: found.What, Drafts: computed, Advice: needsSchema}
	case found.Forbids && diagnose.IsDocument(before) && diagnose.IsDocument(after):
		found.Advice = "The document here is not the one that was written. A rule can reach inside it if the server only adds to it or respells parts of it. " +
			"To find out, repeat your command with `tfshim run --trace DIR --trace-values --` before it, and then run `tfshim explain DIR`."
	case found.Forbids && field.Computed && field.Optional && d.From == "":
		found.Advice = unlessConfigured(fields.Showable(path), fields.Showable(path))
	case found.Forbids && d.From != "" && value.IsPrimitive(before) && value.IsPrimitive(after):
		// A mirror's plan also holds what the server put there before.
		shown := fields.Showable(path)
		found.Advice = unlessConfigured(append(cty.GetAttrPath(d.From), shown[1:]...), shown)
	}
	return found
}

func unlessConfigured(argument, changed cty.Path) string {
	return fmt.Sprintf("If you configured %s, the write may have been lost: see what the server holds. If you did not, add: %s",
		value.PathName(argument), diagnose.Hint([]diagnose.Draft{{Verb: normalize.Computed, Path: value.WithoutItems(changed), OnChange: true}}))
}

const changedInput = "This is an argument of yours, so the configuration changed between the plan and the apply, and no rule on this resource may hide that. " +
	"If it reads a file, a clock or a random number, give it a value that stays the same. If it comes from another resource, the rule belongs on that resource. " + recordIt

func onlyComputed(field *schema.Field) bool { return field.Computed && !field.Optional }
