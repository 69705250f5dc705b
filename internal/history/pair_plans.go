package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/wire"
)

// maxCandidates bounds the first plans that are tried for one re-plan, so that identical resources cost no more than others.
const maxCandidates = 32

// linker puts steps together. A provider never sees an address, so it goes by type, prior state and configuration.
type linker struct {
	*History
	resources map[state]*Resource
	// waiting holds the first plans with no re-plan yet, by prior state, then by where their configuration is unknown.
	waiting    map[state]map[string]*awaited
	rehearsals map[*Change]*Change
}

// state is an object of a type in one workspace, by its fingerprint.
type state struct {
	owner       unique.Handle[Owner]
	root, print string
}

func stateOf(s *Step, object wire.Object) state {
	return state{unique.Make(s.Owner()), s.Root, fingerprint(object, nil)}
}

// awaited are first plans whose configurations are unknown in the same places. byConfig goes by the known rest.
type awaited struct {
	unknown  map[string]bool
	byConfig map[string][]*Change
	all      []*Change
}

func newLinker(h *History) *linker {
	return &linker{h, map[state]*Resource{}, map[state]map[string]*awaited{}, map[*Change]*Change{}}
}

func (l *linker) start(at diagnose.Stage, s *Step) *Change {
	c := &Change{}
	c.Steps[at] = s
	l.Changes = append(l.Changes, c)
	return c
}

func (l *linker) resourceAt(key state) *Resource {
	if l.resources[key] == nil {
		l.resources[key] = &Resource{}
	}
	return l.resources[key]
}

func (l *linker) planWalk(steps []*Step) {
	read := map[state][]*Change{}
	planned := map[int]*Change{}
	for _, s := range steps {
		if s.Rehearses != 0 {
			l.rehearse(planned[s.Rehearses], s)
			continue
		}
		request := s.Core().Request
		if s.RPC == wire.Read {
			key := stateOf(s, s.Core().Reply.State)
			read[key] = append(read[key], l.start(diagnose.Reading, s))
			if !s.Core().Reply.State.IsNull() {
				l.resources[key] = l.resourceAt(stateOf(s, request.Prior))
			}
			continue
		}
		key, c := stateOf(s, request.Prior), (*Change)(nil)
		if request.Prior.IsNull() || len(read[key]) == 0 {
			c = l.start(diagnose.Planning, s)
		} else {
			c, read[key] = read[key][0], read[key][1:]
			c.Steps[diagnose.Planning] = s
		}
		c.Resource = &Resource{}
		if !request.Prior.IsNull() {
			c.Resource = l.resourceAt(key)
		}
		planned[s.Number] = c
		// Resources with equal states share a Resource, so a plan of the same run is a twin's and not an earlier one.
		if earlier := c.Resource.planned; earlier != nil && c.Resource.LastRun != s.Run {
			c.Earlier, earlier.Later = earlier, c
		}
		c.Resource.planned = c
		c.Previous, c.Resource.LastRun = c.Resource.applied, s.Run
		if s.Core().Accepted() && !request.Planned.IsNull() && diagnose.ActionOf(s.Schema, s.Core()) != contract.NoOp {
			l.await(key, c)
		}
	}
}

func (l *linker) rehearse(planned *Change, replan *Step) {
	if planned != nil {
		rehearsed := &Change{Steps: planned.Steps, Rehearsed: true}
		rehearsed.Steps[diagnose.Replanning], l.rehearsals[planned] = replan, rehearsed
	}
}

// addRehearsals adds the rehearsals of the plans that have no real re-plan.
func (l *linker) addRehearsals() {
	for _, c := range l.Changes {
		if rehearsed := l.rehearsals[c]; rehearsed != nil && c.Steps[diagnose.Replanning] == nil {
			l.Changes = append(l.Changes, rehearsed)
		}
	}
}

func (l *linker) await(key state, c *Change) {
	config := c.Steps[diagnose.Planning].Core().Request.Config
	unknown := unknownPlaces(config)
	shape := strings.Join(slices.Sorted(maps.Keys(unknown)), " ")
	if l.waiting[key] == nil {
		l.waiting[key] = map[string]*awaited{}
	}
	if l.waiting[key][shape] == nil {
		l.waiting[key][shape] = &awaited{unknown: unknown, byConfig: map[string][]*Change{}}
	}
	a, known := l.waiting[key][shape], fingerprint(config, unknown)
	a.byConfig[known], a.all = append(a.byConfig[known], c), append(a.all, c)
}

// final is a re-plan, and the Apply that followed it if there was one.
type final struct {
	replan, apply *Step
	prior         state
	config        string
}

