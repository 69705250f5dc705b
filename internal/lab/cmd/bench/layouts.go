package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/tfshim/tfshim/internal/lab"
)

const (
	remoteDir = "remote"
	unitsDir  = "units"
	// linksDir holds a link to tfshim that has core's name.
	linksDir = ".links"
)

// withBackend adds a copy of the root module that keeps its state on a server.
func withBackend(files map[string]string, url string) map[string]string {
	files[remoteDir+"/main.tf"] = files["main.tf"]
	files[remoteDir+"/backend.tf"] = fmt.Sprintf(`
terraform {
  backend "http" {
    address        = "%[1]s/state"
    lock_address   = "%[1]s/lock"
    unlock_address = "%[1]s/lock"
  }
}`, url)
	return files
}

// withUnits adds Terragrunt units that each have a copy of the root module as their source.
func withUnits(files map[string]string, count int) map[string]string {
	files["module/main.tf"] = files["main.tf"]
	for i := range count {
		files[fmt.Sprintf("%s/unit%d/terragrunt.hcl", unitsDir, i)] = `terraform { source = "../../module" }`
	}
	return files
}

func addTerragrunt(sandbox *lab.Sandbox, core string) error {
	links := filepath.Join(sandbox.Dir, linksDir)
	return errors.Join(sandbox.AddTool("terragrunt"), os.Mkdir(links, 0o755), os.Symlink(filepath.Join(sandbox.Bin, "tfshim"), filepath.Join(links, core)))
}

// terragrunt runs as many units at once as there are cores. All at once, the bare ones would not fit in memory.
func (b *bench) terragrunt(linked bool, args []string) *exec.Cmd {
	cmd := b.sandbox.Command("terragrunt", append([]string{"run", "--all", "--parallelism", fmt.Sprint(runtime.NumCPU()), "--"}, args...)...)
	core := filepath.Join(b.sandbox.Bin, b.core)
	if linked {
		core = filepath.Join(b.sandbox.Dir, linksDir, b.core)
	}
	cmd.Env = append(cmd.Env, "TG_TF_PATH="+core, "TG_NON_INTERACTIVE=true", "TF_CLI_ARGS=")
	return cmd
}
