package trim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

const (
	stateFormat = 4
	stateFile   = "terraform.tfstate"
)

// addState adds the type of every resource in a state, deposed objects and data sources included.
// It reports false for an encrypted state, or one of another format.
func (t Types) addState(text []byte) bool {
	if len(bytes.TrimSpace(text)) == 0 {
		return true
	}
	var stored struct {
		Version   int
		Resources []struct{ Type string }
	}
	if json.Unmarshal(text, &stored) != nil || stored.Version != stateFormat {
		return false
	}
	for _, resource := range stored.Resources {
		t.addWords([]byte(resource.Type))
	}
	return true
}

// addState reads a local state itself, which spares a start of core, and asks core for any other.
func (c Command) addState(ctx context.Context, types Types, args arguments) error {
	configured, err := c.backend()
	if err != nil {
		return err
	}
	switch configured.Type {
	case "cloud", "remote":
		// With an empty schema where state needs a whole one, these would fail to save state after the apply.
		return fmt.Errorf("the %s backend needs schemas to save state", configured.Type)
	case "", "local":
		if read, err := c.addLocalState(types, configured, args.last("state")); read || err != nil {
			return err
		}
	}
	text, err := c.pull(ctx, args)
	if err == nil && !types.addState(text) {
		return errors.New("the state is in a format that tfshim does not know")
	}
	return err
}

// backend is what `init` has noted of the backend. Core starts no provider while the configuration says otherwise.
type backend struct {
	Type   string
	Config json.RawMessage
}

func (c Command) backend() (backend, error) {
	path := filepath.Join(c.Project.DataDir, stateFile)
	text, err := readIfThere(path)
	if err != nil || len(text) == 0 {
		return backend{}, err
	}
	var noted struct {
		Backend    backend
		StateStore *struct{} `json:"state_store"`
	}
	// The decoder's message can quote the backend's credentials.
	if json.Unmarshal(text, &noted) != nil {
		return backend{}, fmt.Errorf("%s is in a format that tfshim does not know", path)
	}
	if noted.StateStore != nil {
		return backend{}, errors.New("a provider stores the state")
	}
	return noted.Backend, nil
}

// addLocalState reports false for a file that only core can read. given is the value of -state.
func (c Command) addLocalState(types Types, local backend, given string) (read bool, err error) {
	path := given
	if path == "" {
		if path, err = c.localPath(local); err != nil {
			return false, err
		}
	}
	text, err := readIfThere(c.path(path))
	if err != nil {
		return false, err
	}
	read = types.addState(text)
	if !read && given != "" {
		// `state pull` has no such flag, and would print another state.
		return false, errors.New("the file that -state names is encrypted, or in a format that tfshim does not know")
	}
	return read, nil
}

func (c Command) localPath(local backend) (string, error) {
	var config struct {
		Path         string
		WorkspaceDir string `json:"workspace_dir"`
	}
	if local.Config != nil && json.Unmarshal(local.Config, &config) != nil {
		return "", errors.New("the local backend has settings that tfshim does not know")
	}
	selected, err := readIfThere(filepath.Join(c.Project.DataDir, "environment"))
	workspace := cmp.Or(c.Workspace, strings.TrimSpace(string(selected)), "default")
	if workspace == "default" {
		return cmp.Or(config.Path, stateFile), err
	}
	return filepath.Join(cmp.Or(config.WorkspaceDir, stateFile+".d"), workspace, stateFile), err
}
