package install

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

const (
	configName = "cli.tfrc"
	// laterConfigName is a config that takes the place of the session's once core has read that.
	laterConfigName = "later.tfrc"
)

// Session is the temporary folder for one command of core. The CLI config in it holds the user's credentials.
type Session struct {
	// Skipped are the user's config files that the session's leaves out. Core no longer sees them, so it cannot warn.
	Skipped []workdir.Problem
	// StandsInFor are the addresses whose override leads through the shim to the locked version, not to a build of the user's.
	StandsInFor []string

	scratch  disk.Scratch
	settings config
	// overrides are those in the session's config, by address.
	overrides map[string]string
}

// ConfigFile returns the value for TF_CLI_CONFIG_FILE.
func (s *Session) ConfigFile() string {
	return s.File(configName)
}

// KeepFromChildren limits the overrides of some addresses to the core that `run` starts.
// A program that this core starts, such as a provisioner, gets the user's own settings for those addresses.
func (s *Session) KeepFromChildren(addresses []string) error {
	later, theirs := maps.Clone(s.overrides), s.settings.overrides()
	for _, address := range addresses {
		delete(later, address)
		if dir, overridden := theirs[address]; overridden {
			later[address] = dir
		}
	}
	return os.WriteFile(s.File(laterConfigName), []byte(s.settings.flatten(later)), 0o600)
}

// PluginStarted is the plugin's half of KeepFromChildren. Core reads its config once, and starts every provider
// for its schema before it runs a provisioner.
func PluginStarted(argv0 string) {
	// The plugin is in HOST/NAMESPACE/TYPE.
	if dir := filepath.Join(argv0, "..", "..", "..", ".."); strings.HasPrefix(filepath.Base(dir), workdir.SessionPrefix) {
		// The rename fails if the session has no later config, or if another plugin has moved the file first.
		_ = os.Rename(filepath.Join(dir, laterConfigName), filepath.Join(dir, configName))
	}
}

// File returns a path in the session's folder.
func (s *Session) File(name string) string {
	return filepath.Join(s.scratch.Dir, name)
}

// Close removes the folder.
func (s *Session) Close() error {
	return s.scratch.Remove()
}

// SweepOthers removes the folders that killed runs left behind.
func (s *Session) SweepOthers() {
	disk.Sweep(filepath.Dir(s.scratch.Dir), workdir.SessionPrefix)
}

// Override starts a session in which core runs the shim for the addresses, and otherwise has the user's settings.
// A wrapped provider gets no override, since core already starts the shim for it.
func (u User) Override(core workdir.Core, project workdir.Project, addresses []string, shim, tempDir string) (*Session, error) {
	settings := u.config(core)
	if wouldExpand(core, tempDir) {
		tempDir = "/tmp"
	}
	return newSession(tempDir, settings, func(session *Session) (string, error) {
		overrides := settings.overrides()
		for _, address := range addresses {
			theirs, overridden := overrides[address]
			if !overridden && project.IsWrapped(address) {
				continue
			}
			dir, err := linkPlugin(session.scratch.Dir, address, shim)
			if err != nil {
				return "", err
			}
			theirs = unchained(u.overrideDir(core, project, theirs))
			if overridden && !u.isPlainShim(address, theirs) {
				if err := os.WriteFile(filepath.Join(dir, workdir.ChainFile), []byte(theirs), 0o600); err != nil {
					return "", err
				}
			} else {
				session.StandsInFor = append(session.StandsInFor, address)
			}
			overrides[address] = dir
		}
		session.overrides = overrides
		return settings.flatten(overrides), nil
	})
}

// Unoverride starts a session with the user's settings less every override that leads to the shim, for `init`.
// It returns nil if there is no such override.
func (u User) Unoverride(core workdir.Core, project workdir.Project, tempDir string) (*Session, error) {
	settings := u.config(core)
	overrides := settings.overrides()
	all := len(overrides)
	maps.DeleteFunc(overrides, func(address, dir string) bool {
		return u.isPlainShim(address, u.overrideDir(core, project, dir))
	})
	if len(overrides) == all {
		return nil, nil
	}
	// Without a provider_installation block that `install` added, core looks in its implied mirrors again.
	record, err := u.readRecord()
	if err != nil {
		return nil, err
	}
	for i, file := range settings.files {
		bare, err := u.withoutInstall(file, record)
		if err != nil {
			return nil, err
		}
		settings.files[i] = bare
	}
	return newSession(tempDir, settings, func(*Session) (string, error) { return settings.flatten(overrides), nil })
}

// unchained returns dir, unless dir is an outer session's override that stands in front of the user's own build.
// Then it returns the folder of that build.
func unchained(dir string) string {
	if theirs, err := os.ReadFile(filepath.Join(dir, workdir.ChainFile)); err == nil && workdir.InSession(dir) {
		return string(theirs)
	}
	return dir
}

// isPlainShim says whether an override leads to a shim that needs `init` to install its upstream.
func (u User) isPlainShim(address, dir string) bool {
	return u.isInstalled(dir) || leadsToShim(address, dir) && !disk.Exists(filepath.Join(dir, workdir.WrapDir))
}

func newSession(tempDir string, settings config, configText func(*Session) (string, error)) (*Session, error) {
	folder, err := disk.NewScratch(tempDir, workdir.SessionPrefix)
	if err != nil {
		return nil, fmt.Errorf("making a temporary folder: %w", err)
	}
	session := &Session{Skipped: settings.skippedProblems(), scratch: folder, settings: settings}
	text, err := configText(session)
	if err == nil {
		err = os.WriteFile(session.ConfigFile(), []byte(text), 0o600)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("writing a temporary CLI config: %w", err), session.Close())
	}
	return session, nil
}

// Overrides reports whether the session's config has an override for a provider.
func (s *Session) Overrides(address string) bool { return s.overrides[address] != "" }
