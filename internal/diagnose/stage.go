package diagnose

// Stage is one of the calls that a resource goes through.
type Stage int

const (
	Reading Stage = iota
	Planning
	Replanning
	Applying
	Stages
)

func (s Stage) String() string { return [...]string{"read", "plan", "re-plan", "apply"}[s] }
