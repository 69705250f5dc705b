package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/wire"
)

// maxCandidates bounds the first plans that are tried for one re-plan, so that identical resources cost no more than others.
const maxCandidates = 32

// linker puts steps together. A provider never sees an address, so it goes by type, prior state and configuration.
type linker struct {
	*history
	resources map[state]*resource
	// waiting holds the first plans with no re-plan yet, by prior state, then by where their configuration is unknown.
	waiting map[state]map[string]*awaited
}

// state is an object of a type, by its fingerprint.
type state struct {
	owner
	print string
}

func stateOf(s *step, object wire.Object) state {
	return state{ownerOf(s.Call), fingerprint(object, nil)}
}

// awaited are first plans whose configurations are unknown in the same places, by what is known of them.
type awaited struct {
	unknown  map[string]bool
	byConfig map[string][]*change
	all      []*change
}

func newLinker(h *history) *linker {
	return &linker{h, map[state]*resource{}, map[state]map[string]*awaited{}}
}

func (l *linker) start(at stage, s *step) *change {
	c := &change{}
	c.steps[at] = s
	l.changes = append(l.changes, c)
	return c
}

func (l *linker) resourceAt(key state) *resource {
	if l.resources[key] == nil {
		l.resources[key] = &resource{}
	}
	return l.resources[key]
}

func (l *linker) planWalk(steps []*step) {
	read := map[state][]*change{}
	for _, s := range steps {
		request := s.core.Request
		if s.RPC == wire.Read {
			key := stateOf(s, s.core.Reply.State)
			read[key] = append(read[key], l.start(reading, s))
			if !s.core.Reply.State.IsNull() {
				l.resources[key] = l.resourceAt(stateOf(s, request.Prior))
			}
			continue
		}
		key, c := stateOf(s, request.Prior), (*change)(nil)
		if request.Prior.IsNull() || len(read[key]) == 0 {
			c = l.start(planning, s)
		} else {
			c, read[key] = read[key][0], read[key][1:]
			c.steps[planning] = s
		}
		if c.resource = (&resource{}); !request.Prior.IsNull() {
			c.resource = l.resourceAt(key)
		}
		c.previous, c.resource.lastRun = c.resource.applied, s.run
		if accepted(s.core) && !request.Planned.IsNull() && actionOf(s.Schema, s.core) != contract.NoOp {
			l.await(key, c)
		}
	}
}

func (l *linker) await(key state, c *change) {
	config := c.steps[planning].core.Request.Config
	unknown := unknownPlaces(config)
	shape := strings.Join(slices.Sorted(maps.Keys(unknown)), " ")
	if l.waiting[key] == nil {
		l.waiting[key] = map[string]*awaited{}
	}
	if l.waiting[key][shape] == nil {
		l.waiting[key][shape] = &awaited{unknown: unknown, byConfig: map[string][]*change{}}
	}
	a, known := l.waiting[key][shape], fingerprint(config, unknown)
	a.byConfig[known], a.all = append(a.byConfig[known], c), append(a.all, c)
}

// final is a re-plan, and the Apply that followed it if there was one.
type final struct {
	replan, apply *step
	prior         state
	config        string
}

func (l *linker) applyWalk(steps []*step) {
	var finals []*final
	unapplied := map[[2]state][]*final{}
	for _, s := range steps {
		request := s.core.Request
		key := [2]state{stateOf(s, request.Prior), stateOf(s, request.Config)}
		switch {
		case s.RPC == wire.Read:
			l.start(reading, s)
		case s.RPC == wire.Plan && request.Planned.IsNull():
			l.start(replanning, s)
		case s.RPC == wire.Plan:
			f := &final{replan: s, prior: key[0], config: key[1].print}
			finals, unapplied[key] = append(finals, f), append(unapplied[key], f)
		case request.Planned.IsNull() || len(unapplied[key]) == 0:
			l.start(applying, s)
		default:
			queue := unapplied[key]
			i := max(0, slices.IndexFunc(queue[:min(len(queue), maxCandidates)], func(f *final) bool {
				return len(request.Planned.Differing(f.replan.core.Reply.State)) == 0
			}))
			queue[i].apply, queue[i] = s, queue[0]
			unapplied[key] = queue[1:]
		}
	}

	// Core accepted the re-plans that it applied, which settles their first plans. The others choose from what is left.
	slices.SortStableFunc(finals, func(a, b *final) int { return rank(a.apply == nil) - rank(b.apply == nil) })
	updated := map[string]bool{}
	for _, f := range finals {
		updated[f.config] = updated[f.config] || !f.replan.core.Request.Prior.IsNull()
	}
	var unpaired []*final
	for _, f := range finals {
		if !l.pair(f, l.compatible(f)) {
			unpaired = append(unpaired, f)
		}
	}
	for _, f := range unpaired {
		// An update that turns into a replacement is planned once more as a create, which has no first plan.
		secondHalf := f.replan.core.Request.Prior.IsNull() && updated[f.config]
		if f.apply != nil || secondHalf || !l.pair(f, l.closest(f)) {
			l.join(l.start(replanning, f.replan), f)
		}
	}
}

