package workdir

// Problem is something that keeps the shim out of the path or stops it working, and the cure.
type Problem struct {
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

func (p Problem) String() string {
	if p.Fix == "" {
		return p.Message
	}
	return p.Message + ". " + p.Fix
}