func (l *linker) applyWalk(steps []*Step) {
	var finals []*final
	unapplied := map[[2]state][]*final{}
	for _, s := range steps {
		request := s.Core().Request
		key := [2]state{stateOf(s, request.Prior), stateOf(s, request.Config)}
		switch {
		case s.Rehearses != 0:
		case s.RPC == wire.Read:
			l.start(diagnose.Reading, s)
		case s.RPC == wire.Plan && request.Planned.IsNull():
			l.start(diagnose.Replanning, s)
		case s.RPC == wire.Plan:
			f := &final{replan: s, prior: key[0], config: key[1].print}
			finals, unapplied[key] = append(finals, f), append(unapplied[key], f)
		case request.Planned.IsNull() || len(unapplied[key]) == 0:
			l.start(diagnose.Applying, s)
		default:
			queue := unapplied[key]
			i := max(0, slices.IndexFunc(queue[:min(len(queue), maxCandidates)], func(f *final) bool {
				return len(request.Planned.Differing(f.replan.Core().Reply.State)) == 0
			}))
			queue[i].apply, queue[i] = s, queue[0]
			unapplied[key] = queue[1:]
		}
	}

	// A re-plan that was applied must have fitted its first plan, so those re-plans are paired before the others.
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(finals, func(a, b *final) int { return rank[a.apply == nil] - rank[b.apply == nil] })
	updated := map[string]bool{}
	for _, f := range finals {
		updated[f.config] = updated[f.config] || !f.replan.Core().Request.Prior.IsNull()
	}
	var unpaired []*final
	for _, f := range finals {
		if !l.pair(f, l.compatible(f)) {
			unpaired = append(unpaired, f)
		}
	}
	for _, f := range unpaired {
		// An update that turns into a replacement is planned once more as a create, which has no first plan.
		secondHalf := f.replan.Core().Request.Prior.IsNull() && updated[f.config]
		if f.apply != nil || secondHalf || !l.pair(f, l.closest(f)) {
			l.join(l.start(diagnose.Replanning, f.replan), f)
		}
	}
}

// pair joins a re-plan to a first plan that it fits if core applied it, and else to a first plan that it contradicts.
func (l *linker) pair(f *final, candidates []*Change) bool {
	var passing, failing *Change
	for i, c := range candidates {
		if i > 0 && samePlan(c, candidates[i-1]) {
			continue
		}
		if !f.replan.Core().Accepted() || (diagnose.Type{Fields: f.replan.Schema}).JudgeReplan(c.Steps[diagnose.Planning].Core(), f.replan.Core()) == nil {
			passing = cmp.Or(passing, c)
			if f.apply != nil {
				break
			}
		} else {
			failing = cmp.Or(failing, c)
		}
	}
	chosen := passing
	if f.apply == nil && failing != nil && (passing == nil || diagnose.ActionOf(f.replan.Schema, f.replan.Core()) != contract.NoOp) {
		chosen, failing.Ambiguous = failing, passing != nil
	}
	if chosen != nil {
		l.join(chosen, f)
	}
	return chosen != nil
}

func samePlan(a, b *Change) bool {
	x, y := a.Steps[diagnose.Planning].core, b.Steps[diagnose.Planning].core
	return x.state == y.state && x.config == y.config
}

func (l *linker) join(c *Change, f *final) {
	c.Steps[diagnose.Replanning], c.Steps[diagnose.Applying] = f.replan, f.apply
	if f.apply == nil || f.apply.Core().Reply.State.IsNull() {
		return
	}
	c.Resource = cmp.Or(c.Resource, &Resource{})
	c.Resource.applied, l.resources[stateOf(f.apply, f.apply.Core().Reply.State)] = c, c.Resource
}

// free returns the last few changes that have no re-plan yet, newest first. It drops the paired changes that it meets from the list.
func free(list *[]*Change) []*Change {
	start := len(*list)
	var found []*Change
	for ; start > 0 && len(found) < maxCandidates; start-- {
		if c := (*list)[start-1]; c.Steps[diagnose.Replanning] == nil {
			found = append(found, c)
		}
	}
	*list = (*list)[:start]
	for _, c := range slices.Backward(found) {
		*list = append(*list, c)
	}
	return found
}

// compatible returns the first plans whose configuration can have become the re-plan's, with the fewest unknowns first.
func (l *linker) compatible(f *final) []*Change {
	var candidates []*Change
	config := f.replan.Core().Request.Config
	for _, a := range l.waitingFor(f) {
		known := fingerprint(config, a.unknown)
		if list := a.byConfig[known]; len(list) > 0 {
			candidates = append(candidates, free(&list)...)
			a.byConfig[known] = list
		}
	}
	return newest(candidates)
}

// closest returns the first plan whose configuration differs least from a re-plan's, for a configuration that changed in between.
func (l *linker) closest(f *final) []*Change {
	var candidates []*Change
	for _, a := range l.waitingFor(f) {
		candidates = append(candidates, free(&a.all)...)
	}
	candidates = newest(candidates)
	if len(candidates) == 0 {
		return nil
	}
	distances := map[*Change]int{}
	for _, c := range candidates {
		distances[c] = len(diagnose.Type{Fields: f.replan.Schema}.ConfigChanges(c.Steps[diagnose.Planning].Core(), f.replan.Core()))
	}
	return []*Change{slices.MinFunc(candidates, func(a, b *Change) int { return distances[a] - distances[b] })}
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
func newest(changes []*Change) []*Change {
	last := 0
	for _, c := range changes {
		last = max(last, c.Steps[diagnose.Planning].Run)
	}
	return slices.DeleteFunc(changes, func(c *Change) bool { return c.Steps[diagnose.Planning].Run != last })
}
