# A manifest in the same apply as its cluster, or as its CustomResourceDefinition.
provider "hashicorp/kubernetes" {
  postpone {
    reason  = "The cluster's address is not known yet."
    message = "*cannot load Kubernetes client config*"
  }

  # With all of its configuration unknown, the provider says nothing until it plans.
  postpone {
    reason  = "The cluster's address is not known yet."
    message = "cannot create REST client: no client config"
  }

  resource "kubernetes_manifest" {
    reason = "The provider needs a custom resource's definition on the server to plan it."

    postpone {
      message = "API did not recognize GroupVersionKind*"
      on      = "create"
    }
  }
}