func rank(later bool) int {
	if later {
		return 1
	}
	return 0
}

// pair prefers the first plan that agrees with what core went on to do.
func (l *linker) pair(f *final, candidates []*change) bool {
	var passing, failing *change
	for i, c := range candidates {
		if i > 0 && samePlan(c, candidates[i-1]) {
			continue
		}
		if !accepted(f.replan.core) || judgeReplan(f.replan.Schema, c.steps[planning].core, f.replan.core) == nil {
			if passing = cmp.Or(passing, c); f.apply != nil {
				break
			}
		} else {
			failing = cmp.Or(failing, c)
		}
	}
	chosen := passing
	if f.apply == nil && failing != nil && (passing == nil || actionOf(f.replan.Schema, f.replan.core) != contract.NoOp) {
		chosen, failing.ambiguous = failing, passing != nil
	}
	if chosen != nil {
		l.join(chosen, f)
	}
	return chosen != nil
}

func samePlan(a, b *change) bool {
	x, y := a.steps[planning].core, b.steps[planning].core
	return len(x.Reply.State.Differing(y.Reply.State))+len(x.Request.Config.Differing(y.Request.Config)) == 0
}

func (l *linker) join(c *change, f *final) {
	if c.steps[replanning], c.steps[applying] = f.replan, f.apply; f.apply == nil || f.apply.core.Reply.State.IsNull() {
		return
	}
	c.resource = cmp.Or(c.resource, &resource{})
	c.resource.applied, l.resources[stateOf(f.apply, f.apply.core.Reply.State)] = c, c.resource
}

// free returns the last few changes that have no re-plan yet, newest first, and drops those from the list that have one.
func free(list *[]*change) []*change {
	start := len(*list)
	var found []*change
	for ; start > 0 && len(found) < maxCandidates; start-- {
		if c := (*list)[start-1]; c.steps[replanning] == nil {
			found = append(found, c)
		}
	}
	*list = (*list)[:start]
	for _, c := range slices.Backward(found) {
		*list = append(*list, c)
	}
	return found
}

// compatible returns the first plans whose configuration can have become the re-plan's, those that knew most first.
func (l *linker) compatible(f *final) []*change {
	var candidates []*change
	config := f.replan.core.Request.Config
	for _, a := range l.waitingFor(f) {
		known := fingerprint(config, a.unknown)
		if list := a.byConfig[known]; len(list) > 0 {
			candidates = append(candidates, free(&list)...)
			a.byConfig[known] = list
		}
	}
	return newest(candidates)
}

// closest is for a re-plan whose configuration has changed. It returns the first plan that is most like it, if any is.
func (l *linker) closest(f *final) []*change {
	var candidates []*change
	for _, a := range l.waitingFor(f) {
		candidates = append(candidates, free(&a.all)...)
	}
	if candidates = newest(candidates); len(candidates) == 0 {
		return nil
	}
	distances := map[*change]int{}
	for _, c := range candidates {
		distances[c] = len(configChanges(f.replan.Schema, c.steps[planning].core, f.replan.core))
	}
	return []*change{slices.MinFunc(candidates, func(a, b *change) int { return distances[a] - distances[b] })}
}

func (l *linker) waitingFor(f *final) []*awaited {
	shapes := l.waiting[f.prior]
	var ordered []*awaited
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		ordered = append(ordered, shapes[shape])
	}
	slices.SortStableFunc(ordered, func(a, b *awaited) int { return len(a.unknown) - len(b.unknown) })
	return ordered
}

// newest keeps the changes of the latest run.
func newest(changes []*change) []*change {
	last := 0
	for _, c := range changes {
		last = max(last, c.steps[planning].run)
	}
	return slices.DeleteFunc(changes, func(c *change) bool { return c.steps[planning].run != last })
}
