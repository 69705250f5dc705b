//go:build race

package model

// The race detector makes a history about ten times slower. `make test RACE=-race` plays the full share without it too.
const (
	quickShare   = 30
	playsMutants = false
)
