package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	hcl1 "github.com/hashicorp/hcl"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/lab/sample"
	"github.com/tfshim/tfshim/internal/workdir"
)

const usersConfig = `# Mine.
credentials "example.com" { token = "secret" }

provider_installation {
  dev_overrides {
    "acme/own" = "/src/own" # keep
  }
  filesystem_mirror {
    path = "/mirror"
  }
}
`

// newUser has a home whose name HCL must not interpret.
func newUser(t *testing.T) (user User, configPath string) {
	user = User{Home: filepath.Join(t.TempDir(), `a "b" $ %{c\ é`)}
	return user, user.mainConfig(workdir.Terraform)
}

func installTime(t *testing.T, user User) {
	t.Helper()
	_, err := user.Install(workdir.Terraform, []string{sample.TimeAddress}, "/bin/tfshim")
	must.Succeed(t, err)
}

func uninstall(t *testing.T, user User) {
	t.Helper()
	_, err := user.Uninstall()
	must.Succeed(t, err)
}

func overridesOf(t *testing.T, user User) map[string]string {
	t.Helper()
	settings := user.config(workdir.Terraform)
	err := errors.Join(settings.skipped...)
	must.Succeed(t, err)
	return settings.overrides()
}

func TestInstallAddsOverridesAndUninstallGivesBackTheSameBytes(t *testing.T) {
	for name, text := range map[string]string{
		"a block with other overrides": usersConfig,
		"CRLF":                         strings.ReplaceAll(usersConfig, "\n", "\r\n"),
		"an empty file":                "",
		"no block and no last newline": `disable_checkpoint = true # é`,
		"a block on one line":          `provider_installation { direct {} }`,
		"an empty block":               `provider_installation {}`,
		"a comment after the brace":    "\"provider_installation\" { // why\n\tdirect {}\n}\n",
		"a long comment after it":      "provider_installation { /* a\nb */ direct {} }\n",
		"a block in a comment":         "/* provider_installation {\n} */\n",
	} {
		t.Run(name, func(t *testing.T) {
			user, path := newUser(t)
			must.Write(t, path, text)
			want := overridesOf(t, user)
			for _, address := range []string{sample.TimeAddress, "example.com/acme/second", sample.TimeAddress} {
				_, err := user.Install(workdir.Terraform, []string{address}, "/bin/tfshim")
				must.Succeed(t, err)
				want[address] = filepath.Join(user.overridesDir(), address)
			}
			if diff := cmp.Diff(want, overridesOf(t, user)); diff != "" {
				t.Errorf("%s\nin\n%s", diff, must.Read(t, path))
			}
			if got := must.Read(t, path); strings.Contains(text, "\r") && strings.Count(got, "\r\n") != strings.Count(got, "\n") {
				t.Errorf("line ends are mixed: %q", got)
			}
			uninstall(t, user)
			if got := must.Read(t, path); got != text || disk.Exists(user.installDir()) {
				t.Errorf("after uninstall: %q", got)
			}
		})
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	t.Run("beside our entry", func(t *testing.T) {
		user, path := newUser(t)
		must.Write(t, path, usersConfig)
		installTime(t, user)
		must.Write(t, path, strings.Replace(must.Read(t, path), "dev_overrides {\n", "dev_overrides {\n    \"acme/new\" = \"/new\"\n", 1))
		uninstall(t, user)
		want := map[string]string{"registry.terraform.io/acme/own": "/src/own", "registry.terraform.io/acme/new": "/new"}
		if diff := cmp.Diff(want, overridesOf(t, user)); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("after our block", func(t *testing.T) {
		user, path := newUser(t)
		must.Write(t, path, "# no newline")
		installTime(t, user)
		must.Write(t, path, must.Read(t, path)+"disable_checkpoint = true\n")
		uninstall(t, user)
		if got := must.Read(t, path); got != "# no newline\ndisable_checkpoint = true\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestUninstallWithoutTheRecord(t *testing.T) {
	user, path := newUser(t)
	must.Write(t, path, strings.ReplaceAll(usersConfig, "\n", "\r\n"))
	installTime(t, user)
	must.Write(t, user.recordPath(), `{"format": 2}`)
	_, err := user.Uninstall()
	must.FailWith(t, err, "has format 2")
	must.Succeed(t, os.RemoveAll(user.installDir()))
	uninstall(t, user)
	if got := overridesOf(t, user); len(got) != 1 || got["registry.terraform.io/acme/own"] != "/src/own" {
		t.Errorf("got %v", got)
	}
}

func TestInstallIntoNoFileKeepsImpliedMirrors(t *testing.T) {
	user, path := newUser(t)
	mirror := filepath.Join(user.configDir(workdir.Terraform), "plugins")
	must.Write(t, filepath.Join(mirror, "example.com/acme/local/1.0.0/linux_amd64/terraform-provider-local"), "")
	installTime(t, user)
	for _, want := range []string{"path = " + quote(mirror), `exclude = ["example.com/acme/local"`} {
		if !strings.Contains(must.Read(t, path), want) {
			t.Errorf("no %s in\n%s", want, must.Read(t, path))
		}
	}
	session, err := user.Unoverride(workdir.Terraform, workdir.Project{}, t.TempDir())
	must.Succeed(t, err)
	if got := must.Read(t, session.ConfigFile()); got != "" {
		t.Errorf("init gets\n%s", got)
	}
	must.Succeed(t, session.Close())
	uninstall(t, user)
	if disk.Exists(path) {
		t.Error("the file that install made is still there")
	}
}

func TestInstallKeepsALinkAndTheMode(t *testing.T) {
	user, path := newUser(t)
	target := must.Write(t, filepath.Join(user.Home, "dotfiles", "rc"), usersConfig)
	must.Succeed(t, os.Chmod(target, 0o640))
	must.Succeed(t, os.Symlink(target, path))
	installTime(t, user)
	info, err := os.Stat(target)
	must.Succeed(t, err)
	if !strings.Contains(must.Read(t, target), sample.TimeAddress) || info.Mode() != 0o640 {
		t.Errorf("mode %s and text\n%s", info.Mode(), must.Read(t, target))
	}
}

func TestInstallRefusesAndChangesNothing(t *testing.T) {
	for text, message := range map[string]string{
		strings.Replace(usersConfig, "acme/own", "hashicorp/time", 1): "already overrides " + sample.TimeAddress,
		`{"disable_checkpoint": true}`:                                "is JSON",
		"\ufeff" + usersConfig:                                        "byte-order mark",
		"\ncredentials \"a\" { token = secret }":                      ".terraformrc:2:",
		`token = "secret\777"`:                                        "malformed string",
	} {
		t.Run(message, func(t *testing.T) {
			user, path := newUser(t)
			must.Write(t, path, text)
			_, err := user.Install(workdir.Terraform, []string{sample.TimeAddress}, "/bin/tfshim")
			must.FailWith(t, err, message)
			if must.Read(t, path) != text || disk.Exists(user.installDir()) || strings.Contains(err.Error(), "secret") {
				t.Errorf("something changed, or the error quotes a credential: %v", err)
			}
		})
	}
}

func TestInstallWithATemplateInTheHomeDirectory(t *testing.T) {
	user := User{Home: filepath.Join(t.TempDir(), `${a "b"`)}
	_, err := user.Install(workdir.Terraform, []string{sample.TimeAddress}, "/bin/tfshim")
	must.FailWith(t, err, "would be a variable to Terraform")
	path, err := user.Install(workdir.OpenTofu, []string{sample.TimeAddress}, "/bin/tfshim")
	must.Succeed(t, err)
	if got := overridesOf(t, User{ConfigFile: path})[sample.TimeAddress]; got != filepath.Join(user.overridesDir(), sample.TimeAddress) {
		t.Errorf("the override reads as %q", got)
	}
}

func TestSessionHasEverySettingOfEveryFile(t *testing.T) {
	user, path := newUser(t)
	must.Write(t, path, usersConfig+"plugin_cache_dir = \"$HOME/${first}\"\ncredentials \"kept.example.com\" { token = \"kept\" }\n")
	must.Write(t, filepath.Join(user.configDir(workdir.Terraform), "a.tfrc"), `
plugin_cache_dir = "/second"
credentials_helper "vault" { args = ["-a", "b c"] }
provider_installation { direct {} }`)
	must.Write(t, filepath.Join(user.configDir(workdir.Terraform), "credentials.tfrc.json"), `{"credentials": {"example.com": {"token": "n\"e${w"}}}`)
	must.Write(t, filepath.Join(user.configDir(workdir.Terraform), "notes.txt"), "not a config {")

	session, err := user.Override(workdir.Terraform, workdir.NewProject(t.TempDir(), ""), []string{sample.TimeAddress}, "/bin/tfshim", t.TempDir())
	must.Succeed(t, err)
	type helper struct{ Args []string }
	type settings struct {
		Cache       string                    `hcl:"plugin_cache_dir"`
		Credentials map[string]map[string]any `hcl:"credentials"`
		Helpers     map[string]*helper        `hcl:"credentials_helper"`
	}
	var got settings
	text := must.Read(t, session.ConfigFile())
	must.Succeed(t, hcl1.Decode(&got, text))
	want := settings{
		Cache:       "$HOME/${first}",
		Credentials: map[string]map[string]any{"example.com": {"token": `n"e${w`}, "kept.example.com": {"token": "kept"}},
		Helpers:     map[string]*helper{"vault": {Args: []string{"-a", "b c"}}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(text, "/mirror") || strings.Contains(text, "direct") || len(overridesOf(t, User{ConfigFile: session.ConfigFile()})) != 2 {
		t.Errorf("want the first block's methods, its override and ours:\n%s", text)
	}
	if info, err := os.Stat(session.ConfigFile()); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	must.Succeed(t, session.Close())
	if disk.Exists(session.ConfigFile()) {
		t.Error("the credentials are still on disk")
	}
}

func TestSweepRemovesOnlyAbandonedSessions(t *testing.T) {
	temp := t.TempDir()
	live, err := newSession(temp, config{}, func(*Session) (string, error) { return "", nil })
	must.Succeed(t, err)
	abandoned, other := must.Write(t, filepath.Join(temp, workdir.SessionPrefix+"1", "cli.tfrc"), ""), must.Write(t, filepath.Join(temp, "other", "file"), "")
	live.SweepOthers()
	if !disk.Exists(live.ConfigFile()) || disk.Exists(abandoned) || !disk.Exists(other) {
		t.Errorf("live %t, abandoned %t, other %t", disk.Exists(live.ConfigFile()), disk.Exists(abandoned), disk.Exists(other))
	}
	must.Succeed(t, live.Close())
}

func TestOpenTofuPrefersItsOwnConfigFile(t *testing.T) {
	user := User{Home: t.TempDir(), XDGConfigHome: t.TempDir()}
	for _, want := range []string{
		filepath.Join(user.XDGConfigHome, "opentofu", "tofurc"), filepath.Join(user.Home, ".terraformrc"), filepath.Join(user.Home, ".tofurc"),
	} {
		if must.Write(t, want, ""); user.mainConfig(workdir.OpenTofu) != want {
			t.Errorf("got %s, want %s", user.mainConfig(workdir.OpenTofu), want)
		}
	}
}
