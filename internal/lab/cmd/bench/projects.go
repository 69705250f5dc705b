package main

import (
	"fmt"
	"slices"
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
	shim, trim bool
	variables  []string
	// dir is a root module other than the project's own, and with terragrunt a folder of units.
	dir        string
	terragrunt bool
	// remove names what is deleted before each run.
	remove []string
	// job gives the variables that are new in each run, and with checkout each has a root module of its own.
	job      func(number int) []string
	checkout bool
	// before is a command that runs first, and counts too.
	before []string
	// applied starts each run from the state that one bare apply left, and with fails the command must end in an error.
	applied, fails bool
	// log names a file for the command's output.
	log string
	// minRounds is for a row whose ratio must be steadier than the others.
	minRounds int
}

func (s side) onApplied() side {
	s.applied = true
	return s
}

// trimmed returns the rows of a provider's `validate` and `plan` with trimmed schemas.
func trimmed(provider string) []row {
	var rows []row
	for _, command := range []string{"validate", "plan"} {
		name, args := fmt.Sprintf("%s `%s`, trimmed, ", provider, command), []string{command}
		rows = append(rows,
			row{name + "warm cache", args, side{}, side{shim: true, trim: true}},
			row{name + "a new CI job", args, side{job: ciJob, checkout: true}, side{shim: true, trim: true, job: ciJob, checkout: true}})
	}
	return rows
}

func projects(googleURL, backendURL string) []project {
	validate, plan, apply := []string{"validate"}, []string{"plan"}, []string{"apply", "-auto-approve"}
	bare, shim := side{}, side{shim: true}
	cold := side{shim: true, variables: []string{"TFSHIM_CACHE=cold"}, remove: []string{"cold"}}
	bareInCI, shimInCI := side{job: ciJob, checkout: true}, side{shim: true, job: ciJob, checkout: true}
	rehearsing := side{shim: true, variables: []string{"TFSHIM_REHEARSE=fail"}}
	withAuto := side{shim: true, variables: []string{"TFSHIM_AUTO=1"}}
	quiet := []string{"TF_LOG_SDK=off"}
	state := []string{"terraform.tfstate"}
	unrecorded := []string{"TFSHIM_RECORD=off"}
	return []project{
		{"google=7.33.0", firewall(googleURL), append([]row{
			{"google `validate`, warm cache", validate, bare, shim},
			{"google `plan`, warm cache", plan, bare, shim},
			{"google `validate`, a new CI job", validate, bareInCI, shimInCI},
			{"google `plan`, a new CI job", plan, bareInCI, shimInCI},
			{"google `validate`, cold cache", validate, bare, cold},
			{"google `plan`, cold cache", plan, bare, cold},
		}, trimmed("google")...)},
		{"aws=6.46.0", withUnits(withBackend(logGroup(), backendURL), 20), slices.Concat([]row{
			{"aws `validate`, warm cache", validate, bare, shim},
			{"aws `plan`, warm cache", plan, bare, shim},
			{"aws `plan`, a new CI job", plan, bareInCI, shimInCI},
		}, trimmed("aws"), []row{
			{"aws `plan`, trimmed, remote state", plan, side{dir: remoteDir}, side{shim: true, trim: true, dir: remoteDir}},
			{"aws `plan`, trimmed, 20 Terragrunt units", plan,
				side{dir: unitsDir, terragrunt: true}, side{shim: true, trim: true, dir: unitsDir, terragrunt: true}},
		})},
		{"random", pets(100, 1), []row{{"100 resources, `plan`", plan, bare, shim}}},
		{"random", pets(1000, 1), []row{
			{"1,000 resources, `plan`", plan, bare, shim},
			{"1,000 resources, `TF_LOG_SDK=off` on both sides", plan, side{variables: quiet}, side{shim: true, variables: quiet, minRounds: 125}},
			{"1,000 resources, traced, against the shim without", plan, shim, side{shim: true, variables: []string{"TFSHIM_TRACE=trace"}, remove: []string{"trace"}}},
		}},
		{"random", pets(1000, 10), []row{{"1,000 resources, 10 rules", plan, bare, shim}}},
		{"random", petsWithUnknowns(1000), []row{
			{"1,000 unknown inputs, rehearsed", plan, bare, rehearsing},
			{"1,000 unknown inputs, rehearsed, against the shim without", plan, shim, rehearsing},
		}},
		{"random", withNoRules(pets(1000, 0)), []row{
			{"auto, 1,000 creates, against the shim without", plan, shim, withAuto},
			{"auto, 1,000 resources in state, against the shim without", plan, shim.onApplied(), withAuto.onApplied()},
		}},
		{"random", withNoRules(petsWithUnknowns(1000)), []row{{"auto, 1,000 creates with an unknown input, against the shim without", plan, shim, withAuto}}},
		{"time", offsets(100), []row{{
			"auto, 100 updates with an unknown input, each mended, against the shim without", append(plan, "-var=days=2"),
			shim.onApplied(), side{shim: true, applied: true, variables: []string{"TFSHIM_AUTO=1", "TFSHIM_AUTO_PRESETS=off"}},
		}}},
		{kubernetes, customResources(200), []row{{
			"200 custom resources and their CRD, `apply`, against two bare ones", apply,
			side{remove: state, job: newGroup, before: append(apply, "-target=kubernetes_manifest.definition")},
			side{shim: true, remove: state, job: newGroup},
		}}},
		{"time", documents(20, 200), []row{
			{"20 JSON strings of 200 KB, recorded, an empty `plan`", plan,
				side{shim: true, applied: true, variables: unrecorded}, side{shim: true, applied: true}},
			{"20 JSON strings of 200 KB, recorded, a failed `apply`", append(apply, "-var=days=2"),
				side{shim: true, applied: true, fails: true, variables: unrecorded}, side{shim: true, applied: true, fails: true}},
			// Without -json, Terraform takes many minutes to draw the differences.
			{"20 JSON strings of 200 KB, recorded, a failed `apply` that edits each", append(apply, "-json", "-var=days=2", "-var=title=new"),
				side{shim: true, applied: true, fails: true, variables: unrecorded}, side{shim: true, applied: true, fails: true}},
		}},
		{"local", largeValue(5), []row{{"a 5 MB value, `apply`", apply, side{remove: state}, side{shim: true, remove: state}}}},
		{"local", largeValue(50), []row{{"a 50 MB value, `apply`", apply, side{remove: state}, side{shim: true, remove: state}}}},
	}
}

