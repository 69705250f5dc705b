package main

import (
	"fmt"
	"strings"
)

// A project is a root module, and the rows that are measured in it.
type project struct {
	provider string
	files    map[string]string
	rows     []row
}

// A row compares two ways to run one command.
type row struct {
	name              string
	args              []string
	baseline, shimmed side
}

type side struct {
	shim      bool
	variables []string
	// remove names what is deleted before each run.
	remove []string
}

func projects(googleURL string) []project {
	validate, plan, apply := []string{"validate"}, []string{"plan"}, []string{"apply", "-auto-approve"}
	bare, shim := side{}, side{shim: true}
	cold := side{true, []string{"TFSHIM_CACHE=cold"}, []string{"cold"}}
	quiet := []string{"TF_LOG_SDK=off"}
	state := []string{"terraform.tfstate"}
	return []project{
		{"google=7.33.0", firewall(googleURL), []row{
			{"google `validate`, warm cache", validate, bare, shim},
			{"google `plan`, warm cache", plan, bare, shim},
			{"google `validate`, cold cache", validate, bare, cold},
			{"google `plan`, cold cache", plan, bare, cold},
		}},
		{"random", pets(100, 1), []row{{"100 resources, `plan`", plan, bare, shim}}},
		{"random", pets(1000, 1), []row{
			{"1,000 resources, `plan`", plan, bare, shim},
			{"1,000 resources, `TF_LOG_SDK=off` on both sides", plan, side{variables: quiet}, side{shim: true, variables: quiet}},
			{"1,000 resources, traced, against the shim without", plan, shim, side{true, []string{"TFSHIM_TRACE=trace"}, []string{"trace"}}},
		}},
		{"random", pets(1000, 10), []row{{"1,000 resources, 10 rules", plan, bare, shim}}},
		{"local", largeValue(5), []row{{"a 5 MB value, `apply`", apply, side{remove: state}, side{shim: true, remove: state}}}},
		{"local", largeValue(50), []row{{"a 50 MB value, `apply`", apply, side{remove: state}, side{shim: true, remove: state}}}},
	}
}

func firewall(url string) map[string]string {
	return map[string]string{
		"main.tf": fmt.Sprintf(`
provider "google" {
  project                 = "shop"
  access_token            = "none"
  compute_custom_endpoint = "%s/compute/"
}
resource "google_compute_firewall" "ssh" {
  name          = "ssh"
  network       = "office"
  source_ranges = ["192.0.2.0/24"]
  allow { protocol = "tcp" }
}`, url),
		".tfshim.hcl": `
provider "hashicorp/google" {
  resource "google_compute_firewall" {
    empty_blocks { paths = [log_config] }
  }
}`,
	}
}

func pets(resources, rules int) map[string]string {
	var blocks strings.Builder
	for i := range rules {
		fmt.Fprintf(&blocks, `
  resource "random_pet" {
    ignore {
      paths = [keepers]
      keys  = ["team%d.example.com/*"]
    }
  }`, i)
	}
	return map[string]string{
		"main.tf":     fmt.Sprintf(`resource "random_pet" "many" { count = %d }`, resources),
		".tfshim.hcl": `provider "hashicorp/random" {` + blocks.String() + "\n}",
	}
}

// largeValue has a rule for another type, so the value passes through.
func largeValue(megabytes int) map[string]string {
	return map[string]string{
		"large.txt": strings.Repeat("0123456789", megabytes*100_000),
		"main.tf": `
resource "local_sensitive_file" "copy" {
  filename = "copy.txt"
  content  = file("large.txt")
}`,
		".tfshim.hcl": `
provider "hashicorp/local" {
  resource "local_file" {
    equivalent "whitespace" { paths = [content] }
  }
}`,
	}
}
