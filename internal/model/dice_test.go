package model

import "slices"

// dice make every choice from the seed and the choice's name, not from its place in a sequence. So leaving one thing
// out of a history changes little else, and a failing history can be shrunk.
type dice struct {
	seed    uint64
	omitted []string
	// taken are the names for which may said yes.
	taken []string
}

func (d *dice) roll(name string) uint64 {
	sum := (d.seed + 1) * 0x9e3779b97f4a7c15
	for i := range len(name) {
		sum = (sum ^ uint64(name[i])) * 0xbf58476d1ce4e5b9
		sum ^= sum >> 29
	}
	sum *= 0x94d049bb133111eb
	return sum ^ sum>>32
}

// may decides on something that a history can do without.
func (d *dice) may(name string, percent uint64) bool {
	if d.roll(name)%100 >= percent || slices.Contains(d.omitted, name) {
		return false
	}
	d.taken = append(d.taken, name)
	return true
}

func (d *dice) below(name string, limit int) int { return int(d.roll(name) % uint64(limit)) }

func pick[T any](d *dice, name string, options ...T) T { return options[d.below(name, len(options))] }
