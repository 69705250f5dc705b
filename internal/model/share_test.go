//go:build !race

package model

const (
	quickShare   = 800
	playsMutants = true
)
