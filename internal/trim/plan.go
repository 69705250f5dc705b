package trim

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// addPlan adds the types of a saved plan's own configuration and states. Core applies those, not the working directory's.
func (t Types) addPlan(path string) error {
	unreadable := errors.New("the saved plan is encrypted, or in a form that tfshim does not know")
	archive, err := zip.OpenReader(path)
	if err != nil {
		return unreadable
	}
	defer func() { _ = archive.Close() }()
	var hasState, hasConfiguration bool
	for _, entry := range archive.File {
		// tfstate is the refreshed state, and tfstate-prev the state before the refresh.
		isState, isConfiguration := strings.HasPrefix(entry.Name, "tfstate"), strings.HasPrefix(entry.Name, "tfconfig/")
		if !isState && !isConfiguration {
			continue
		}
		text, err := readEntry(entry)
		if err != nil {
			return fmt.Errorf("reading the saved plan: %w", err)
		}
		if isConfiguration {
			t.addWords(text)
		} else if !t.addState(text) {
			return unreadable
		}
		hasState, hasConfiguration = hasState || isState, hasConfiguration || isConfiguration
	}
	if !hasState || !hasConfiguration {
		return unreadable
	}
	return nil
}

func readEntry(entry *zip.File) ([]byte, error) {
	reader, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	return io.ReadAll(reader)
}
