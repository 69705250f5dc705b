# Custom resources that fail to plan with "failed to get resource type from OpenAPI".
provider "hashicorp/kubernetes-alpha" {
  resource "kubernetes_manifest" {
    reason = "The provider looks for a custom resource's type under the name of a built-in one."

    on_plan_error {
      message    = "*failed to get resource type from OpenAPI*"
      replace_on = [manifest.apiVersion, manifest.kind, manifest.metadata.name, manifest.metadata.namespace]
    }

    computed {
      paths = [object]
      on    = "change"
      from  = manifest
    }
  }
}
