# Quantities that the API server respells in kubernetes_manifest, such as 1000m as 1.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason   = "The API server stores a quantity in its canonical form: 1000m as 1, and 1024Mi as 1Gi."
    versions = ">= 2.4"

    equivalent "quantity" {
      paths = ["object.**.resources.limits", "object.**.resources.requests", "object.**.emptyDir.sizeLimit", object.spec.hard]
    }
  }
}
