package main

import "fmt"

// kubernetes is the provider whose project gets a kube-apiserver.
const kubernetes = "kubernetes"

// newGroup gives each run a kind that the server has not seen.
func newGroup(number int) []string {
	return []string{fmt.Sprintf("TF_VAR_group=run%d.example.test", number)}
}

func customResources(count int) map[string]string {
	return map[string]string{
		".tfshim.hcl": `provider "hashicorp/kubernetes" { use = ["kubernetes/not-yet"] }`,
		"main.tf": fmt.Sprintf(`
variable "group" { default = "" }

provider "kubernetes" { config_path = "kubeconfig" }

resource "kubernetes_manifest" "definition" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "widgets.${var.group}" }
    spec = {
      group = var.group
      scope = "Namespaced"
      names = { kind = "Widget", plural = "widgets" }
      versions = [{
        name    = "v1"
        served  = true
        storage = true
        schema  = { openAPIV3Schema = { type = "object", properties = { size = { type = "integer" } } } }
      }]
    }
  }
  wait {
    condition {
      type   = "Established"
      status = "True"
    }
  }
}

resource "kubernetes_manifest" "widget" {
  count      = %d
  depends_on = [kubernetes_manifest.definition]
  manifest = {
    apiVersion = "${var.group}/v1"
    kind       = "Widget"
    metadata   = { name = "w${count.index}", namespace = "default" }
    size       = count.index
  }
}`, count),
	}
}
