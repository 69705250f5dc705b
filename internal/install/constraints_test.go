package install

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestVersionConstraints(t *testing.T) {
	requiring := func(entry string) string {
		return fmt.Sprintf("terraform {\n required_providers {\n %s\n }\n}\n", entry)
	}
	newer := requiring(`time = { version = ">= 2" }`)
	for name, c := range map[string]struct {
		files   map[string]string
		forbids bool
	}{
		"a range that fits":           {map[string]string{"main.tf": requiring(`time = { version = "~> 1.1, != 1.3.0" }`)}, false},
		"a range that does not":       {map[string]string{"main.tf": requiring(`time = { version = "~> 1.1.0" }`)}, true},
		"only a version":              {map[string]string{"main.tf": requiring(`time = "1.0.0"`)}, true},
		"another local name":          {map[string]string{"main.tf": requiring(`clock = { source = "hashicorp/time", version = "2.0.0" }`)}, true},
		"another provider":            {map[string]string{"main.tf": requiring(`time = { source = "acme/time", version = "2.0.0" }`)}, false},
		"a provider block":            {map[string]string{"main.tf": `provider "time" { version = ">= 2" }`}, true},
		"JSON":                        {map[string]string{"main.tf.json": `{"terraform": {"required_providers": {"time": {"version": ">= 2"}}}}`}, true},
		"a byte-order mark and CRLF":  {map[string]string{"main.tf": "\ufeffprovider \"time\" {\r\n version = \">= 2\"\r\n}\r\n"}, true},
		"an override that lifts it":   {map[string]string{"main.tf": newer, "override.tf": requiring(`time = { source = "hashicorp/time" }`)}, false},
		"a module in a module":        {map[string]string{"main.tf": `module "a" {}`, "a/main.tf": `module "b" {}`, "b/main.tf": newer}, true},
		"a module that is not called": {map[string]string{"main.tf": `module "a" {}`, "a/main.tf": "", "b/main.tf": newer}, false},
	} {
		project, _ := initialized(t)
		write(t, filepath.Join(project.DataDir, "modules", "modules.json"), `{"Modules": [{"Key": "a", "Dir": "a"}, {"Key": "a.b", "Dir": "b"}]}`)
		for path, text := range c.files {
			write(t, filepath.Join(project.Dir, path), text)
		}
		if err := project.CheckConstraints([]string{timeAddress}); (err != nil) != c.forbids {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