func ciJob(number int) []string {
	return []string{fmt.Sprint("GITHUB_RUN_ID=", 1000+number), fmt.Sprint("AWS_SESSION_TOKEN=token-of-job-", number)}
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

// logGroup takes the mock's address from a variable. An endpoints block would cost the provider seconds in each process.
func logGroup() map[string]string {
	return map[string]string{
		"main.tf": `
provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "none"
  secret_key                  = "none"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
resource "aws_cloudwatch_log_group" "api" { name = "api" }`,
		".tfshim.hcl": `
provider "hashicorp/aws" {
  resource "aws_cloudwatch_log_group" {
    ignore {
      paths = [tags]
      keys  = ["cost-centre"]
    }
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

func petsWithUnknowns(resources int) map[string]string {
	files := pets(resources, 1)
	files["main.tf"] = fmt.Sprintf(`
resource "terraform_data" "prefix" { input = "shop" }
resource "random_pet" "many" {
  count  = %d
  prefix = terraform_data.prefix.output
}`, resources)
	return files
}

func withNoRules(files map[string]string) map[string]string {
	delete(files, ".tfshim.hcl")
	return files
}

// offsets costs auto the most: an unknown number has four samples, and each plan needs unknowns.
func offsets(resources int) map[string]string {
	return map[string]string{"main.tf": fmt.Sprintf(`
variable "days" { default = 1 }
resource "terraform_data" "days" { input = var.days }
resource "time_offset" "many" {
  count        = %d
  base_rfc3339 = "2041-06-01T00:00:00Z"
  offset_days  = terraform_data.days.output
}`, resources)}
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

// documents has no rule for its JSON strings, nor for the bug that a change of days sets off.
func documents(count, kilobytes int) map[string]string {
	var panels []string
	for size := 0; size < kilobytes*1000; size += len(panels[len(panels)-1]) + 1 {
		panels = append(panels, fmt.Sprintf(`{"id":"p%d"}`, len(panels)))
	}
	return map[string]string{
		"panels.json": "[" + strings.Join(panels, ",") + "]",
		"main.tf": fmt.Sprintf(`
variable "days" { default = 1 }
variable "title" { default = "old" }
resource "time_static" "dashboard" {
  count    = %d
  triggers = { json = "{\"title\":\"${var.title} ${count.index}\",\"panels\":${file("panels.json")}}" }
}
resource "terraform_data" "days" { input = var.days }
resource "time_offset" "due" {
  base_rfc3339 = "2041-06-01T00:00:00Z"
  offset_days  = terraform_data.days.output
}`, count),
		".tfshim.hcl": `
provider "hashicorp/time" {
  resource "time_rotating" {
    equivalent "timestamp" { paths = [rfc3339] }
  }
}`,
	}
}
