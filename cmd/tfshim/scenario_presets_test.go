package main

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/tfshim/tfshim/internal/lab"
	"github.com/tfshim/tfshim/internal/rules"
)

func TestEveryPresetHasAScenarioThatBreaksWithoutIt(t *testing.T) {
	var repairs [][]byte
	for _, file := range newSuite(t).files(t) {
		text, err := os.ReadFile(file)
		lab.Check(t, err)
		if bytes.Contains(text, []byte("\nbreaks ")) {
			repairs = append(repairs, text)
		}
	}
	for _, preset := range rules.Presets() {
		uses := func(text []byte) bool { return bytes.Contains(text, []byte(strconv.Quote(preset.Name))) }
		if !slices.ContainsFunc(repairs, uses) {
			t.Errorf("no scenario with a breaks step uses %s", preset.Name)
		}
	}
}
