package require

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/lab/sample"
	"github.com/tfshim/tfshim/internal/workdir"
)

func TestRequirement(t *testing.T) {
	const acme = "registry.terraform.io/acme/time"
	const child = `terraform {
  required_providers {
    clock = { source = "acme/time" }
  }
}`
	for _, test := range []struct {
		name  string
		core  workdir.Core
		files map[string]string
		want  string
	}{
		{"only a module uses it", workdir.Terraform, map[string]string{"child/main.tf": child}, `time = { source = "acme/time" }`},
		{"another provider has its name", workdir.Terraform,
			map[string]string{"child/main.tf": child, "main.tf": `resource "time_static" "a" {}`}, `provider "tfshim-time"`},
		{"the file was saved on Windows", workdir.Terraform,
			map[string]string{"main.tf": "\ufeff" + strings.ReplaceAll(child, "\n", "\r\n")}, `provider "clock"`},
		{"the configuration is JSON", workdir.Terraform, map[string]string{"main.tf.json": `{
			"terraform": {"required_providers": {"clock": {"source": "ACME/time"}}},
			"provider": {"clock": [{"alias": "west"}]}}`}, `alias = "west"`},
		{"an override file has the last word", workdir.Terraform,
			map[string]string{"a_override.tf": child, "b.tf": strings.Replace(child, "acme", "other", 1)}, `provider "clock"`},
		{"Terraform reads no .tofu file", workdir.Terraform,
			map[string]string{"main.tf": child, "main.tofu": strings.Replace(child, "clock", "watch", 1)}, `provider "clock"`},
		{"OpenTofu prefers it", workdir.OpenTofu,
			map[string]string{"main.tf": child, "main.tofu": strings.Replace(child, "clock", "watch", 1)}, `provider "watch"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			project, address := workdir.NewProject(t.TempDir(), ""), test.core.Host()+"/acme/time"
			must.Write(t, project.LockFile(), sample.LockEntry(address, "h1:a")+sample.LockEntry(sample.TimeAddress, "h1:b"))
			must.Write(t, filepath.Join(project.DataDir, "modules", "modules.json"), `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "c", "Dir": "child"}]}`)
			for name, text := range test.files {
				must.Write(t, filepath.Join(project.Dir, name), text)
			}
			requirement, err := For(project, test.core, []string{address})
			must.Succeed(t, err)
			_, err = requirement.Write()
			must.Succeed(t, err)
			text := must.Read(t, Path(project))
			if !strings.Contains(text, test.want) || !Guards(project, address) || Guards(project, sample.TimeAddress) {
				t.Errorf("want %s, for %s alone, in:\n%s", test.want, acme, text)
			}

			must.Write(t, Path(project), "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
			changed, err := requirement.Write()
			must.Succeed(t, err)
			lacking, err := requirement.Lacking()
			must.Succeed(t, err)
			if changed || len(lacking) > 0 || !Guards(project, address) {
				t.Errorf("saved on Windows, the file changed (%t) or lacks %v", changed, lacking)
			}
		})
	}
}
