package lab

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
)

// A Sandbox is a directory in which Terraform sees none of the user's settings and reaches only loopback.
type Sandbox struct {
	Dir       string // the root module; the rest are hidden directories in it
	Home      string // holds a .terraformrc that installs from Mirror alone
	Bin       string // first on PATH
	Mirror    string // a filesystem mirror, for Terraform 0.13 and later and OpenTofu
	PluginDir string // the same providers side by side, for Terraform 0.12's -plugin-dir

	lab     *Lab
	deadEnd *httptest.Server
}

// Sandbox prepares dir, an absolute path. The caller closes the sandbox and removes dir.
func (l *Lab) Sandbox(dir string) (*Sandbox, error) {
	s := &Sandbox{
		Dir:       dir,
		Home:      filepath.Join(dir, ".home"),
		Bin:       filepath.Join(dir, ".bin"),
		Mirror:    filepath.Join(dir, ".mirror"),
		PluginDir: filepath.Join(dir, ".plugins"),
		lab:       l,
	}
	for _, dir := range []string{s.Home, s.Bin, s.Mirror, s.PluginDir} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
	}
	config := hclwrite.NewEmptyFile()
	config.Body().AppendNewBlock("provider_installation", nil).Body().
		AppendNewBlock("filesystem_mirror", nil).Body().SetAttributeValue("path", cty.StringVal(s.Mirror))
	if err := os.WriteFile(filepath.Join(s.Home, ".terraformrc"), config.Bytes(), 0o644); err != nil {
		return nil, err
	}
	s.deadEnd = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the sandbox reaches only loopback", http.StatusForbidden)
	}))
	return s, nil
}

// Close stops the proxy that refuses the sandbox's outside requests.
func (s *Sandbox) Close() { s.deadEnd.Close() }

// Env returns the whole environment of a program in the sandbox.
func (s *Sandbox) Env() []string {
	return []string{
		"HOME=" + s.Home,
		"PATH=" + s.Bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"CHECKPOINT_DISABLE=1",
		"TF_IN_AUTOMATION=1",
		"TF_INPUT=0",
		"TF_CLI_ARGS=-no-color",
		// Providers call identity and metadata hosts even when they are given credentials.
		"HTTP_PROXY=" + s.deadEnd.URL,
		"HTTPS_PROXY=" + s.deadEnd.URL,
		"NO_PROXY=127.0.0.1",
		"GCE_METADATA_HOST=" + s.deadEnd.Listener.Addr().String(),
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Command prepares to run, in the sandbox, a program that AddTool or AddProgram has put there.
func (s *Sandbox) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.Bin, executable(name)), args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env()
	return cmd
}

// AddTool puts a pinned tool, such as "opentofu" or "terraform=1.5.7", on PATH in place of any other version of it.
func (s *Sandbox) AddTool(spec string) error {
	path, err := s.lab.Tool(spec)
	if err != nil {
		return err
	}
	return s.addToPath(path)
}

// AddProgram builds p and puts it on PATH.
func (s *Sandbox) AddProgram(p Program) error {
	path, err := s.lab.Build(p)
	if err != nil {
		return err
	}
	return s.addToPath(path)
}

func (s *Sandbox) addToPath(path string) error {
	link := filepath.Join(s.Bin, filepath.Base(path))
	if err := makeRoom(link); err != nil {
		return err
	}
	return os.Symlink(path, link)
}

// AddReleasedProvider is AddProvider for a pinned provider, such as "time" or "google=7.33.0".
func (s *Sandbox) AddReleasedProvider(spec string) (string, error) {
	tool, err := Pinned(providerPrefix + spec)
	if err != nil {
		return "", err
	}
	binary, err := s.lab.Tool(tool.String())
	if err != nil {
		return "", err
	}
	return s.AddProvider(binary, "hashicorp/"+strings.TrimPrefix(tool.Name, providerPrefix), tool.Version)
}

// AddProvider offers a binary to init under a source address and a version. An address with no host is offered
// under both Terraform's and OpenTofu's. It returns the path in PluginDir of the sandbox's own copy, to which the
// mirror's files are hard links.
func (s *Sandbox) AddProvider(binary, address, version string) (string, error) {
	source, err := tfaddr.ParseProviderSource(address)
	if err != nil {
		return "", fmt.Errorf("provider address %q: %w", address, err)
	}
	hosts := []string{source.Hostname.String()}
	if strings.Count(address, "/") < 2 {
		hosts = append(hosts, "registry.opentofu.org")
	}
	name := executable(providerPrefix + source.Type + "_v" + version)
	own := filepath.Join(s.PluginDir, name)
	if err := copyProgram(binary, own); err != nil {
		return "", err
	}
	for _, host := range hosts {
		link := filepath.Join(s.Mirror, host, source.Namespace, source.Type, version, runtime.GOOS+"_"+runtime.GOARCH, name)
		if err := makeRoom(link); err != nil {
			return "", err
		}
		if err := os.Link(own, link); err != nil {
			return "", err
		}
	}
	return own, nil
}
