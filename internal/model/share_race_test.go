//go:build race

package model

// The race detector makes a history about ten times slower.
const quickShare = 200
