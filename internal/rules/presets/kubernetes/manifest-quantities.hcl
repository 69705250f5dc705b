# Quantities that the API server respells in kubernetes_manifest, such as 1000m as 1.
provider "hashicorp/kubernetes" {
  resource "kubernetes_manifest" {
    reason   = "The API server stores a quantity in its canonical form: 1000m as 1, and 1024Mi as 1Gi."
    versions = ">= 2.4"
    when     = contains(["v1", "apps/v1", "batch/v1", "batch/v1beta1"], manifest.apiVersion) && !contains(["ConfigMap", "Secret"], manifest.kind)

    equivalent "quantity" {
      paths = [
        "object.**.containers.resources.limits",
        "object.**.containers.resources.requests",
        "object.**.initContainers.resources.limits",
        "object.**.initContainers.resources.requests",
        "object.**.spec.resources.limits",
        "object.**.spec.resources.requests",
        "object.**.emptyDir.sizeLimit",
        object.spec.hard,
      ]
    }
  }

  # The API server stores a custom resource as it was written, and what its resources hold need not be quantities.
  resource "kubernetes_manifest" {
    reason   = "An operator or its webhook writes a quantity back in its canonical form."
    versions = ">= 2.4"
    when     = !contains(["v1", "apps/v1", "batch/v1", "batch/v1beta1"], manifest.apiVersion)

    equivalent "quantity" {
      paths = [
        "object.spec.**.resources.limits.cpu",
        "object.spec.**.resources.limits.memory",
        "object.spec.**.resources.limits.storage",
        "object.spec.**.resources.limits.ephemeral-storage",
        "object.spec.**.resources.requests.cpu",
        "object.spec.**.resources.requests.memory",
        "object.spec.**.resources.requests.storage",
        "object.spec.**.resources.requests.ephemeral-storage",
        "object.spec.**.emptyDir.sizeLimit",
      ]
    }
  }
}
