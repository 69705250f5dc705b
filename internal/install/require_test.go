package install

import (
	"path/filepath"
	"strings"
	"testing"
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
		core  Core
		files map[string]string
		want  string
	}{
		{"only a module uses it", Terraform, map[string]string{"child/main.tf": child}, `time = { source = "acme/time" }`},
		{"another provider has its name", Terraform,
			map[string]string{"child/main.tf": child, "main.tf": `resource "time_static" "a" {}`}, `provider "tfshim-time"`},
		{"the file was saved on Windows", Terraform,
			map[string]string{"main.tf": "\ufeff" + strings.ReplaceAll(child, "\n", "\r\n")}, `provider "clock"`},
		{"the configuration is JSON", Terraform, map[string]string{"main.tf.json": `{
			"terraform": {"required_providers": {"clock": {"source": "ACME/time"}}},
			"provider": {"clock": [{"alias": "west"}]}}`}, `alias = "west"`},
		{"an override file has the last word", Terraform,
			map[string]string{"a_override.tf": child, "b.tf": strings.Replace(child, "acme", "other", 1)}, `provider "clock"`},
		{"Terraform reads no .tofu file", Terraform,
			map[string]string{"main.tf": child, "main.tofu": strings.Replace(child, "clock", "watch", 1)}, `provider "clock"`},
		{"OpenTofu prefers it", OpenTofu,
			map[string]string{"main.tf": child, "main.tofu": strings.Replace(child, "clock", "watch", 1)}, `provider "watch"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			project, address := NewProject(t.TempDir(), ""), test.core.host()+"/acme/time"
			write(t, project.LockFile(), lockEntry(address, "h1:a")+lockEntry(timeAddress, "h1:b"))
			write(t, filepath.Join(project.DataDir, "modules", "modules.json"), `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "c", "Dir": "child"}]}`)
			for name, text := range test.files {
				write(t, filepath.Join(project.Dir, name), text)
			}
			requirement, err := project.Requirement(test.core, []string{address})
			check(t, err)
			_, err = requirement.Write()
			check(t, err)
			text := read(t, project.GuardPath())
			if !strings.Contains(text, test.want) || !project.Guards(address) || project.Guards(timeAddress) {
				t.Errorf("want %s, for %s alone, in:\n%s", test.want, acme, text)
			}

			write(t, project.GuardPath(), "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
			changed, err := requirement.Write()
			check(t, err)
			lacking, err := requirement.Lacking()
			check(t, err)
			if changed || len(lacking) > 0 || !project.Guards(address) {
				t.Errorf("saved on Windows, the file changed (%t) or lacks %v", changed, lacking)
			}
		})
	}
}
